"""What `teranga eval` prints."""

from typing import Any

from teranga.cli.evaluation.conversations import miss_as_text
from teranga.cli.evaluation.playing import Played
from teranga.cli.evaluation.scoring import score
from teranga.cli.terminal import indented


def report(results: list[Played], seconds: float) -> dict[str, Any]:
    figures, misses = score(results)
    return {
        "cases": len(results),
        **figures,
        "seconds": round(seconds, 1),
        "cpu_ms_a_turn": round(1000 * sum(r.cpu_seconds for r in results) / len(results), 1),
        "input_tokens": sum(result.usage.input_tokens for result in results),
        "output_tokens": sum(result.usage.output_tokens for result in results),
        "model_errors": sum(result.usage.errors for result in results),
        "misses": [
            {
                "text": miss.case.text,
                "expected": " ".join(
                    [miss.case.route or miss.case.entry or "none", *miss.case.must_contain]
                ),
                "route": miss.route,
                "outcome": miss.outcome,
                "reply": miss.reply,
            }
            for miss in misses
        ],
    }


def as_text(found: dict[str, Any]) -> str:
    misses = [
        miss_as_text(miss)
        if "said" in miss
        else "\n".join(
            [
                indented("miss", miss["text"]),
                indented("expected", miss["expected"]),
                indented(miss["outcome"], miss["reply"]),
                "",
            ]
        )
        for miss in found["misses"]
    ]
    figures = [
        f"{name.replace('_', ' '):<21}{value}"
        for name, value in found.items()
        if name != "misses" and value is not None
    ]
    return "\n".join([*misses, *figures])
