"""A shop's own tool for the hosted model.

Put it in the shop folder, beside a `points.csv` with the columns `phone,points`, and set
TERANGA_TOOLS=loyalty_tool:points.
"""

import csv
from pathlib import Path

from graphs import Context
from langchain_core.tools import tool
from langgraph.prebuilt import ToolRuntime
from teranga.domain.phones import canonical_phone


@tool
def points(runtime: ToolRuntime[Context]) -> str:
    """This customer's loyalty points."""
    # The phone comes from the channel. Were it an argument, anyone could ask for anyone's points.
    phone = runtime.context.phone
    with Path(__file__).with_name("points.csv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            if phone and canonical_phone(row["phone"]) == phone:
                return f"{row['points']} points"
    return "This customer has no loyalty card."
