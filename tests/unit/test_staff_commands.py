import re
import tomllib
from pathlib import Path

import pytest

from teranga import staff
from teranga.domain.hours import OpeningHours
from teranga.domain.limits import BadInputError
from teranga.staff.commands import Command, read


@pytest.mark.parametrize(
    ("typed", "command"),
    [
        ("#12 Bonjour !", Command("reply", "#", 12, "Bonjour !")),
        (" # 12 : 500 F\nmerci", Command("reply", "#", 12, "500 F\nmerci")),
        ("#12 500 F", Command("reply", "#", 12, "500 F")),
        ("#12 Pause déjeuner à 13 h", Command("reply", "#", 12, "Pause déjeuner à 13 h")),
        ("#12", Command("show", "#", 12)),
        ("#12 Clore.", Command("close", "#", 12)),
        ("CLÔTURER 12", Command("close", "", 12)),
        ("/liste", Command("list")),
        ("Liberer #7", Command("release", "#", 7)),
        ("approuver a3", Command("approve", "a", 3)),
        ("corriger F3 C'est 900 F.", Command("correct", "f", 3, "C'est 900 F.")),
        ("horaires lun-ven 8h-18h", Command("hours", text="lun-ven 8h-18h")),
    ],
)
def test_a_command_is_read_as_people_type_it(typed, command):
    assert read(typed) == command


@pytest.mark.parametrize(
    "typed", ["12 500 F", "#12,5 litres", "Pause déjeuner à 13 h", "Fermer 12 jours", "A3 ou A4 ?"]
)
def test_what_only_looks_like_a_command_names_no_ticket(typed):
    assert read(typed) == Command("reply", text=typed)


@pytest.mark.parametrize("typed", ["le matin", "8h", "lun-ven", "25h-26h"])
def test_hours_that_cannot_be_understood_are_refused(typed):
    with pytest.raises(BadInputError):
        OpeningHours.typed(typed)


def test_both_languages_have_the_same_sentences_with_the_same_blanks():
    def blanks(language):
        file = Path(staff.__file__).parent / "locales" / f"{language}.toml"
        sentences = tomllib.loads(file.read_text())
        return {key: set(re.findall(r"\{(\w+)", text)) for key, text in sentences.items()}

    assert blanks("fr") == blanks("en")
