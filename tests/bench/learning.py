"""The learning curve: outside FAQ sets replayed as traffic, with their labels as the staff."""

import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.bench.learning_chart import draw
from tests.rig.phone import PhoneSite
from tests.rig.site import ROOT, new_customer

EVERY, MOST = 25, 200


def correct(site, case):
    """Play one case, and put right what the bot missed. Return whether anything was taught."""
    customer, right = new_customer(), case["entry"] and f"[[{case['entry']}]]"
    reply = site.ask(customer, case["text"])
    if reply["text"] == right:
        return False
    [(seq, conversation)] = site.sql(
        "SELECT seq, conversation_id FROM messages WHERE id = ?", reply["id"]
    )
    learning, queue, taught = site.parts.learning, site.parts.queue, []
    if "[[" in reply["text"]:
        taught.append(learning.correct(seq, "staff"))
    if right:
        if reply["route"] != "simple":
            taught.append(learning.correct(seq, "staff", "simple"))
        ticket = queue.step_in(conversation, "staff").id
        queue.reply(ticket, "staff", right)
        queue.close(ticket, "staff")
        taught += [
            learning.decide(one.id, "staff", "accept", cleared=one.leftovers)
            for one in learning.suggestions()
        ]
    return bool(taught)


def counted(site, unseen):
    misses = json.loads(site.run("eval", "unseen.jsonl", "--json").stdout)["misses"]
    answerable = sum(bool(case["entry"]) for case in unseen)
    return Counter(
        cases=len(unseen),
        answerable=answerable,
        resolved=answerable - sum(miss["expected"] != "none" for miss in misses),
        wrong=sum("[[" in miss["reply"] for miss in misses),
    )


def replay(source, traffic, unseen):
    """The counts on the unseen cases, by number of corrections."""
    with tempfile.TemporaryDirectory() as folder, PhoneSite(folder) as site:
        site.environment["TERANGA_ENCODER"] = "auto"
        shutil.rmtree(site.shop / "knowledge")
        (site.shop / "knowledge").mkdir()
        shutil.copyfile(source / "faq.csv", site.shop / "knowledge/faq.csv")
        (site.folder / "unseen.jsonl").write_text("\n".join(map(json.dumps, unseen)))
        corrections, points = 0, {0: counted(site, unseen)}
        site.start()
        for case in traffic:
            if corrections < MOST and correct(site, case):
                corrections += 1
                if corrections % EVERY == 0:
                    points[corrections] = counted(site, unseen)
    return points


def curve(source):
    """Half of a set gives too few corrections, so each unseen quarter has the rest as traffic."""
    cases = list(map(json.loads, (source / "cases.jsonl").read_text().rstrip().split("\n")))
    quarters = cases[1::4], cases[3::4]
    one, other = (replay(source, cases[0::2] + a, b) for a, b in (quarters, quarters[::-1]))
    totals = {made: one[made] + other[made] for made in one if made in other}
    return {
        made: {
            "resolved": round(100 * count["resolved"] / count["answerable"], 1),
            "wrong": round(100 * count["wrong"] / count["cases"], 1),
        }
        for made, count in totals.items()
    }


if __name__ == "__main__":
    curves = {}
    for source in map(Path, sys.argv[1:]):
        curves[source.name] = curve(source)
        print(json.dumps({source.name: curves[source.name]}), flush=True)
    (ROOT / "docs/images/learning.svg").write_text(draw(curves))
