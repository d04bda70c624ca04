"""Stands in for a Chat Completions server. It routes by a few words, and quotes a passage."""

import json
import re
import time
import uuid

from tests.rig.server import StandIn

_ROUTES = {"dispute": "cassé|broken", "human": "quelqu'un|humain", "off_topic": "football"}


def completion(content=None, calls=()):
    message = {"role": "assistant", "content": content}
    if calls:
        message["tool_calls"] = [
            {
                "id": f"call_{uuid.uuid4().hex}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for name, arguments in calls
        ]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    body = {"id": "c", "object": "chat.completion", "created": 0, "model": "stand-in"}
    return 200, body | {"choices": [choice], "usage": usage}


def reply(answer, sources=()):
    return completion(json.dumps({"answer": answer, "sources": list(sources)}))


def last_said(request):
    return [m["content"] for m in request.json["messages"] if m["role"] == "user"][-1]


class OpenAI(StandIn):
    """A message that starts with "echo" is answered with itself, so replies can be told apart."""

    def __init__(self, latency=0):
        super().__init__()
        self.latency = latency

    @property
    def settings(self):
        return {"OPENAI_API_KEY": "sk-stand-in", "OPENAI_BASE_URL": f"{self.url}/v1"}

    def respond(self, request):
        if request.path != "/v1/chat/completions":
            return 404, {"error": {"message": "no such route"}}
        time.sleep(self.latency)
        asked, said = request.json, last_said(request)
        shape = asked.get("response_format", {}).get("json_schema", {}).get("name")
        if (name := shape or asked["tools"][-1]["function"]["name"]) == "Routing":
            matching = (route for route, words in _ROUTES.items() if re.search(words, said))
            result = {"route": next(matching, "simple")}
        elif said.startswith("echo"):
            result = {"answer": said, "sources": []}
        else:
            best = json.loads(asked["messages"][1]["content"])["passages"][:1]
            result = {
                "answer": "".join(p["text"] for p in best),
                "sources": [p["id"] for p in best],
            }
        return completion(json.dumps(result)) if shape else completion(calls=[(name, result)])
