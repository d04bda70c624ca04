"""`python -m training.held_out`: the figures on practice shops that the weights never saw."""

import json
import sys
from typing import cast

from graphs import build_routing_graph
from teranga.cli.evaluation.playing import Played, play
from teranga.cli.evaluation.scoring import score
from teranga.knowledge.library import Library
from teranga.knowledge.local.encoder import Encoder
from teranga.knowledge.local.encoder_files import EncoderFiles
from teranga.knowledge.local.model import LocalModel
from teranga.knowledge.local.trained import Trained
from teranga.knowledge.local.vectors import Vectors
from training.corpus import PracticeShop, practice_shops
from training.fit import fit


class _Fixed:
    def __init__(self, model: LocalModel) -> None:
        self.current = lambda: model


def played(shop: PracticeShop, trained: Trained, vectors: Vectors) -> list[Played]:
    library = cast(Library, _Fixed(LocalModel(shop.shop, vectors, trained)))
    graph = build_routing_graph(library=library)
    return [play(graph, case, shop.shop.profile.country) for case in shop.cases]


if __name__ == "__main__":
    vectors, shops = Vectors(Encoder(EncoderFiles.cached())), practice_shops()
    unseen = shops[::3]
    trained = fit([shop for shop in shops if shop not in unseen], vectors)
    results = [result for shop in unseen for result in played(shop, trained, vectors)]
    sys.stdout.write(json.dumps({"cases": len(results), **score(results)[0]}) + "\n")
