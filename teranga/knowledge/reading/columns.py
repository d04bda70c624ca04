"""What a column holds, going by the names that people and shop platforms give it."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from teranga.domain.money import PRICED, is_amount
from teranga.domain.text import fold, tokens
from teranga.knowledge.patterns import patterns

PACKAGING = (
    "unite|unit|piece|pack|carton|casier|caisse|paquet|lot|sac|boite|douzaine|plateau|bouteille"
    "|bidon|kg|kilo|litre|metre|yard|pagne|box|case|dozen|part|portion"
)
_ROLES = patterns("columns", r"\b(?:{})s?\b")
_A_SIZE = re.compile(
    rf"\b({PACKAGING}|x*[sml]|petite?|moyenne|moyen|grande?|small|medium|large|[gp]m)s?\b|^\d+\b"
)
_SOLD_OUT = re.compile(
    r"\b(rupture|epuisee?s?|indisponibles?|(non|pas|plus) (dispo\w*|en stock)|out.?of.?stock"
    r"|sold.?out|unavailable|fini|termine|bientot|en arrivage|discontinued)\b"
)
_BEFORE_TAX = re.compile(r"\b(ht|hors taxes?|excl\w*)\b")
# A platform's export has more columns than this, and few of them are for customers.
_HAND_MADE_COLUMNS = 12
_USELESS_IN_EXPORTS = re.compile(r"\b(poids|weight|unit|longueur|type|brand|marque|note|etat)\b")


def is_sold_out(text: str) -> bool:
    return bool(_SOLD_OUT.search(fold(text)))


def words_of(column: str) -> set[str]:
    """The words of a column's name, in the singular too."""
    found = tokens(column)
    return {*found, *(word.removesuffix("s") for word in found)}


@lru_cache(maxsize=4096)
def role_of(column: str) -> str | None:
    """The role that the name alone suggests."""
    column = re.sub(r"(?<=\d) ?(et )?\+", " et plus", column)
    for text in (re.sub(r"(?!\(s\))[(\[].*", "", column), column):
        name = " ".join(tokens(text)[:7])
        if role := next((role for role, words in _ROLES.items() if words.search(name)), None):
            is_private = role != "reference" and _ROLES["private"].search(fold(column))
            return "private" if is_private else "variant" if role == "option" else role
    return None


def roles_of(header: list[str], rows: Sequence[list[str]], chosen: Mapping[str, str]) -> list[str]:
    """Each column's role, by its name, its cells and the other columns. `chosen` overrules."""
    by_name = {fold(name): role for name, role in chosen.items()}
    cells = [[row[place] for row in rows[:200] if row[place]] for place in range(len(header))]
    roles = [by_name.get(fold(name)) or role_of(name) for name in header]
    is_export = sum(map(bool, header)) > _HAND_MADE_COLUMNS
    priced = "price" in roles
    matrix = not priced and _is_a_matrix([c for c, r in zip(cells, roles, strict=True) if not r])
    has_taxed = any(
        role == "price" and not _BEFORE_TAX.search(fold(name))
        for name, role in zip(header, roles, strict=True)
    )

    def settled(name: str, role: str | None, values: list[str]) -> str:
        folded = " ".join(tokens(name))
        if is_export and (not role or _USELESS_IN_EXPORTS.search(folded)) and role != "price":
            return "private" if role == "private" else "ignored"
        if role == "price" and has_taxed and _BEFORE_TAX.search(folded):
            return "ignored"
        if role == "amount" or (role == "wholesale" and is_export):
            # Beside a selling price or a supplier, a cost is what the shop pays.
            return "private" if priced or "private" in roles else "price"
        if role == "stock" and _mostly(values, r"\d[\d,.]* ?(k?g|[cm]?l)"):
            return "variant"
        if role in {None, "category", "place"} and _tell_the_stock(values):
            return "stock"
        if folded in {"detail", "details"} and all(len(v) < 30 and "," not in v for v in values):
            return "variant"  # "boîte de 50" says what the price is for
        if role in {None, "variant"} and _are_amounts(values) and not is_export:
            sized = _A_SIZE.search(folded) and _is_a_matrix([values, values])
            if sized or (matrix and not role):
                return "price"
            # Figures under an unknown name, beside a price, may be what the shop pays.
            return role or (
                "ignored" if priced and _mostly(values, r"\d[\d .,]{2,}.*") else "detail"
            )
        return role or ("detail" if name or not priced else "note")

    found = [
        role if role and fold(name) in by_name else settled(name, role, values)
        for name, role, values in zip(header, roles, cells, strict=True)
    ]
    if is_export and not by_name and "name" in found:  # the others name a service, or a tax
        first = found.index("name")
        found = ["ignored" if r == "name" and n > first else r for n, r in enumerate(found)]
    return _with_a_name(found, cells)


def _with_a_name(roles: list[str], cells: list[list[str]]) -> list[str]:
    """A price list whose products' column has a name of its own, such as "Tissu"."""
    if "price" in roles and not {"name", "place", "brand", "answer"} & set(roles):
        for stands_in in ("detail", "description", "category", "note", "variant", "question"):
            for place, role in enumerate(roles):
                if role == stands_in and cells[place] and not _are_amounts(cells[place]):
                    return [*roles[:place], "name", *roles[place + 1 :]]
    return roles


def _mostly(values: list[str], pattern: str) -> bool:
    return 2 * sum(bool(re.fullmatch(pattern, fold(value))) for value in values) > len(values)


def _tell_the_stock(values: list[str]) -> bool:
    rest = [value for value in values if not is_sold_out(value)]
    return rest != values and (not rest or _mostly(rest, r"oui|yes|ok|(en stock|dispo)\w*"))


def _are_amounts(values: list[str]) -> bool:
    said = [v for v in values if any(map(str.isalnum, v)) and not is_sold_out(v)]
    return 2 * sum(map(is_amount, said)) > len(said)


def _is_a_matrix(columns: list[list[str]]) -> bool:
    """Whether columns of figures are prices, by their currency or by being round, and not sizes."""
    figures = [values for values in columns if _are_amounts(values)]
    amounts = [fold(value) for values in figures for value in values if is_amount(value)]
    is_round = all(re.fullmatch(r"[1-9][\d .,]+[05]([.,]00?)?", value) for value in amounts)
    return any(map(PRICED.search, amounts)) or (len(figures) > 1 and is_round)


def find(columns: list[str], *preferred: str) -> int | None:
    """The first column with one of the words, trying each group of words in turn."""
    for group in preferred:
        for position, column in enumerate(columns):
            if words_of(column) & set(group.split()):
                return position
    return None
