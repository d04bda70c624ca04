"""What the provider says of a send, at once or later."""

from tests.rig import meta
from tests.rig.server import HANG_UP
from tests.rig.site import in_letters, new_customer
from tests.rig.waiting import until


def settle_receipts(site):
    until(lambda: not site.redis.exists("teranga:mail:chore:receipts"))


def test_a_429_is_retried_and_nothing_passes_it(site, customer):
    site.meta.refuse(customer, 429, meta.error(130429), times=2)
    site.write(customer, "echo un")
    until(lambda: site.meta.seen(customer))
    site.ask(customer, "echo deux")
    assert site.meta.texts(customer) == ["echo un", "echo deux"]
    assert len(site.meta.seen(customer)) == 4


def test_a_refusal_for_good_fails_the_reply_and_opens_a_silent_ticket(site, customer):
    site.meta.refuse(customer, 400, meta.error(131026))
    reply = site.ask(customer, "echo")
    assert (reply["status"], reply["error"]) == ("failed", "131026")
    assert site.conversation(customer)["ticket"]["reason"] == "undelivered"
    assert len(site.meta.seen(customer)) == 1
    # The customer was promised nothing yet, so a complaint is still acknowledged.
    assert site.ask(customer, "Et le mortier est cassé")["outcome"] == "escalated"
    assert site.conversation(customer)["ticket"]["reason"] == "dispute"


def test_a_lost_response_is_unknown_until_a_status_settles_it(site, customer):
    site.meta.refuse(customer, HANG_UP)
    assert site.ask(customer, "echo")["status"] == "unknown"
    [request] = site.meta.seen(customer)
    reference = request.json["biz_opaque_callback_data"]
    site.report(f"wamid.{customer}", "delivered", biz_opaque_callback_data=reference)
    until(lambda: site.statuses(customer) == ["delivered"])


def test_statuses_that_are_late_or_repeated_never_move_backwards(site, customer):
    site.ask(customer, "echo")
    for status in ("read", "delivered", "read", "sent", "failed"):
        site.report(site.meta.sent_to(customer)[0]["id"], status)
    settle_receipts(site)
    assert site.statuses(customer) == ["read"]
    assert site.conversation(customer)["ticket"] is None


def test_a_status_that_beats_the_sends_own_response_is_kept(site, customer):
    def report_first(request):
        request.json["id"] = f"wamid.{customer}"
        site.report(request.json["id"], "failed", errors=[{"code": 131026}])
        settle_receipts(site)

    site.meta.script(customer, report_first)
    assert site.ask(customer, "echo")["status"] == "failed"
    assert site.conversation(customer)["ticket"]["reason"] == "undelivered"


def test_a_claim_cancels_a_bot_reply_that_was_refused_meanwhile(site, customer):
    ticket = site.ticket_for(customer)

    def claim_then_refuse(_):
        site.act(ticket, "claim")
        return 429, meta.error(130429)

    site.meta.script(customer, claim_then_refuse)
    assert site.ask(customer, "echo trop tard")["status"] == "cancelled"

    site.act(ticket, "reply", text="Un instant")
    site.act(ticket, "release")
    site.ask(customer, f"echo {in_letters(customer)}")
    remembered = site.model.seen(f"echo {in_letters(customer)}")[-1].json["messages"]
    said = [message["content"] for message in remembered if message["role"] == "assistant"]
    assert said[-1] == "Un instant"
    assert "echo trop tard" not in said


def test_a_claim_spares_the_handover_sentence_and_a_reply_does_not(site, customer):
    site.meta.refuse(customer, 429, meta.error(130429), {"retry-after": "600"})
    site.write(customer, "Le mortier est cassé")
    until(lambda: site.handled(customer) and site.replies(customer)[0]["error"])
    ticket = site.conversation(customer)["ticket"]["id"]
    site.act(ticket, "claim")
    assert site.statuses(customer) == ["queued"]
    site.act(ticket, "reply", text="Pardon !")
    site.settled(customer)
    assert site.statuses(customer) == ["cancelled", "sent"]


def test_a_long_reply_leaves_in_order_with_no_part_twice(site, customer):
    ticket = site.ticket_for(customer)
    parts = [f"{word} " * 700 + "fin." for word in ("aaaa", "bbbb")]
    site.meta.refuse("bbbb", 429, meta.error(130429))
    site.act(ticket, "reply", text="\n\n".join(parts))
    site.settled(customer)
    assert site.meta.texts(customer)[1:] == parts


def test_an_account_fault_that_comes_by_status_holds_the_reply(site, customer):
    site.ask(customer, "echo")
    [first] = site.meta.sent_to(customer)
    site.report(first["id"], "failed", errors=[{"code": 131042}])
    until(lambda: site.statuses(customer) == ["queued"])
    assert site.sql("SELECT name, value FROM switches") == [("account:whatsapp", "131042")]

    site.ask(new_customer(), "echo")
    assert site.sql("SELECT * FROM switches") == []
    site.sql("UPDATE messages SET due_at = 1 WHERE error = '131042'")
    site.settled(customer)
    site.report(first["id"], "failed", errors=[{"code": 131042}])
    settle_receipts(site)
    assert (site.statuses(customer), site.meta.texts(customer)) == (["sent"], ["echo", "echo"])
    assert (site.conversation(customer)["ticket"], site.sql("SELECT * FROM switches")) == (None, [])


def test_a_passing_fault_that_comes_by_status_is_retried(site, customer):
    site.ask(customer, "echo")
    site.report(site.meta.sent_to(customer)[0]["id"], "failed", errors=[{"code": 131016}])
    until(lambda: len(site.meta.texts(customer)) == 2)
    assert site.settled(customer)["ticket"] is None
