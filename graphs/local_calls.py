"""How the local model recognises a question that a tool answers."""

import re
import uuid

from langchain_core.messages import AIMessage

from graphs.model import Question
from teranga.domain.text import fold, tokens
from teranga.knowledge.local.model import LocalModel
from teranga.knowledge.local.search import SURE

RECOGNISED_FROM = 0.35
_TOOLS = {
    "order_status": "order_status",
    "payment_status": "payment_status",
    "ticket_status": "earlier_tickets",
}
_LONG_NUMBER = re.compile(r"\+?\d[\d .-]{7,}\d")
_NOT_A_REFERENCE = re.compile(
    r"\d[\d .]*\s?(f|fr|francs?|fcfa|cfa|k?g|ml|go)\b|\b\d\d?/\d\d?(/\d+)?|\b\d\d?h\d*"
)
_NUMBERED = re.compile(r"(?:\bn ?°|#|\b(?:commande|cmd|order|colis) no?\b) ?(\d{3,6})\b")
_REFERENCE = re.compile(
    r"(?:[a-z]+[-_.]?)?\d{3,}(?:[-_./]?[a-z]*\d+)*|[a-z]+[-_]\d+|[a-z]{2,}\d\d+"
)


def tool_call_for(question: Question, model: LocalModel, best_match: float) -> AIMessage | None:
    """`best_match` is how sure the files are of their own answer."""
    intents = model.intents(_LONG_NUMBER.sub("", question.text))
    available = {tool.name for tool in question.tools}
    reference = _order_named(question.text, model)
    intent = max(_TOOLS, key=intents.__getitem__)
    if intents[intent] < max(RECOGNISED_FROM, min(best_match, SURE)):
        if reference is None:
            return None
        intent = "order_status"
    if (name := _TOOLS[intent]) not in available:
        return None
    if name == "earlier_tickets" and not question.context.tickets():
        return None
    if reference is None or name == "payment_status":
        found = _REFERENCE.search(_NOT_A_REFERENCE.sub(" ", fold(question.text)))
        reference = found[0] if found else None
    arguments = {} if name == "earlier_tickets" else {"reference": reference}
    return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": uuid.uuid4().hex}])


def _order_named(text: str, model: LocalModel) -> str | None:
    """Something shaped like the shop's own references, whether or not it is one."""
    if placed := re.search(r"\bc-\d+\b", fold(text)):
        return placed[0]
    samples = (tokens(order.reference) for order in (model.shop.orders or [])[-20:])
    prefixes = {
        sample[0] for sample in samples if sample and len(sample[0]) > 1 and sample[0].isalpha()
    }
    for prefix in sorted(prefixes):
        if found := re.search(rf"\b{prefix}[ _-]?\d{{2,}}(?:[-/]\d+)*\b", fold(text)):
            return found[0]
    numbered = _NUMBERED.search(fold(text)) if model.shop.orders else None
    return numbered[1] if numbered else None
