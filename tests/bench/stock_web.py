"""The stock design's web process: check the signature, then enqueue a job a message."""

import hashlib
import hmac
import json
import os

from fastapi import FastAPI, HTTPException, Request
from redis import Redis
from rq import Queue

SECRET = os.environ["TERANGA_WHATSAPP__APP_SECRET"].encode()
app, queue = FastAPI(), Queue(connection=Redis.from_url(os.environ["REDIS_URL"]))


@app.post("/webhooks/whatsapp")
async def webhook(request: Request):
    body = await request.body()
    expected = f"sha256={hmac.new(SECRET, body, hashlib.sha256).hexdigest()}"
    if not hmac.compare_digest(expected, request.headers.get("x-hub-signature-256", "")):
        raise HTTPException(401)
    for message in json.loads(body)["entry"][0]["changes"][0]["value"]["messages"]:
        queue.enqueue("tests.bench.stock_job.handle", message["from"], message["text"]["body"])
