import pytest

from tests.releases import RELEASES
from tests.releases.public import facts


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_all_that_a_release_made_public_still_holds(release):
    promised = (release / "public.txt").read_text().splitlines()
    assert promised
    assert sorted(set(promised) - facts()) == []
