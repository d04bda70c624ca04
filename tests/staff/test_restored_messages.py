from teranga.domain.messages import Inbound
from tests.rig.waiting import until

QUESTION = "Où est le magasin ?"


def restored(customer, text, **fields):
    return Inbound("whatsapp", customer, f"old-{customer}", text=text, restored=True, **fields)


def test_a_restored_message_goes_to_a_person_and_a_new_one_is_answered(shop, customer):
    new = Inbound("whatsapp", customer, f"new-{customer}", text="Quels sont vos horaires ?")
    shop.parts.mailboxes.post([restored(customer, QUESTION), new])
    until(lambda: shop.replies(customer))
    assert shop.settled(customer)["ticket"]["reason"] == "undelivered"
    [reply] = shop.meta.texts(customer)
    assert "Treichville" not in reply


def test_a_restored_message_does_not_lift_a_stop(shop, customer):
    shop.write(customer, "STOP")
    shop.settled(customer)
    shop.parts.mailboxes.post([restored(customer, QUESTION)])
    until(lambda: shop.conversation(customer)["ticket"])
    assert shop.sql("SELECT opted_out_at FROM conversations WHERE customer = ?", customer)[0][0]


def test_a_restored_command_is_not_run_again(shop, awa):
    shop.parts.mailboxes.post([restored(awa.number, "pause", signed=True)])
    awa.hears("déjà été traité", "« pause »")
    assert shop.sql("SELECT name FROM switches") == []
