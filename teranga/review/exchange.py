"""Finds, in a ticket's messages, a question that the bot could not answer and a person's answer."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from teranga.domain.anonymity import anonymous, cuts
from teranga.domain.lessons import MAX_ANSWER_LENGTH, MAX_QUESTION_LENGTH
from teranga.domain.likeness import figures, stems, telling_words
from teranga.domain.messages import Message
from teranga.domain.names import introduced
from teranga.domain.text import fold

# All of these are matched on folded text.
_WANTS_A_PERSON = re.compile(
    r"\b(parler|discuter|passez|joindre|speak|talk|mettre en (relation|contact))\b.{0,25}"
    r"\b(quelqu.un|personne|humain|conseill|agent|responsable|gerant|patron|vendeu|equipe|service"
    r"|someone|somebody|person|human|manager)|^\W*(une? |a )?(humain|conseill\w+|agent|human)\b"
)
_ASKS = re.compile(
    r"\?|\b(est.ce|combien|comment|quand|quel(le)?s?|pourquoi|peut.on|puis.je|\w+ez.vous|savoir"
    r"|ndax|naata|how|what|when|where|which|do you|can i)\b"
)
_ONE_CUSTOMERS = re.compile(
    r"\b(ma|mon|my) (commande|colis|paiement|remboursement|argent|order|parcel|payment|refund)\b"
)
_FAVOUR = re.compile(
    r"\b(exceptionnellement|pour cette fois|geste commercial|(juste|rien que) pour vous"
    r"|pour toi|je (te |vous )?(le|la|les) laisse a"
    r"|(je|on|nous) (vous|te) (rembours|offr)\w+|this once|as an exception)"
)
_HOW_TO = re.compile(r"\b(je peux|puis.je|peut.on|on peut|comment|possible|can i|how (do|to))\b")
_COURTESY = re.compile(
    r"^\W*(ok|d.accord|avec plaisir|de rien|un (instant|moment)|patientez|one moment"
    r"|let me check|desole\w* (pour|du)|je vous (reviens|rappelle|reponds|ecoute|en prie)"
    r"|je (vais )?(me )?(verifi|regarde|demande|renseign|reviens)\w*|j.espere|i hope"
    r"|merci (de|d|pour)|thanks? (you )?for|(wa ?|m)?a+l[ae][iy]?ko?u?m\w*"
    r"|bonne (journee|soiree)|a bientot|cordialement)\b"
)
# A courtesy goes only if nothing but these follows it: "merci de verser 50 %" is an answer.
_EMPTY = """
    nous avoir contact contacte contactes contacter ecrit ecrire message question demande appel
    patience patiente patienter attente attendu attendre retard delai derangement desagrement
    confiance comprehension fidelite interet achat commande visite retour reponse tardive repondu
    aide aider ca cela ceci tout suite bien tres vite beaucoup encore aussi va allez sera ira
    instant moment minute minutes secondes petit quelques plus tard bientot demain rapidement
    vers aupres chez stock dispo disponibilite prix collegue responsable patron patronne gerant
    equipe fournisseur atelier magasin verifie verifier regarde reviens dis confirme tiens courant
    assalam salaam wa bonne journee soiree toi te
    us contacting reaching out writing waiting wait order this that helps helped for with back
    get team colleague well all
"""
_EMPTY_WORDS = frozenset(_EMPTY.split())
_REQUEST = re.compile(r"(?i)\b(?:et |mais |sinon )?(?:je (?:veux|voudrais|souhaite)|i want)\b.*")
_CLAUSE_END = re.compile(r"(?<=,)(?=\s)")
_HELLO = re.compile(r"(?i)^(bonjour|bonsoir|bjr|bsr|salut|salam|hello|hi)\b[\s,.!]*")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_MOST_READ = 2 * MAX_ANSWER_LENGTH


class Exchange(NamedTuple):
    question: str
    answer: str
    # What the agent wrote and the answer lacks.
    cuts: list[str]


def reusable_exchange(messages: Sequence[Message], names: Sequence[str]) -> Exchange | None:
    """The first such pair, with nobody's name or number. Later ones lean on what came before."""
    questions: list[str] = []
    written = (message.text or "" for message in messages if message.author == "customer")
    names = [*names, *(name for text in written for name in introduced(text[:MAX_QUESTION_LENGTH]))]
    for by_agent, run in groupby(messages, key=lambda message: message.author == "agent"):
        if not by_agent:
            questions += _open_questions(list(run), names)
        elif questions and (answer := _answer(said := _said(list(run)), names)):
            question = max(questions, key=lambda asked: len(stems(asked) & stems(answer)))
            own = _ONE_CUSTOMERS.search(fold(question)) and not _HOW_TO.search(fold(question))
            one_off = own or _FAVOUR.search(fold(answer))
            if one_off or len(answer) > MAX_ANSWER_LENGTH or len(said) > _MOST_READ:
                return None
            return Exchange(question, answer, cuts(said, answer))
    return None


def _open_questions(run: list[Message], names: Sequence[str]) -> list[str]:
    """Those that the bot did not answer or, failing that, the one whose answer did not do."""
    asked = list(_questions(run, names))
    return [question for question, answered in asked if not answered] or [q for q, _ in asked[-1:]]


def _questions(run: list[Message], names: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Each turn's words, and whether the bot answered them."""
    turn: list[str] = []
    for message in [*run, None]:
        if message and message.author == "customer":
            spoken = message.details.get("transcript") == "sure"
            turn.append((message.text or "") if message.kind == "text" or spoken else "")
            continue
        text, turn = anonymous("\n".join(turn)[: 4 * MAX_QUESTION_LENGTH], names), []
        question = _joined([_without_request(sentence) for sentence in _SENTENCE_END.split(text)])
        is_question = (message and message.route == "simple") or _ASKS.search(fold(question))
        says_enough = any(not word.isdigit() for word in telling_words(question))
        if is_question and says_enough and len(question) <= MAX_QUESTION_LENGTH:
            yield question, bool(message and message.outcome == "answered")


def _without_request(sentence: str) -> str:
    def kept(clause: str) -> str:
        if not _WANTS_A_PERSON.search(fold(clause)):
            return clause
        before = _REQUEST.sub("", clause)
        return "" if _WANTS_A_PERSON.search(fold(before)) else before

    return "".join(map(kept, _CLAUSE_END.split(sentence))).rstrip(", ")


def _said(run: list[Message]) -> str:
    # A reply that was sent again stands twice.
    return "\n".join(dict.fromkeys(m.text or "" for m in run if m.status != "cancelled"))


def _answer(said: str, names: Sequence[str]) -> str:
    text = anonymous(said[:_MOST_READ], names, by_customer=False)
    return _joined([_without_small_talk(sentence) for sentence in _SENTENCE_END.split(text)])


def _without_small_talk(sentence: str) -> str:
    clauses = _CLAUSE_END.split(_HELLO.sub("", sentence))
    # Her own question goes, unless it holds a figure. What comes before it is an answer only if
    # it says something by itself.
    if sentence.endswith("?") and not figures(clauses[-1]):
        before = "".join(clauses[:-1])
        clauses = clauses[:-1] if figures(before) or len(telling_words(before)) > 2 else []
    kept = "".join(clause for clause in clauses if not _is_courtesy(clause)).strip()
    return f"{kept[:-1]}." if kept.endswith(",") else kept


def _is_courtesy(clause: str) -> bool:
    rest, found = _COURTESY.subn("", fold(clause))
    return bool(found) and _EMPTY_WORDS.issuperset(telling_words(rest))


def _joined(sentences: list[str]) -> str:
    kept = [_HELLO.sub("", sentence) for sentence in sentences if telling_words(sentence)]
    return " ".join(sentence[:1].upper() + sentence[1:] for sentence in kept)
