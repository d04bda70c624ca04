"""`ChatOpenAI` with a shorter way to the wire.

LangChain still builds the request and reads the response. Only the `openai` package's own layers
are passed over: they took a sixth of a turn's CPU, and their pool scans every open connection.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import urllib3
from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI


@dataclass
class StatusError(Exception):
    """Shaped like the `openai` package's errors, which is how `Fallback` reads them."""

    status_code: int
    code: str | None
    response: urllib3.BaseHTTPResponse


class LeanChatOpenAI(ChatOpenAI):
    @cached_property
    def pool(self) -> urllib3.PoolManager:
        client = self.root_client
        headers = {**client.default_headers, "Authorization": f"Bearer {client.api_key}"}
        given = {name: value for name, value in headers.items() if isinstance(value, str)}
        return urllib3.PoolManager(
            maxsize=512, headers=given, timeout=client.timeout, retries=False
        )

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,  # noqa: ARG002
        **kwargs: Any,
    ) -> ChatResult:
        payload = self._get_request_payload(messages, stop=stop, **kwargs)
        payload |= payload.pop("extra_body", None) or {}
        url = f"{self.root_client.base_url}chat/completions"
        response = self.pool.request("POST", url, body=json.dumps(payload).encode())
        if response.status != 200:
            unpaid = b"insufficient_quota" in response.data
            raise StatusError(response.status, "insufficient_quota" if unpaid else None, response)
        return self._create_chat_result(response.json())
