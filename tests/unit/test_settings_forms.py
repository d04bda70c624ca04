"""What typing in the settings pages does to `shop.toml`."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
import tomlkit

from teranga.console.settings import fields
from teranga.domain.hours import OpeningHours
from teranga.domain.limits import FieldError
from teranga.domain.profile import Profile


def saved(toml, section, **typed):
    fields.apply(document := tomlkit.parse(toml), section, typed)
    return Profile.model_validate(tomlkit.parse(document.as_string()).unwrap())


def closing_hours(hours):
    days = ([end.seconds // 3600 for _, end in hours.spans.get(day, [])] for day in range(7))
    return " ".join("+".join(map(str, ends)) or "-" for ends in days)


@pytest.mark.parametrize(
    ("typed", "week"),
    [
        ("lun-sam 9h-18h; mer fermé", "18 18 - 18 18 18 -"),
        ("du lundi au samedi sauf mercredi 9h-18h", "18 18 - 18 18 18 -"),
        ("lun à ven 9h-13h; 15h-19h", "13+19 13+19 13+19 13+19 13+19 - -"),
        ("sam 9h-13h; sam 15h-19h", "- - - - - 13+19 -"),
        ("lun, mer et ven 9h-13h", "13 - 13 - 13 - -"),
        ("lun-sam 9h-18h; sam 9h-13h", "18 18 18 18 18 13 -"),
    ],
)
def test_hours_are_saved_as_typed_and_shown_whole(typed, week):
    hours = saved('[hours]\nsam = "9h-13h"\n', "shop", hours=typed).hours
    assert closing_hours(hours) == closing_hours(OpeningHours.typed(hours.line)) == week


def test_no_row_overwrites_another():
    toml = '[canned]\nA = "one"\nB = "two"\n'
    renamed = {"was.key.1": "A", "key.1": "B", "text.1": "one", "was.key.2": "B", "key.2": "C", "text.2": "two"}  # fmt: skip
    assert saved(toml, "canned", **renamed).canned == {"B": "one", "C": "two"}
    with pytest.raises(FieldError):
        saved(toml, "canned", **{"key.3": "A", "text.3": "three"})


@pytest.mark.parametrize("toml", ["", "wording = {fr = {}}\n"])
def test_a_table_is_added_in_either_style(toml):
    profile = saved(toml, "wording.en", **{"key.1": "greeting", "text.1": "Hi"})
    assert profile.wording["en"] == {"greeting": "Hi"}


def test_a_country_brings_its_main_time_zone():
    assert str(saved("", "shop", country="CD").timezone) == "Africa/Kinshasa"


@pytest.mark.parametrize(
    ("start", "hours", "end"),
    [("Fri 12:00", 0.5, "Fri 12:30"), ("Fri 12:00", 2, "Fri 16:00"), ("Fri 18:00", 2, "Mon 10:00")],
)
def test_a_delay_counts_only_opening_hours(start, hours, end):
    zone, week = ZoneInfo("Africa/Dakar"), OpeningHours.typed("lun-ven 9h-13h, 15h-19h")
    began = datetime.fromisoformat(f"2027-01-01 {start[4:]}").replace(tzinfo=zone).timestamp()
    assert f"{datetime.fromtimestamp(week.after(began, hours, zone), zone):%a %H:%M}" == end
