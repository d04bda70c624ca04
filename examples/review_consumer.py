"""Works the review queue from a terminal, through the API alone.

    TERANGA_URL=http://127.0.0.1:8000 TERANGA_API_TOKEN=… python review_consumer.py awa

It claims the most urgent ticket, shows it, sends the line that you type, and closes it.
"""

import os
import sys
from urllib.parse import quote

import httpx

by = {"agent": sys.argv[1]}
api = httpx.Client(
    base_url=os.environ["TERANGA_URL"] + "/v1",
    headers={"Authorization": f"Bearer {os.environ['TERANGA_API_TOKEN']}"},
    timeout=30,
)


def work(ticket: dict) -> None:
    path = f"/tickets/{ticket['id']}"
    conversation = f"/conversations/{ticket['channel']}/{quote(ticket['customer'], safe='')}"
    while True:
        messages = api.get(conversation).raise_for_status().json()["messages"]
        for message in messages[-6:]:
            print(f"#{ticket['id']} {message['author']}: {message['text'] or message['kind']!r}")
        try:
            text = input("> ")
        except (EOFError, KeyboardInterrupt):
            api.post(f"{path}/release", json=by)  # else the bot stays silent, and nobody comes
            sys.exit()
        if text.strip():
            api.post(f"{path}/reply", json={**by, "text": text}).raise_for_status()
        closed = api.post(f"{path}/close", json={**by, "seen": messages[-1]["id"]})
        # Refused, it is because the customer wrote meanwhile, or a colleague took over.
        if closed.is_success or not api.post(f"{path}/claim", json=by).is_success:
            return


while (response := api.post("/tickets/next?wait=1", json=by).raise_for_status()).content:
    work(response.json())
print("No ticket is waiting.")
