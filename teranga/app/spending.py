"""Wires the settings to the cap on the hosted model's cost."""

from datetime import datetime

from config.settings import Settings
from teranga.app.parts import Parts
from teranga.domain.budget import Budget
from teranga.store import usage


def budget_of(settings: Settings) -> Budget:
    return Budget(settings.input_price, settings.output_price, settings.daily_model_budget)


def may_spend(parts: Parts) -> bool:
    """Read from SQL before each call, so that every worker stops at the same total."""
    if parts.settings.daily_model_budget is None:
        return True
    now = datetime.fromtimestamp(parts.database.now(), parts.profile_file.current().timezone)
    with parts.database.read() as connection:
        used = usage.since(connection, now.date()).get(now.date(), {})
    return not budget_of(parts.settings).is_spent(used)
