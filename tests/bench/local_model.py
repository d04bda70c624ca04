"""The local model's cost: memory, CPU for a turn, and the time to index 5,000 rows."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import itertools
import json
import random
import shutil
import tempfile
import time
from pathlib import Path

import psutil

from graphs import build_routing_graph
from teranga.knowledge.library import Library
from teranga.knowledge.local.encoder_files import EncoderFiles
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from tests.rig.site import ROOT
from tests.rig.waiting import until

CASES = ROOT / "training/shops/example/cases.jsonl"


def megabytes():
    return psutil.Process().memory_info().rss / 1e6


def turn_ms(library):
    graph = build_routing_graph(library=library)
    texts = [json.loads(line)["text"] for line in CASES.read_text().splitlines()]
    began = time.process_time()
    for text in texts:
        graph.invoke({"messages": [{"role": "user", "content": text}]})
    return 1000 * (time.process_time() - began) / len(texts)


def large_shop(folder):
    """4,000 product rows and 1,000 FAQ entries, all different."""
    shop, chance = shutil.copytree(EXAMPLE_SHOP, folder / "shop"), random.Random(1)
    lines = [
        line
        for path in ROOT.glob("training/intents/simple/*")
        for line in path.read_text().splitlines()
    ]
    words = sorted(
        {word for line in lines for word in line.split() if word.isalpha() and len(word) > 4}
    )
    rows = (f"{' '.join(chance.sample(words, 3))} {n} g;{n + 500}" for n in range(4000))
    (shop / "knowledge/rows.csv").write_text("\n".join(["Article;Prix", *rows]))
    pairs = itertools.islice(zip(lines, chance.sample(lines, len(lines)), strict=True), 1000)
    entries = (f"{q}\t{a} ({n})".replace('"', "") for n, (q, a) in enumerate(pairs))
    (shop / "knowledge/more.tsv").write_text("\n".join(["Question\tRéponse", *entries]))
    return shop


before = megabytes()
example = Library.example()
print(f"example shop: {turn_ms(example):.0f} ms CPU a turn, {megabytes() - before:.0f} MB")
with tempfile.TemporaryDirectory() as scratch:
    shop, began = large_shop(Path(scratch)), time.monotonic()
    library = Library(shop, EncoderFiles.cached(), Path(scratch, "cache"))
    first = library.current()
    print(f"5,000 rows: indexed in {time.monotonic() - began:.0f} s")
    with (shop / "knowledge/rows.csv").open("a") as rows:
        rows.write("\nTamis;400")
    began = time.monotonic()
    until(lambda: library.current() is not first)
    print(f"after one edit: {time.monotonic() - began:.1f} s; {turn_ms(library):.0f} ms CPU a turn")
