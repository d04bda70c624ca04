import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teranga.adapters.sms import billed_parts, capped, sms_texts, to_gsm

PROMISE = "Un conseiller vous répond sous 6 h."


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("C\u2019est 4\u202f200\u00a0F…", "C'est 4 200 F..."),
        ("«\u00a0Reçu\u00a0» — À bientôt, sœur", '"Recu" - A bientot, soeur'),
        ("Merci 🙏🏾 Awa ❤️\n1️⃣ Prix", "Merci Awa\n1 Prix"),
        ("de\u0301jà 5 €", "déjà 5 €"),
        ("1½ kg", "1 1/2 kg"),
        ("ŋ 500 ₦ سلام", "ŋ 500 ₦ سلام"),
    ],
)
def test_look_alikes_become_gsm_and_meaning_stays(text, plain):
    assert to_gsm(text) == plain


@pytest.mark.parametrize(
    ("character", "count", "parts"),
    [("é", 160, 1), ("é", 161, 2), ("é", 307, 3), ("€", 153, 3), ("ç", 70, 1), ("🙏", 36, 2)],
)
def test_parts_are_counted_as_billed(character, count, parts):
    assert billed_parts(character * count) == parts


def test_a_long_reply_is_cut_at_a_sentence_and_keeps_its_last_paragraph():
    text = "Le sac vaut 4 200 F CFA. " * 20 + f"\n\n{PROMISE}"
    assert sms_texts(text, 1600, 1) == ["Le sac vaut 4 200 F CFA. " * 4 + f"(...)\n\n{PROMISE}"]


def test_a_reply_of_emoji_alone_still_leaves():
    assert sms_texts("👍", 1600, 1) == ["👍"]


@given(st.integers(1, 60), st.sampled_from(["12 500 F CFA", "FCFA 12 500"]))
def test_no_price_is_cut_in_two(shift, price):
    text = capped("a" * shift + f" ou {price}" * 30, 1)
    assert re.fullmatch(rf"a+( ou {price})+( ou)? \(\.\.\.\)", text)


@given(st.lists(st.sampled_from(["mot ", "12 ", ". ", "\n\n", "€", "ŋ", "x" * 90]), min_size=30))
def test_the_cap_always_holds(pieces):
    assert billed_parts(capped("".join(pieces), 2)) <= 2
