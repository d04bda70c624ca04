"""Voice notes, through real processes: the hosted API's stand-in, then a real Whisper."""

import io
import shutil
import subprocess
import sys
import uuid
from contextlib import ExitStack

import av
import numpy as np
import pytest

from config.settings import SettingError, Settings
from teranga.app.speech import build_transcriber
from teranga.domain.media import File
from teranga.speech.model_files import is_ready, model_folder
from tests.rig.server import HANG_UP, Gate
from tests.rig.site import TERANGA, new_customer
from tests.rig.waiting import until

OGG = "audio/ogg; codecs=opus"
QUESTION = "Combien coûte la livraison à Korhogo ?"
SPOKEN = "Bonjour, quels sont les moyens de paiement que vous acceptez ?"


def opus(frames):
    note = io.BytesIO()
    with av.open(note, "w", format="ogg") as container:
        stream = container.add_stream("libopus", rate=16_000, layout="mono")
        stream.bit_rate = 24_000
        for frame in [*frames, None]:
            container.mux(stream.encode(frame))
    return note.getvalue()


def silence(seconds):
    frame = av.AudioFrame.from_ndarray(np.zeros((1, 16_000 * seconds), np.int16), "s16", "mono")
    frame.sample_rate = 16_000
    return opus([frame])


def spoken(text, voice="fr"):
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng, which speaks the note, is not installed")
    command = ["espeak-ng", "-v", voice, "-s", "140", "--stdout", text]
    wave = subprocess.run(command, capture_output=True, check=True).stdout
    with av.open(io.BytesIO(wave)) as container:
        return opus(container.decode(audio=0))


def heard(text=QUESTION, languages=("fr",), logprob=-0.2):
    found = [{"code": code} for code in languages]
    return 200, {"text": text, "languages": found, "logprobs": [{"logprob": logprob}]}


def send(site, customer, data):
    site.write(customer, type="audio", audio={"id": site.meta.host(data, OGG), "voice": True})


def send_scripted(site, customer, action):
    """The stand-in knows the note by its bytes."""
    mark = uuid.uuid4().hex
    site.model.script(mark, action)
    send(site, customer, mark.encode())
    return mark


def assert_left_to_a_person(site, customer):
    conversation = site.settled(customer)
    assert conversation["ticket"]["reason"] == "media"
    assert site.meta.sent_to(customer)


@pytest.mark.parametrize("response", [heard(), (200, {"text": QUESTION})], ids=["scored", "text"])
def test_a_sure_transcript_is_marked_and_answered(site, customer, response):
    mark = send_scripted(site, customer, lambda _: response)
    conversation = site.settled(customer)
    note, answer = conversation["messages"]
    assert (note["text"], note["transcribed"]) == (QUESTION, True)
    assert "Korhogo" in answer["text"]
    assert not conversation["ticket"]
    [request] = site.model.seen(mark)
    assert request.path == "/v1/audio/transcriptions"
    assert all(part in request.body for part in (b"gpt-transcribe", b"logprobs", b'"note.ogg"'))
    assert "Korhogo" not in site.logs()


@pytest.mark.parametrize(
    "response",
    [
        pytest.param(heard(languages=["yo"]), id="another language"),
        pytest.param(heard(languages=["fr", "wo"]), id="mixed languages"),
        pytest.param(heard(languages=[]), id="no sure language"),
        pytest.param(heard(logprob=-1.1), id="unsure"),
        pytest.param(heard("la livraison " * 30), id="repetition"),
        pytest.param(heard("Sous-titres réalisés par la communauté d'Amara.org"), id="credits"),
        pytest.param(heard(""), id="empty"),
        pytest.param((200, {"text": "Nanga def, ñaata lay jar yónnee bi ?"}), id="wolof text"),
        pytest.param((500, {"error": {"message": "down"}}), id="error"),
        pytest.param((200, b"<html>"), id="not json"),
        pytest.param(HANG_UP, id="hang up"),
    ],
)
def test_a_doubtful_or_failed_transcript_goes_to_a_person(site, customer, response):
    mark = send_scripted(site, customer, lambda _: response)
    assert_left_to_a_person(site, customer)
    assert len(site.model.seen(mark)) == 1


@pytest.mark.parametrize(
    ("language", "segment", "sure"),
    [("french", {}, True), ("yoruba", {}, False), ("french", {"no_speech_prob": 0.9}, False)],
)
def test_a_hosted_whisper_is_judged_by_its_segments(site, monkeypatch, language, segment, sure):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{site.model.url}/v1")
    segments = [{"avg_logprob": -0.2, "no_speech_prob": 0.01} | segment]
    verbose = {"text": QUESTION, "language": language, "segments": segments}
    site.model.refuse("verbose_json", 200, verbose)
    assert (
        build_transcriber(Settings(transcriber="openai:whisper-large"))(File(OGG, b"x")).sure
        is sure
    )


def test_a_long_note_is_not_paid_for(site, customer):
    before = len(site.model.seen("/audio/"))
    send(site, customer, silence(121))
    assert_left_to_a_person(site, customer)
    assert len(site.model.seen("/audio/")) == before


def test_held_notes_leave_slots_for_other_customers(site, customer):
    held = [new_customer(), new_customer()]  # half of the site's four slots
    with ExitStack() as gates:
        for speaker in held:
            gate = Gate()
            gates.callback(gate.open)
            send_scripted(site, speaker, lambda _, gate=gate: gate.hold() or heard())
            gate.wait()
        mark = send_scripted(site, one_more := new_customer(), lambda _: heard())
        assert_left_to_a_person(site, one_more)
        assert not site.model.seen(mark)
        assert site.ask(customer, "echo bonjour")["text"] == "echo bonjour"
        assert not any(site.replies(speaker) for speaker in held)
    for speaker in held:
        assert "Korhogo" in site.settled(speaker)["messages"][-1]["text"]


def test_a_wrong_setting_is_named(monkeypatch, tmp_path):
    assert build_transcriber(Settings(transcriber="off")) is None
    with pytest.raises(SettingError, match="TERANGA_TRANSCRIBER must name"):
        build_transcriber(Settings(transcriber=f"whisper:{tmp_path}"))
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    with pytest.raises(SettingError, match="TERANGA_TRANSCRIBER needs a package"):
        build_transcriber(Settings(transcriber="whisper:base"))


@pytest.fixture
def whisper():
    """Small, because base mishears espeak-ng's voice."""
    if not is_ready(model_folder("small")):
        command = [TERANGA, "whisper", "small"]
        setup = subprocess.run(command, capture_output=True, text=True, check=False)
        if "LocalEntryNotFoundError" in setup.stdout:
            pytest.skip("openai/whisper-small cannot be downloaded here")
        assert setup.returncode == 0, setup.stdout + setup.stderr
    return "whisper:small"


def test_a_spoken_french_note_is_transcribed_here_and_answered(own_site, customer, whisper):
    data = spoken(SPOKEN)
    site = own_site(TERANGA_TRANSCRIBER=whisper).start()
    send(site, customer, data)
    until(lambda: site.meta.sent_to(customer), 180)
    conversation = site.settled(customer)
    note, answer = conversation["messages"]
    print(note["text"], answer["text"])
    assert not conversation["ticket"]
    assert note["transcribed"]
    assert "paiement" in note["text"]
    assert "Wave" in answer["text"]


def test_the_local_model_is_not_sure_of_what_it_cannot_know(whisper):
    transcribe = build_transcriber(Settings(transcriber=whisper))
    assert transcribe(File(OGG, b"not a sound")) is None
    # Wolof words in a Swahili voice: espeak-ng has no Wolof either.
    wolof = spoken("Nanga def, dama bëgg xam ñaata lay jar, te kañ lay agsi sama kër", "sw")
    assert not transcribe(File(OGG, wolof)).sure
