import io
import wave

import pytest
from playwright.sync_api import expect

from tests.rig.browser import Desk, path_of
from tests.rig.site import ROOT

PHOTO = (ROOT / "docs" / "images" / "console.png").read_bytes()


def silence(seconds):
    with wave.open(data := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(b"\x80" * 8000 * seconds)
    return data.getvalue()


def send(site, customer, kind, data, media_type):
    """Return the file's address in the console."""
    site.ask(customer, type=kind, **{kind: {"id": site.meta.host(data, media_type)}})
    [(found,)] = site.sql("SELECT max(id) FROM media")
    return f"/media/{found}"


def test_a_photo_is_for_staff_only(site, desk, customer):
    url = send(site, customer, "image", PHOTO, "image/png")
    assert f'<img loading="lazy" src="{url}"' in desk.get(path_of(site, customer)).text
    photo = desk.get(url)
    assert (photo.content, photo.headers["content-type"]) == (PHOTO, "image/png")
    cached = {"if-none-match": photo.headers["etag"]}
    assert desk.get(url, headers=cached).status_code == 304
    with Desk(site) as guest:
        assert guest.get(url, headers=cached).headers["location"].startswith("/login")
    assert [desk.get(f"/media/{n}").status_code for n in (10**9, 10**30)] == [404, 422]


@pytest.mark.parametrize("media_type", ["text/html", "image/svg+xml", "application/pdf"])
def test_what_could_run_is_only_a_download(site, desk, customer, media_type):
    url = send(site, customer, "document", b"<script>alert(1)</script>", media_type)
    headers = desk.get(url).headers
    assert headers["content-type"] == "application/octet-stream"
    assert headers["content-disposition"] == "attachment"
    assert headers["x-content-type-options"] == "nosniff"
    assert headers["content-security-policy"].startswith("sandbox;")
    assert f'href="{url}" download=' in desk.get(path_of(site, customer)).text


def test_a_player_can_seek(site, desk, customer):
    url = send(site, customer, "audio", b"0123456789", "audio/ogg; codecs=opus")
    for wanted, *expected in [
        ("0-1", 206, b"01", "bytes 0-1/10"),
        ("8-", 206, b"89", "bytes 8-9/10"),
        ("-3", 206, b"789", "bytes 7-9/10"),
        ("9-99", 206, b"9", "bytes 9-9/10"),
        ("10-", 416, b"", "bytes */10"),
        ("0-1,4-5", 200, b"0123456789", None),
    ]:
        got = desk.get(url, headers={"range": f"bytes={wanted}"})
        assert [got.status_code, got.content, got.headers.get("content-range")] == expected


def test_a_voice_note_plays_on_through_a_live_update(site, new_page, customer):
    send(site, customer, "audio", silence(60), "audio/wav")
    page = new_page()
    page.goto(path_of(site, customer))
    page.get_by_label("Votre message").click()
    page.locator("audio").evaluate("audio => { audio.currentTime = 5; return audio.play(); }")
    site.ask(customer, "Vous avez écouté ?")
    expect(page.locator("#transcript")).to_contain_text("Vous avez écouté ?", timeout=15_000)
    assert page.locator("audio").evaluate("audio => !audio.paused && audio.currentTime >= 5")


def test_what_is_known_of_a_message_is_shown(site, desk, customer):
    place = {"latitude": 5.35, "longitude": -4.01, "name": "Chez <Aya>", "address": "Rue 12"}
    site.ask(customer, type="location", location=place)
    site.ask(customer, type="image", image={"id": "404"})
    site.ask(customer, "Nanga def")
    site.sql(
        """UPDATE messages SET details = '{"transcript": "doubtful"}' WHERE text = 'Nanga def'"""
    )
    page = desk.get(path_of(site, customer)).text
    for shown in ("Chez &lt;Aya&gt;", "Rue 12", "5.35, -4.01", "pas pu être récupéré", "Transcription incertaine", "Il reste 23 h"):  # fmt: skip
        assert shown in page


@pytest.mark.parametrize(
    ("change", "notice", "refusal"),
    [
        ("wrote_at = 1", "Délai écoulé", "aucun modèle"),
        ("opted_out_at = 1", "Client désabonné", "ne plus recevoir"),
    ],
)
def test_a_reply_that_cannot_leave_is_kept_as_a_draft(
    site, desk, customer, change, notice, refusal
):
    site.ask(customer, "Bonjour")
    site.sql(f"UPDATE conversations SET {change} WHERE customer = ?", customer)
    path = path_of(site, customer)
    assert notice in desk.get(path).text
    refused = desk.submit(f"{path}/reply", text="Mon brouillon")
    assert refused.status_code == 409
    assert refusal in refused.text
    assert ">Mon brouillon</textarea>" in refused.text
    assert site.conversation(customer)["ticket"] is None


def test_a_reply_behind_the_template_says_what_it_waits_for(site, desk, customer):
    reply = site.ask(customer, "Bonjour")
    state = "UPDATE messages SET status = ?, error = ?, due_at = 9e9 WHERE id = ?"
    site.sql(state, "queued", "window closed", reply["id"])
    page = desk.get(path_of(site, customer)).text
    site.sql(state, "sent", None, reply["id"])
    assert "partira quand le client répondra" in page


def test_each_account_fault_has_one_banner(site, desk):
    site.sql(
        "INSERT INTO switches (name, value, since) VALUES ('account:africastalking', '405', 1)"
    )
    page = desk.get("/").text
    site.sql("DELETE FROM switches WHERE name = 'account:africastalking'")
    assert page.count("Africa’s Talking refuse nos envois (code 405)") == 1
    assert "refuse nos envois" not in desk.get("/").text
