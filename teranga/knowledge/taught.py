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
    # A phrasing whose answer has left the files only leads to the product that it named, if any.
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
        phrasings=[
            (x.question, x.answer or "")
            for x in lessons
            if x.kind == "phrasing" and x.answer not in sources
        ],
        mistakes=[(x.question, x.answer or "") for x in lessons if x.kind == "wrong"],
    )
