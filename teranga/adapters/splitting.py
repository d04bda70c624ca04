"""Cuts a long reply into parts, never inside a word or a price."""

import re

# Best first: a paragraph, a line, a sentence, then a space that does not follow a figure.
_BREAKS = [re.compile(pattern) for pattern in (r"\n\n", r"\n", r"(?<=[.!?;]) ", r"(?<!\d) ")]


def split(text: str, max_length: int) -> list[str]:
    parts = []
    while len(text) > max_length:
        cut = _best_cut(text[: max_length + 1], max_length)
        parts.append(text[:cut].rstrip())
        text = text[cut:].lstrip()
    return [part for part in (*parts, text) if part]


def _best_cut(head: str, max_length: int) -> int:
    for shortest in (max_length // 2, 1):
        for pattern in _BREAKS:
            if cuts := [match.start() for match in pattern.finditer(head, shortest)]:
                return cuts[-1]
    return max_length
