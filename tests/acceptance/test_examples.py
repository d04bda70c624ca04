"""The programs of examples/, run as their users would."""

import json
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from tests.rig.openai import completion, reply
from tests.rig.server import StandIn
from tests.rig.site import ROOT, Site, new_customer


class Pigeon(StandIn):
    def respond(self, request):
        return (200, {"id": "p1"}) if request.headers.get("x-key") == "k" else (401, {})


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    own = {"TERANGA_CHANNELS": "pigeon:Pigeon", "TERANGA_TOOLS": "loyalty_tool:points"}
    with (
        closing(Pigeon()) as provider,
        Site(
            tmp_path_factory.mktemp("examples"),
            True,
            PIGEON_KEY="k",
            PIGEON_URL=provider.url,
            **own,
        ) as site,
    ):
        shutil.copy(ROOT / "examples/channel.py", site.shop / "pigeon.py")
        shutil.copy(ROOT / "examples/loyalty_tool.py", site.shop)
        site.pigeon = provider
        yield site.start()


def run(site, name, *arguments, typed):
    command = [sys.executable, ROOT / "examples" / name, *arguments]
    environment = site.environment | {"TERANGA_URL": site.url}
    return subprocess.check_output(
        command, env=environment, cwd=site.folder, input=typed, text=True
    )


def test_a_channel_in_one_file_in_the_shop_folder(shop):
    def post(event, key="k"):
        return shop.api.post("/webhooks/pigeon", json=event, headers={"x-key": key}).status_code

    message = {"type": "message", "id": "1", "from": "aya", "text": "echo Bonjour"}
    assert post(message, key="wrong") == 403
    assert [post({"type": "seen"}), post(message), post(message)] == [200, 200, 200]
    _, answer = shop.settled("aya", "pigeon")["messages"]
    assert answer["status"] == "sent"
    assert [sent.json for sent in shop.pigeon.requests] == [{"to": "aya", "text": answer["text"]}]


def test_one_program_enqueues_and_another_works_the_queue(shop):
    form = json.dumps({"id": "form-1", "phone": "0708091011", "message": "Le mortier est cassé"})
    assert run(shop, "enqueue.py", typed=f"{form}\n{form}\n") == "form-1\nform-1\n"
    assert shop.settled("form:0708091011", "api")["ticket"]["reason"] == "dispute"

    assert "mortier" in run(shop, "review_consumer.py", "awa", typed="Nous le remplaçons.\n")
    after = shop.settled("form:0708091011", "api")
    assert [message["author"] for message in after["messages"]] == ["customer", "bot", "agent"]
    assert after["ticket"] is None


def test_the_shops_tool_gives_each_customer_their_own_points(shop):
    member, stranger = "2250544556677", new_customer()
    (shop.shop / "points.csv").write_text("phone,points\n+225 05 44 55 66 77,340\n")
    for customer, expected in ((member, "340 points"), (stranger, "no loyalty card")):
        shop.model.refuse("passages", *completion(calls=[("points", {})]))
        shop.model.script("tool_call_id", lambda sent: reply(sent.json["messages"][-1]["content"]))
        assert expected in shop.ask(customer, "Mes points ?")["text"]
