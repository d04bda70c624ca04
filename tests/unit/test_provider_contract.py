"""What every payment provider must do."""

import time

import pytest

from teranga.adapters.base import Webhook
from teranga.adapters.payments.paydunya import PayDunya
from teranga.adapters.payments.provider import Bill
from teranga.adapters.payments.wave import Wave
from teranga.domain.delivery import AccountError, SendError
from tests.rig import payments
from tests.rig.server import HANG_UP

BILL = Bill("C-1-ab", 5000, "Chez Adjoua", "C-1", "https://a.example/done", "https://a.example/n")


@pytest.fixture(params=[(payments.Wave, Wave), (payments.PayDunya, PayDunya)], ids=["wave", "paydunya"])  # fmt: skip
def pair(request):
    server = request.param[0]()
    yield server, request.param[1](**server.options)
    server.close()


def test_a_checkout_is_open_then_paid_or_ended(pair):
    server, provider = pair
    one, other = provider.create(BILL), provider.create(BILL)
    assert (one.url.endswith(one.id), one.lasts_seconds > 1700) == (True, True)
    assert provider.look_up(one.id).status == "open"
    server.pay(one.id)
    server.expire(other.id)
    paid = provider.look_up(one.id)
    assert (paid.status, paid.reference, paid.amount, paid.currency) == ("paid", "C-1-ab", 5000, "XOF")  # fmt: skip
    assert provider.look_up(other.id).status == "ended"


def test_a_notice_needs_the_secret_and_names_its_checkout(pair):
    server, provider = pair
    assert provider.verify(notice := server.notice("abc"))
    assert provider.checkout_in(notice) == "abc"
    for forged in (server.notice("abc", secret="other"), Webhook(b""), Webhook(b"\xff", {"wave-signature": "t=²,v1=é"})):  # fmt: skip
        assert not provider.verify(forged)


@pytest.mark.parametrize("answer", [(500, {}), (200, b"<html>"), (200, {"response_code": "00"}), (HANG_UP,)])  # fmt: skip
def test_a_failure_is_a_send_error(pair, answer):
    server, provider = pair
    server.refuse("", *answer, times=2)
    for call in (lambda: provider.create(BILL), lambda: provider.look_up("a")):
        with pytest.raises(SendError):
            call()


def test_keys_are_checked_with_no_checkout(pair):
    server, provider = pair
    provider.check_keys()
    wrong = {name: value if "url" in name else "x" for name, value in server.options.items()}
    with pytest.raises(AccountError):
        type(provider)(**wrong).check_keys()
    assert not server.checkouts


def test_waves_signature_has_a_time_and_may_be_one_of_several(monkeypatch):
    wave = Wave(api_key="a", webhook_secret=payments.SECRET, api_url="http://127.0.0.1")
    known = "7c9002224d31188a9f8a91e96530821ad8f9340253318cd6ddffbda5238a00da"
    notice = Webhook(b"", {"wave-signature": f"t=1800000000,v1=00,v1={known}"})
    for now, is_good in ((1_800_000_200, True), (1_800_000_400, False)):
        monkeypatch.setattr(time, "time", lambda now=now: now)
        assert wave.verify(notice) is is_good
    assert wave.checkout_in(Webhook(b'{"type": "test.test_event", "data": {}}')) is None
