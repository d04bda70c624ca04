"""Two practice shops must not score worse. The weights saw them, so this is no figure to quote."""

import pytest

from graphs import build_routing_graph
from teranga.cli.evaluation.playing import play, read_cases
from teranga.cli.evaluation.scoring import score
from teranga.domain.cases import Case
from teranga.knowledge.library import Library
from tests.rig.site import ROOT


@pytest.mark.parametrize(("name", "resolved", "wrong"), [("hardware", 60, 8), ("bakery", 60, 8)])
def test_resolved_does_not_fall_and_wrong_does_not_rise(name, resolved, wrong):
    folder = ROOT / "training" / "shops" / name
    library = Library(folder)
    graph, country = build_routing_graph(library=library), library.current().shop.profile.country
    figures, _ = score(
        [play(graph, case, country) for case in read_cases(folder / "cases.jsonl", Case)]
    )
    assert figures["resolved"] >= resolved, figures
    assert figures["wrong"] <= wrong, figures
