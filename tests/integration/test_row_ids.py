import pytest

from teranga.store import approvals, inbox, lessons, tickets, transcript

GETTERS = [approvals.get, inbox.conversation, lessons.get, tickets.get, transcript.find]


@pytest.mark.parametrize("get", GETTERS)
def test_an_id_that_no_row_can_have_finds_nothing_and_text_is_refused(database, get):
    with database.read() as connection:
        assert [get(connection, number) for number in (-1, 0, 2**63 - 1, 2**63)] == [None] * 4
        with pytest.raises(TypeError):
            get(connection, "12")
