"""Runs `teranga eval` on a folder of outside sets. Even lines were used to tune; odd ones never."""

import csv
import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.rig.site import Site


def prepare(shop, source, tuning_lines):
    """A set is a whole shop, a FAQ, or labelled messages, whose other half teaches the router."""
    (shop / "knowledge").mkdir(parents=True)
    if (source / "knowledge").is_dir():
        for path in (path for path in source.rglob("*") if path.is_file()):
            shutil.copyfile(path, shop / path.relative_to(source))
    elif (source / "faq.csv").exists():
        shutil.copyfile(source / "faq.csv", shop / "knowledge/faq.csv")
    else:
        rows = [(case["text"], case["route"]) for case in map(json.loads, tuning_lines)]
        with (shop / "examples.csv").open("w") as file:
            csv.writer(file).writerows([("text", "route"), *rows])


for source in map(Path, sys.argv[1:]):
    lines = (source / "cases.jsonl").read_text().rstrip().split("\n")
    with tempfile.TemporaryDirectory() as folder, Site(folder, TERANGA_ENCODER="auto") as site:
        shutil.rmtree(site.shop)
        prepare(site.shop, source, lines[0::2])
        (site.folder / "cases.jsonl").write_text("\n".join(lines[1::2]))
        figures = json.loads(site.run("eval", "cases.jsonl", "--json").stdout)
    left_out = {"misses", "model", "encoder", "input_tokens", "output_tokens", "model_errors"}
    print(source.name, {k: v for k, v in figures.items() if k not in left_out}, flush=True)
