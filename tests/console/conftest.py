import pytest

from tests.rig import browser
from tests.rig.browser import Desk, new_agent


@pytest.fixture
def new_desk(site):
    """Makes an agent who is logged in."""
    desks = []

    def make():
        desks.append(Desk(site, new_agent(site)))
        assert desks[-1].log_in().status_code == 303
        return desks[-1]

    yield make
    for desk in desks:
        desk.close()
    for key in site.redis.scan_iter("teranga:guesses:*"):
        site.redis.delete(key)


@pytest.fixture
def desk(new_desk):
    return new_desk()


# Not for the session: Playwright keeps an event loop running, which other tests would meet.
@pytest.fixture(scope="module")
def chromium():
    if not browser.CHROMIUM:
        pytest.skip(browser.NO_CHROMIUM)
    with browser.chromium() as running:
        yield running


@pytest.fixture
def new_page(site, chromium):
    """Makes a browser in which a new agent is logged in. Its `agent` is her name."""
    contexts, faults = [], []

    def make(viewport=browser.PHONE, **options):
        contexts.append(chromium.new_context(base_url=site.url, viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.agent = new_agent(site)
        return browser.log_in(page, page.agent)

    yield make
    for context in contexts:
        context.close()
    assert not faults
