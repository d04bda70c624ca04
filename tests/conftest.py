import pytest
from hypothesis import HealthCheck, settings

from teranga.knowledge.library import Library
from tests.rig.postgres import Postgres
from tests.rig.site import ROOT, SHOP, Site, new_customer

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, max_examples=60,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
settings.load_profile("quick")
Site.forks = True


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="run the sites on PostgreSQL")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session", autouse=True)
def _database_of_the_sites(request):
    if request.config.getoption("--postgres"):
        Site.postgres = request.getfixturevalue("postgres")


@pytest.fixture(scope="session")
def shared():
    """Outside payloads and data sets, which are read in place."""
    folder = ROOT.parent / "shared"
    if not (folder / "payloads").is_dir():
        pytest.skip("the outside payloads and data sets are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def library():
    return Library(SHOP)


@pytest.fixture
def customer():
    return new_customer()


@pytest.fixture
def own_site(tmp_path):
    """Makes a site that the test may break. It is not started."""
    sites = []

    def make(**options):
        sites.append(Site(tmp_path / str(len(sites)), **options))
        return sites[-1]

    yield make
    for site in sites:
        site.__exit__()


@pytest.fixture(scope="session")
def local_site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("local")) as site:
        yield site.start()


@pytest.fixture(scope="session")
def _hosted_site(tmp_path_factory):
    limits = {"TERANGA_CUSTOMER_MESSAGES_PER_MINUTE": "0"}
    with Site(tmp_path_factory.mktemp("hosted"), hosted=True, **limits) as site:
        yield site.start()


@pytest.fixture
def site(_hosted_site):
    """A running site that tests share, on the stand-in hosted model."""
    yield _hosted_site
    _hosted_site.meta.heal()
    _hosted_site.model.heal()
