"""`teranga doctor` names each fault, with its remedy and no secret."""

import json
from contextlib import closing

import pytest

from teranga.app.processes.embedded_redis import server_command
from teranga.store.database import SqliteDatabase
from teranga.store.migrations import migrate
from tests.rig import africastalking, meta, telegram, twilio
from tests.rig.site import free_port
from tests.rig.waiting import until


def examine(site, **settings):
    """What is not well, by check."""
    ran = site.run("doctor", "--json", **settings)
    assert not ran.stderr
    assert "hunter2" not in ran.stdout
    found = [each for each in json.loads(ran.stdout)["findings"] if each["level"] != "ok"]
    assert all(each["remedy"] for each in found)
    assert ran.returncode == any(each["level"] == "fault" for each in found)
    return "\n".join("{level} {check}: {says}. {remedy}".format(**each) for each in found)


@pytest.fixture
def providers():
    kinds = twilio.Twilio, telegram.Telegram, africastalking.AfricasTalking
    stand_ins = [kind() for kind in kinds]
    settings = {name: value for each in stand_ins for name, value in each.settings.items()}
    yield {name: value for name, value in settings.items() if name != "TERANGA_PUBLIC_URL"}
    for each in stand_ins:
        each.close()


def test_a_running_shop_has_mere_warnings(site, providers):
    found = examine(site, **providers, TERANGA_PUBLIC_URL=site.url)
    assert "fault" not in found
    assert "credentials" not in found
    assert "loopback" in found
    assert "telegram has no webhook" in found


def test_wrong_credentials_and_names_are_all_found_in_one_run(site, providers):
    wrong = {
        "TERANGA_WHATSAPP__ACCESS_TOKEN": "hunter2",
        "TERANGA_TWILIO__AUTH_TOKEN": "hunter2",
        "TERANGA_TELEGRAM__BOT_TOKEN": "1:hunter2",
        "TERANGA_AFRICASTALKING__API_KEY": "hunter2",
        "TERANGA_BURST_SECOND": "hunter2",
        "TERANGA_REDIS_URL": "hunter2",
        "OPENAI_BASE_URL": f"{site.model.url}/v2",
    }
    found = examine(site, **providers | wrong)
    for channel in ("whatsapp", "twilio", "telegram", "africastalking"):
        assert f"fault channels: {channel} refuses" in found
    assert "Did you mean TERANGA_BURST_SECONDS?" in found
    assert "Did you mean REDIS_URL?" in found
    assert "(HTTP 404)" in found


def test_every_wrong_value_is_named(own_site):
    found = examine(own_site(), PORT="hunter2", TERANGA_SLOTS="0")
    assert "PORT is wrong" in found
    assert "TERANGA_SLOTS is wrong" in found


def test_services_that_are_down_and_a_broken_file_are_faults(own_site):
    site, nowhere = own_site(), f"user:hunter2@127.0.0.1:{free_port()}"
    (site.shop / "shop.toml").write_text("name = ")
    site.meta.refuse(meta.NUMBER_ID, 400, meta.error(100, error_subcode=33))
    found = examine(site, REDIS_URL=f"redis://{nowhere}", DATABASE_URL=f"postgres://{nowhere}/shop")
    for check in ("redis", "database", "workers", "shop: shop.toml", "channels: whatsapp"):
        assert f"fault {check}" in found


def test_it_warns_of_a_forgetful_redis_and_leaves_an_older_database_alone(own_site):
    site = own_site(DATABASE_URL="")
    site.spawn(
        *server_command(site.data), "--appendonly", "no", "--maxmemory-policy", "allkeys-lru"
    )
    until(site.redis_answers)
    with closing(SqliteDatabase(site.data / "teranga.db")) as database:
        migrate(database, to="0001")
    found = examine(site, DYNO="web.1")
    for part in (
        "appendonly yes",
        "noeviction",
        "at version 0001",
        "no worker is alive",
        "PostgreSQL",
    ):
        assert part in found
    assert site.sql("SELECT version_num FROM alembic_version") == [("0001",)]


def test_an_older_program_refuses_a_newer_database(own_site):
    site = own_site()
    site.run("migrate").check_returncode()
    site.sql("UPDATE alembic_version SET version_num = '9999'")
    for command in ("migrate", "up", "doctor"):
        refused = site.run(command)
        assert refused.returncode == 1
        assert "newer Teranga" in refused.stderr + refused.stdout
    assert site.sql("SELECT version_num FROM alembic_version") == [("9999",)]


def test_a_model_that_is_slow_unnamed_or_about_to_shut_down_is_said_so(site):
    ending = examine(
        site, TERANGA_MODEL="openai:gpt-4o-mini", TERANGA_TRANSCRIBER="openai:whisper-1"
    )
    assert "gpt-4o-mini shuts down on 2027-01-14" in ending
    assert "whisper-1 shuts down on 2027-02-26" in ending
    assert "OPENAI_BASE_URL is set with neither" in examine(site, OPENAI_API_KEY="")
    with site.model.holding("samedi"):
        slow = examine(site, TERANGA_MODEL_TIMEOUT="1")
    assert "(too slow), so the local one answers. Raise TERANGA_MODEL_TIMEOUT" in slow


def test_each_missed_step_of_the_whatsapp_guide_is_named(own_site):
    site = own_site(TERANGA_WHATSAPP__APP_SECRET="hunter2", TERANGA_WHATSAPP__TEMPLATE="reprise")
    graph = site.meta.graph
    unpaid = {"can_send_message": "BLOCKED", "errors": [{"error_description": "No payment method"}]}
    graph[meta.NUMBER_ID]["health_status"]["entities"][0] |= unpaid
    graph[meta.NUMBER_ID]["status"] = "PENDING"
    graph["debug_token"]["data"]["expires_at"] = 1_800_000_000
    graph["7/subscribed_apps"]["data"][0]["whatsapp_business_api_data"]["id"] = "9"
    graph["7/message_templates"]["data"] = [
        {"name": "reprise", "language": "fr", "status": "APPROVED", "category": "MARKETING"}
    ]
    found = examine(site)
    for part in (
        "APP_SECRET",
        "2027-01-15",
        "/42/register",
        "No payment",
        "/7/subscribed_apps",
        "marketing",
    ):
        assert part in found
