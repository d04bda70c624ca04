"""What a column holds, going by the names that people give it in French or English."""

from teranga.domain.text import tokens

_NAMES = {
    "answer": "reponse answer r a reply response texte text",
    "question": "question q demande sujet intitule subject topic titre title",
    "price": "prix tarif frais cout montant pv pu price fee cost amount total fcfa cfa xof",
    "stock": "stock dispo disponible disponibilite qte quantite etat available availability qty",
    "delay": "delai duree quand delay time duration eta when",
    "reference": "ref reference code sku id n no numero isbn",
    "place": "ville zone quartier destination commune localite lieu secteur region pays "
    "town city area district country",
    "product": "produit article designation libelle modele nom product item name description",
}
_WORDS = {role: set(names.split()) for role, names in _NAMES.items()}


def words_of(column: str) -> set[str]:
    """The words of a column's name, in the singular too."""
    found = tokens(column)
    return {*found, *(word.removesuffix("s") for word in found)}


def role_of(column: str) -> str | None:
    words = words_of(column)
    # One letter names a column only by itself: "R", but not the "à" of "Prix à l'unité".
    if len(tokens(column)) > 1:
        words = {word for word in words if len(word) > 1}
    return next((role for role, names in _WORDS.items() if words & names), None)


def find(columns: list[str], *preferred: str) -> int | None:
    """The first column with one of the words, trying each group of words in turn."""
    for group in preferred:
        for position, column in enumerate(columns):
            if words_of(column) & set(group.split()):
                return position
    return None
