"""`python -m training.shortlists`: how often a hosted model is shown the answer."""

import json
import sys

from graphs.model import MAX_DOCUMENTS
from teranga.knowledge.local.encoder import Encoder
from teranga.knowledge.local.encoder_files import EncoderFiles
from teranga.knowledge.local.model import LocalModel
from teranga.knowledge.local.vectors import Vectors
from training.corpus import practice_shops

if __name__ == "__main__":
    vectors = Vectors(Encoder(EncoderFiles.cached()))
    counts = {"cases": 0, "no_encoder": 0, "shortlist": 0, "ranker": 0}
    for shop in practice_shops():
        model, plain = LocalModel(shop.shop, vectors), LocalModel(shop.shop, Vectors(None))
        everything = "\n".join(entry.text for entry in model.index.entries)
        for case in shop.cases:
            alone = case.route == "simple" and not (case.history or case.sender)
            if alone and case.must_contain and case.is_answered_by(everything):
                counts["cases"] += 1
                for name, found in (
                    ("no_encoder", plain.shortlist(case.text, MAX_DOCUMENTS)),
                    ("shortlist", model.shortlist(case.text, MAX_DOCUMENTS)),
                    ("ranker", model.search(case.text)[:MAX_DOCUMENTS]),
                ):
                    counts[name] += case.is_answered_by("\n".join(match.text for match in found))
    sys.stdout.write(json.dumps(counts) + "\n")
