from datetime import UTC, datetime

import pytest

from teranga.domain.wording import locale
from teranga.knowledge.profile_file import parse_profile
from teranga.knowledge.reading import UnreadableError

PROFILE = parse_profile(
    b'timezone = "Africa/Porto-Novo"\nreply_within_hours = 2\n'
    b'[hours]\nLundi-vendredi = "9h-13h, 15h a 19h30"\nsat = "20:00-2:00"\n'
)


def december(day, hour):
    """In UTC, an hour behind the shop. The 25th is a Friday."""
    return datetime(2026, 12, day, hour, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("written", "due"),
    [
        ((25, 9), (25, 11)),
        ((25, 13), (25, 16)),
        ((25, 20), (26, 21)),
        ((27, 0), (27, 2)),
        ((27, 9), (28, 10)),
    ],
)
def test_the_promised_delay_runs_from_the_opening(written, due):
    assert PROFILE.deadline(december(*written)) == december(*due)


def test_outside_opening_hours_the_customer_is_told_when():
    assert PROFILE.handover("handover_human", "fr", december(27, 9)).endswith("lundi 09:00.")
    assert PROFILE.handover("handover_human", "fr", december(25, 9)).endswith("sous 2 h.")


@pytest.mark.parametrize(
    "text",
    [
        '[hours]\nlundi = "le matin"',
        '[hours]\nnoel = "9h-12h"',
        '[wording.fr]\nthanks = "{shop.__class__}"',
    ],
)
def test_a_mistake_in_the_profile_is_named(text):
    with pytest.raises(UnreadableError, match=r"hours|wording"):
        parse_profile(text.encode())


def test_both_locales_have_the_same_sentences():
    assert locale("fr").keys() == locale("en").keys()
