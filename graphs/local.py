"""The model that needs no key: it replies in the shop's own words, or not at all."""

from collections.abc import Sequence
from dataclasses import replace

from langchain_core.messages import ToolMessage

from graphs import marks
from graphs.local_calls import tool_call_for
from graphs.menus import MAX_OPTIONS, MAX_TITLE_LENGTH
from graphs.model import QUOTED, Document, Draft, Heard, Question, as_match
from graphs.tools import NOTHING
from teranga.domain.messages import Option, Route
from teranga.domain.moves import QUESTIONS, Reading
from teranga.domain.text import one_line
from teranga.knowledge.library import Library
from teranga.knowledge.local.lexicon import small_talk
from teranga.knowledge.local.model import LocalModel
from teranga.knowledge.local.search import SURE, Match
from teranga.knowledge.local.shortlist import UNWEIGHED

# A menu is offered when its choices together are this likely to hold the answer.
MENU_FROM = 0.18
OPTION_FROM = 0.02
_SMALL_TALK = ("greeting", "thanks", "goodbye")
_BUILT_IN_TOOLS = {"order_status", "payment_status", "earlier_tickets"}


class Local:
    def __init__(self, library: Library) -> None:
        self._library = library

    def classify(self, question: Question) -> Heard:
        model, reading = self._library.current(), question.reading
        if small_talk(question.text):
            return Heard("simple", reading if reading.moves else Reading(rest=question.text))
        if not (reading.moves or question.basket):
            return Heard(model.route(question.text), reading)
        # An address or a topping is unlike any example, so the router alone would be alarmed.
        is_buying = question.basket or any(move.kind not in QUESTIONS for move in reading.moves)
        text = (is_buying and reading.unexplained) or question.text
        is_lost = reading.rest and not is_buying
        route: Route = "simple"
        if (
            reading.alarm == "loud"
            or is_lost
            or (reading.alarm == "faint" and model.is_alarmed_by(text))
        ):
            route = model.route(text)
        return Heard("simple" if route == "off_topic" else route, reading)

    def answer(self, question: Question, documents: Sequence[Document]) -> Draft:
        model, matches = self._library.current(), [as_match(document) for document in documents]
        if (quoted := [match for match in matches if match.id == QUOTED]) and not question.work:
            text = "\n".join(match.text for match in quoted)
            return Draft(text, [match.source for match in quoted if match.source], verbatim=True)
        if any(match.confidence == UNWEIGHED for match in matches):  # meant for a hosted model
            matches = list(model.search(question.standalone))
        return replace(_draft(model, question, matches), verbatim=True)


def _draft(model: LocalModel, question: Question, matches: list[Match]) -> Draft:
    if results := [step for step in question.work if isinstance(step, ToolMessage)]:
        last = results[-1]
        found = last.text != NOTHING and last.name in _BUILT_IN_TOOLS
        return Draft(str(last.text), [last.name or ""]) if found else Draft()
    if key := small_talk(question.text):
        return Draft(model.shop.profile.say(key, question.language))
    best = matches[0].confidence if matches else 0
    if calls := tool_call_for(question, model, best):
        return Draft(calls=calls)
    intents = model.intents(question.text)
    if sum(intents[name] for name in _SMALL_TALK) > max(best, SURE):
        return Draft(
            model.shop.profile.say(max(_SMALL_TALK, key=intents.__getitem__), question.language)
        )
    # With no endpoint to ask, only a person can say whether the money came.
    if intents["payment_status"] > SURE and not model.is_well_known(question.text):
        return Draft()
    if best >= SURE:
        return _quoted(matches)

    # Asked back once, a customer is not asked back again.
    asked_back = any(
        marks.options(m) and not marks.talk([m]).offered for m in question.history[-1:]
    )
    if not model.has_subject(question.standalone):
        ask = model.shop.profile.say("which_product", question.language)
        again = bool(question.history) and question.history[-1].text == ask
        if (
            intents["price"] + intents["stock"] > SURE
            and model.shop.catalogue.variants
            and not again
        ):
            return Draft(ask, outcome="clarified")
    return (
        Draft()
        if asked_back or model.may_need_a_person(question.text)
        else _menu(model, question, matches)
    )


def _quoted(matches: list[Match]) -> Draft:
    """The best match for each of the message's questions, in the order that they were asked."""
    best = {match.part: match for match in reversed(matches)}
    # The alternative for a second question is a ticket, not a menu, so the bar is lower.
    sure = [best[part] for part in sorted(best) if best[part].confidence >= 0.6 * SURE]
    text = "\n\n".join(dict.fromkeys(match.text for match in sure))
    sources = dict.fromkeys(match.source for match in sure if match.source)
    return Draft(text, list(sources), partial=len(sure) < len(best))


def _menu(model: LocalModel, question: Question, matches: list[Match]) -> Draft:
    by_title = {one_line(match.title, MAX_TITLE_LENGTH): match for match in reversed(matches)}
    likely = sorted(by_title.items(), key=lambda item: -item[1].confidence)[:MAX_OPTIONS]
    if sum(match.confidence for _, match in likely) < MENU_FROM:
        return Draft()
    options = [Option(id=m.id, title=title) for title, m in likely if m.confidence >= OPTION_FROM]
    say, language = model.shop.profile.say, question.language
    numbered = (f"{number}. {option['title']}" for number, option in enumerate(options, start=1))
    text = "\n".join([say("menu", language), *numbered, say("menu_help", language)])
    return Draft(text, outcome="clarified", options=options)
