"""The catalogue's cost: its first reading, and CPU for a turn, with 500 and with 5,000 products."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import itertools
import random
import tempfile
import time
from pathlib import Path

from openpyxl import Workbook

from graphs import build_routing_graph
from teranga.cli.evaluation.conversations import Script, Turn, play
from teranga.knowledge.library import Library
from teranga.knowledge.local.encoder_files import EncoderFiles

KINDS = "Savon Huile Riz Lait Thé Café Biscuit Jus Sucre Farine Crème Lessive Bougie Pile Sauce"
BRANDS = ["".join(parts).title() for parts in itertools.product(
    ["ba", "ko", "mi", "zu", "fe", "do", "na", "ti"], ["ro", "lu", "ka", "vi", "sa", "be", "go"],
    ["max", "dor", "tex", "nil", "rak", "zan"],
)]  # fmt: skip
CONVERSATIONS = 60


def shop_of(folder, count, chance):
    """Return its products, as (kind, brand)."""
    products = chance.sample(list(itertools.product(KINDS.split(), BRANDS)), count)
    book = Workbook()
    book.active.append(["Rayon", "Article", "Format", "Prix", "Stock"])
    for kind, brand in products:
        size, price = chance.choice(["250 g", "500 g", "1 kg"]), 25 * chance.randrange(10, 400)
        book.active.append([kind, f"{kind} {brand}", size, price, 500])
    (folder / "knowledge").mkdir()
    book.save(folder / "knowledge/prix.xlsx")
    (folder / "knowledge/livraison.csv").write_text("Quartier;Frais\nYoff;1000\nFann;1500\n")
    return products


def turn_ms(graph, conversations):
    played = [play(graph, Script(turns=[Turn(say=say) for say in each])) for each in conversations]
    turns = sum(len(each.said) for each in played)
    return 1000 * sum(each.cpu_seconds for each in played) / turns, sum(
        len(p.orders) for p in played
    )


def cpu():
    return sum(os.times()[:4])  # a workbook is read in a process of its own


for count in (500, 5000):
    with tempfile.TemporaryDirectory() as scratch:
        chance = random.Random(1)
        products = shop_of(Path(scratch), count, chance)
        began, clock = cpu(), time.monotonic()
        library = Library(Path(scratch), EncoderFiles.cached())
        assert len(library.current().shop.catalogue.variants) == count
        reading = f"{cpu() - began:.1f} s CPU ({time.monotonic() - clock:.1f} s)"
        graph = build_routing_graph(library=library)
        wanted = [(a, b, *chance.choice(products)) for a, b in products[:CONVERSATIONS]]
        asked, _ = turn_ms(
            graph,
            [[f"c combien le {a} {b}", f"vous avez quoi comme {c} ?"] for a, b, c, _ in wanted],
        )
        ordered, orders = turn_ms(
            graph,
            [
                [f"je veux 2 {a} {b} et 3 {c} {d}", "Yoff", "près de la mosquée", "oui"]
                for a, b, c, d in wanted
            ],
        )
        print(
            f"{count} products: first reading {reading}; a question {asked:.1f} ms CPU;"
            f" an ordering turn {ordered:.1f} ms CPU ({orders} orders)"
        )
