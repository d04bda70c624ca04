"""A channel adapter outside Teranga: it queues each submission of a site's contact form.

    REDIS_URL=… python enqueue.py < submissions.jsonl

`teranga status` gives the address of the embedded Redis. Each line is like
{"id": "form-17", "phone": "221770000001", "message": "Vous livrez à Kaolack ?"}.
"""

import json
import os
import sys

from producers import Producer

producer = Producer.from_url(os.environ["REDIS_URL"])
for line in filter(str.strip, sys.stdin):
    form = json.loads(line)
    # Anyone can type any number in a form. The prefix keeps it from unlocking that phone's orders.
    customer = f"form:{form['phone']}"
    # With the form's own id, running this twice answers nobody twice.
    print(producer.enqueue(channel="api", customer=customer, text=form["message"], id=form["id"]))
