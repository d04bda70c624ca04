import pytest

from tests.rig.phone import Phone, PhoneSite


@pytest.fixture(scope="session")
def _shop(tmp_path_factory):
    with PhoneSite(tmp_path_factory.mktemp("staff")) as site:
        yield site.start()


@pytest.fixture
def shop(_shop):
    """A running site on the local model, with no staff, no lesson and nothing waiting."""
    yield _shop
    _shop.meta.heal()
    _shop.wave.heal()
    _shop.reset()


@pytest.fixture
def awa(shop):
    return Phone(shop, "Awa").at_work()


@pytest.fixture
def moussa(shop):
    return Phone(shop, "Moussa").at_work()
