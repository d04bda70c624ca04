import shutil
from contextlib import closing

from tests.rig.server import StandIn
from tests.rig.site import ROOT


class Pigeon(StandIn):
    def respond(self, request):
        return (200, {"id": "p1"}) if request.headers.get("x-key") == "k" else (401, {})


def test_a_channel_in_one_file_in_the_shop_folder(own_site):
    with closing(Pigeon()) as provider:
        site = own_site(TERANGA_CHANNELS="pigeon:Pigeon", PIGEON_KEY="k", PIGEON_URL=provider.url)
        shutil.copy(ROOT / "examples" / "channel.py", site.shop / "pigeon.py")
        site.start()

        def post(event, key="k"):
            return site.api.post("/webhooks/pigeon", json=event, headers={"x-key": key}).status_code

        message = {"type": "message", "id": "1", "from": "aya", "text": "Bonjour"}
        assert post(message, key="wrong") == 403
        assert [post({"type": "seen"}), post(message), post(message)] == [200, 200, 200]
        _, reply = site.settled("aya", "pigeon")["messages"]
        assert reply["status"] == "sent"
        assert [sent.json for sent in provider.requests] == [{"to": "aya", "text": reply["text"]}]
