"""Mirrors conversations to a helpdesk of an invented make, and brings its replies back.

    HELPDESK_URL=… HELPDESK_KEY=… TERANGA_URL=… uvicorn helpdesk:app --port 9000

It shares Teranga's TERANGA_API_TOKEN and TERANGA_WEBHOOK_SECRET. Give Teranga
TERANGA_WEBHOOK_URL=http://127.0.0.1:9000/teranga and TERANGA_WEBHOOK_EVENTS=ticket,message.
"""

import os
from hmac import compare_digest

import httpx
from fastapi import FastAPI, HTTPException, Request, Response
from standardwebhooks import Webhook, WebhookVerificationError

app = FastAPI()
KEY = os.environ["HELPDESK_KEY"]
helpdesk = httpx.AsyncClient(base_url=os.environ["HELPDESK_URL"], headers={"x-key": KEY})
teranga = httpx.AsyncClient(
    base_url=os.environ["TERANGA_URL"] + "/v1",
    headers={"Authorization": f"Bearer {os.environ['TERANGA_API_TOKEN']}"},
)


@app.post("/teranga")
async def from_teranga(request: Request) -> None:
    """On any error Teranga sends the event again, under the same id."""
    signer = Webhook(os.environ["TERANGA_WEBHOOK_SECRET"])
    try:
        event = signer.verify(await request.body(), dict(request.headers))
    except WebhookVerificationError:
        raise HTTPException(403) from None
    data = event["data"]
    entry = {"thread": f"{data['channel']}:{data['customer']}", "type": event["type"], **data}
    once = {"Idempotency-Key": request.headers["webhook-id"]}
    (await helpdesk.post("/entries", json=entry, headers=once)).raise_for_status()


@app.post("/helpdesk")
async def from_helpdesk(request: Request) -> Response:
    """Takes {"ticket", "id", "agent", "text", "private"}. A 409 says that a colleague has it."""
    if not compare_digest(request.headers.get("x-key", "").encode(), KEY.encode()):
        raise HTTPException(403)
    sent = await request.json()
    path = f"/tickets/{int(sent['ticket'])}/{'notes' if sent.get('private') else 'reply'}"
    done = await teranga.post(path, json={name: sent[name] for name in ("agent", "text", "id")})
    return Response(done.content, done.status_code, media_type="application/json")
