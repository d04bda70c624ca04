"""Adds the lessons that staff have accepted to what the shop's files say."""

from collections.abc import Sequence
from dataclasses import replace

from teranga.domain.lessons import Lesson
from teranga.knowledge.examples import Example
from teranga.knowledge.passages import Passage
from teranga.knowledge.shop import Shop

SOURCE = "faq+"


def with_lessons(shop: Shop, lessons: Sequence[Lesson]) -> Shop:
    lessons = sorted(lessons, key=lambda lesson: lesson.id)
    entries = [Passage(SOURCE, x.answer or "", x.question) for x in lessons if x.kind == "faq"]
    # A phrasing lapses when its answer leaves the files, or it would keep an old price alive.
    sources = {passage.text: passage.source for passage in [*entries, *shop.passages]}
    phrasings = [
        Passage(sources[x.answer], x.answer, x.question)
        for x in lessons
        if x.kind == "phrasing" and x.answer in sources
    ]
    return replace(
        shop,
        passages=[*shop.passages, *entries, *phrasings],
        examples=[*shop.examples, *(Example(x.question, x.route) for x in lessons if x.route)],
        mistakes=[(x.question, x.answer or "") for x in lessons if x.kind == "wrong"],
    )
