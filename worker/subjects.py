"""Adds to a message what it refers to, for the graph and for staff."""

import json
import re
from collections.abc import Sequence

from sqlalchemy import Connection

from teranga.domain.messages import Inbound
from teranga.domain.quoting import Quoting
from teranga.domain.text import cut
from teranga.knowledge.shop import Shop
from teranga.store import transcript
from worker.intake import Situation

_QUOTED_LENGTH = 300
_CART_LINE = re.compile(r"(\d{1,9}) x (.+?)(?:; |$)")


def find_quoted(connection: Connection, situation: Situation, messages: Sequence[Inbound]) -> None:
    """Set `quoted` to the words that each quotes, and `quoted_about` to their variants if known."""
    waiting = {m.details.get("alias", m.id): m.text for m in messages}
    for message in messages:
        if not (quotes := message.details.get("quotes")):
            continue
        found = situation.conversation and transcript.named(
            connection, situation.conversation, quotes
        )
        if text := found.text if found else waiting.get(quotes):
            message.details["quoted"] = cut(text, _QUOTED_LENGTH)
        if found and (about := found.details.get("talk", {}).get("about")):
            message.details["quoted_about"] = json.dumps(about[:20])


def name_products(message: Inbound, shop: Shop) -> None:
    """Put names and the shop's own prices to the references of a product's page or of a cart."""
    details, known = message.details, shop.catalogue.by_reference
    if variant := known.get(details.get("product") or details.get("ref", "")):
        details |= {"product": variant.reference, "product_name": variant.name}
    if message.kind != "order" or not (asked := _CART_LINE.findall(details.get("summary", ""))):
        return
    quote = shop.catalogue.quote(
        [(known[ref], int(n)) for n, ref in asked if ref in known and known[ref].price], None
    )
    priced, say = {line.variant: line for line in quote.lines}, Quoting(shop.profile, None)
    lines, shown = [], []
    for count, reference in asked:
        variant = known.get(reference)
        name, line = (variant.name, priced.get(variant.id)) if variant else (reference, None)
        amounts = {"unit_price": line.unit_price, "amount": line.amount} if line else {}
        lines.append({"reference": reference, "name": name, "quantity": int(count), **amounts})
        shown.append(say.line(line) if line else f"{name} × {count}")
    shown += [say("total", amount=say.money(quote.total))] * (len(priced) == len(asked))
    details |= {"cart": json.dumps(lines, ensure_ascii=False), "summary": "\n".join(shown)}
