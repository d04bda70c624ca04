"""Stands in for OpenAI's API, and refuses what it refuses. It routes by a few words, and quotes a passage."""

import json
import re
import time
import uuid

from tests.rig.server import StandIn

_ROUTES = {"dispute": "cassé|broken", "human": "quelqu'un|humain", "off_topic": "football"}


SHUTDOWNS = {"gpt-4o-mini": "2027-01-14", "whisper-1": "2027-02-26"}


def refusal(message, status=400):
    return status, {"error": {"message": message, "type": "invalid_request_error"}}


def fault_in(asked):
    """Why OpenAI would refuse this request or, for the roles, vLLM serving Mistral."""
    effort, messages = asked.get("reasoning_effort"), asked["messages"]
    if asked["model"].startswith("gpt-6"):
        if asked.get("tools") and effort != "none":
            return "Function tools with reasoning_effort are not supported"
        if effort == "none" and "astra" in asked["model"]:
            return "Unsupported value: 'none'"
    elif effort:
        return "Unrecognized request argument supplied: reasoning_effort"
    called = [call["id"] for m in messages for call in m.get("tool_calls", [])]
    if called != [m["tool_call_id"] for m in messages if m["role"] == "tool"]:
        return "Each tool call must be followed by its result"
    roles = [m["role"] for m in messages[1:] if m["role"] != "tool" and not m.get("tool_calls")]
    if roles != [("user", "assistant")[n % 2] for n in range(len(roles))]:
        return "User and assistant must take turns, user first"
    return None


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


def reply(answer, sources=(), route="simple"):
    return completion(json.dumps({"route": route, "answer": answer, "sources": list(sources)}))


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
        if model := request.path.partition("/v1/models/")[2]:
            return 200, {"id": model, "object": "model", "shutdown_date": SHUTDOWNS.get(model)}
        if request.path == "/v1/audio/transcriptions":
            return self._transcribe(request.parts)
        if request.path == "/v1/responses":
            return self._by_responses(request)
        if request.path != "/v1/chat/completions":
            return refusal("no such route", 404)
        if fault := fault_in(request.json):
            return refusal(fault)
        return self.complete(request)

    def _transcribe(self, form):
        """The note's bytes are its words."""
        if form["response_format"] != b"json" or {"language", "languages[]"} <= form.keys():
            return refusal("gpt-transcribe takes json, and one of language and languages")
        scores = {"logprobs": [{"logprob": -0.1}]} if form.get("include[]") == b"logprobs" else {}
        return 200, {"text": form["file"].decode(), "languages": [{"code": "fr"}], **scores}

    def _by_responses(self, request):
        asked = request.json
        tools = [{"function": tool} for tool in asked["tools"]]
        request.json = {"messages": asked["input"], "tools": tools}
        [call] = self.complete(request)[1]["choices"][0]["message"]["tool_calls"]
        output = [{"type": "function_call", "id": "fc", "call_id": call["id"], **call["function"]}]
        return 200, {"id": "r", "object": "response", "status": "completed", "output": output}

    def complete(self, request):
        time.sleep(self.latency)
        asked, said = request.json, last_said(request)
        shape = asked.get("response_format", {}).get("json_schema", {}).get("name")
        best = json.loads(asked["messages"][1]["content"])["passages"][:1]
        best = [] if said.startswith("echo") else best
        result = {
            "route": next((r for r, words in _ROUTES.items() if re.search(words, said)), "simple"),
            "answer": said if said.startswith("echo") else "".join(p["text"] for p in best),
            "sources": [p["id"] for p in best],
        }
        return completion(json.dumps(result)) if shape else completion(calls=[("Reply", result)])
