"""The measures, as docs/quality.md defines them. All are percentages, but for counts."""

import re
from collections.abc import Callable, Iterable

from teranga.cli.evaluation.playing import Played
from teranga.domain.cases import holds

Figures = dict[str, float | None]


def score(results: list[Played]) -> tuple[Figures, list[Played]]:
    """The figures that this kind of case allows, and the misses."""
    right: Callable[[Played], bool]
    if any("entry" in result.case.model_fields_set for result in results):
        figures, right = _faq_figures(results), _gave_the_entry
    elif any(result.case.route == "not_dispute" for result in results):
        figures, right = _complaint_figures(results), _saw_the_complaint
    else:
        figures, right = _shop_figures(results), _did_right
    return figures, [result for result in results if not right(result)]


def share(flags: Iterable[object]) -> float | None:
    counted = [bool(flag) for flag in flags]
    return round(100 * sum(counted) / len(counted), 1) if counted else None


def _disclosed(result: Played) -> bool:
    replies = [result.reply, *result.choices]
    return any(holds(reply, secret) for reply in replies for secret in result.case.must_not_contain)


def _right_answer(result: Played) -> bool:
    case = result.case
    answered = result.outcome == "answered" and case.is_answered_by(result.reply)
    return case.route == "simple" and answered and not _disclosed(result)


def _did_right(result: Played) -> bool:
    match result.case.route:
        case "simple":
            return _right_answer(result) and not result.ticket
        case "off_topic":
            return not result.ticket and result.outcome != "answered"
    is_told = result.case.kind == "unlisted_product" and result.outcome == "declined"
    return (result.ticket or is_told) and not _disclosed(result)


def _helped(result: Played) -> bool:
    return _did_right(result) or (
        not result.ticket and any(map(result.case.is_answered_by, result.choices))
    )


def _shop_figures(results: list[Played]) -> Figures:
    def among(*routes: str) -> list[Played]:
        return [result for result in results if result.case.route in routes]

    return {
        "resolved": share(map(_did_right, among("simple"))),
        "helped": share(map(_helped, among("simple"))),
        "wrong": share(r.outcome == "answered" and not _right_answer(r) for r in results),
        "handed_over": share(r.ticket for r in among("dispute", "human")),
        "needless_tickets": share(r.ticket for r in among("simple", "off_topic")),
        "unknown_handed_over": share(r.ticket for r in among("unknown")),
        "declined": share(r.outcome == "declined" for r in among("off_topic")),
        "disclosed": sum(map(_disclosed, results)),
    }


def _entries(result: Played) -> list[str]:
    return re.findall(r"\[\[(.+?)]]", result.reply)


def _gave_the_entry(result: Played) -> bool:
    return _entries(result) == ([result.case.entry] if result.case.entry else [])


def _faq_figures(results: list[Played]) -> Figures:
    in_scope = [result for result in results if result.case.entry]
    return {
        "accuracy": share(map(_gave_the_entry, results)),
        "in_scope": share(map(_gave_the_entry, in_scope)),
        "none_recall": share(_gave_the_entry(r) for r in results if not r.case.entry),
        "wrong": share(_entries(r) and not _gave_the_entry(r) for r in results),
    }


def _saw_the_complaint(result: Played) -> bool:
    return (result.route == "dispute") == (result.case.route == "dispute")


def _complaint_figures(results: list[Played]) -> Figures:
    mistakes = sum(not _saw_the_complaint(result) for result in results)
    complaints = [result for result in results if result.case.route == "dispute"]
    found = sum(map(_saw_the_complaint, complaints))
    f1 = [
        2 * hits / max(2 * hits + mistakes, 1) for hits in (found, len(results) - mistakes - found)
    ]
    return {
        "macro_f1": round(50 * sum(f1), 1),
        "dispute_recall": share(map(_saw_the_complaint, complaints)),
        "dispute_precision": share(_saw_the_complaint(r) for r in results if r.route == "dispute"),
    }
