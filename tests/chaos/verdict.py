"""Compares what the provider received with what Teranga accepted.

Each message is "echo CUSTOMER-N" in letters, and the stand-in model answers a turn with its own text.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, fields
from itertools import pairwise

from tests.rig.site import in_letters

_DIGITS = str.maketrans(in_letters("0123456789"), "0123456789")


@dataclass
class Verdict:
    lost: int = 0
    doubled: int = 0
    reordered: int = 0
    unanswered: int = 0
    overlapped: int = 0
    # Conversations in which one of Teranga's own echoes was taken for the owner's reply.
    false_echoes: int = 0
    orders_lost: int = 0
    orders_doubled: int = 0
    oversold: int = 0
    paid_wrongly: int = 0
    paid_twice: int = 0
    left_unpaid: int = 0
    # Not faults: a reply in doubt, or a turn killed again and again, ends before a person.
    with_a_person: int = 0
    orders: int = 0
    paid: int = 0

    @property
    def faults(self):
        return sum(vars(self).values()) - self.with_a_person - self.orders - self.paid

    def __str__(self):
        return ", ".join(
            f"{f.name.replace('_', ' ')} {getattr(self, f.name)}" for f in fields(self)
        )


def numbers(text):
    return [int(n.translate(_DIGITS)) for n in re.findall(r"echo \w+-(\w+)", text or "")]


def judge(accepted, conversations, providers, model_calls):
    """`accepted` maps a customer to how many messages got a 2xx."""
    verdict, received = Verdict(), defaultdict(list)
    for provider in providers:
        for customer in accepted:
            received[customer] += [n for text in provider.texts(customer) for n in numbers(text)]
    for customer, count in accepted.items():
        conversation, answers = conversations[customer], received[customer]
        recorded = [
            n
            for m in conversation["messages"]
            if m["author"] == "customer"
            for n in numbers(m["text"])
        ]
        verdict.false_echoes += any(m["author"] == "agent" for m in conversation["messages"])
        verdict.lost += len(set(range(count)) - set(recorded))
        for seen in (recorded, answers):
            verdict.doubled += sum(times - 1 for times in Counter(seen).values())
            verdict.reordered += sum(a > b for a, b in pairwise(dict.fromkeys(seen)))
        missing = set(range(count)) - set(answers)
        excused = missing & _with_a_person(conversation)
        verdict.with_a_person += len(excused)
        verdict.unanswered += len(missing - excused)
    for calls in model_calls.values():
        verdict.overlapped += sum(b[0] < a[1] for a, b in pairwise(sorted(calls)))
    return verdict


def _with_a_person(conversation):
    """The messages of each turn whose reply is in doubt or was a handover, if a ticket is open."""
    excused, turn = set(), []
    for message in conversation["messages"] if conversation["ticket"] else []:
        if message["author"] == "customer":
            turn += numbers(message["text"])
            continue
        if message["status"] == "unknown" or message["outcome"] == "escalated":
            excused.update(turn)
        turn = []
    return excused
