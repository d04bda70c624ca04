"""HTTP calls to a provider, with failures sorted by whether the request can have arrived."""

import mimetypes
from typing import Any

import httpx

from teranga.domain.delivery import InDoubtError, RefusedError, RetryLaterError, SendError
from teranga.domain.media import File


def client(base_url: str, **options: Any) -> httpx.Client:
    return httpx.Client(base_url=base_url, timeout=httpx.Timeout(10, connect=3), **options)


def post(http: httpx.Client, path: str, **request: Any) -> tuple[httpx.Response, dict[str, Any]]:
    return _call(http, "POST", path, **request)


def get(http: httpx.Client, path: str, **request: Any) -> tuple[httpx.Response, dict[str, Any]]:
    return _call(http, "GET", path, **request)


def _call(
    http: httpx.Client, method: str, path: str, **request: Any
) -> tuple[httpx.Response, dict[str, Any]]:
    """Return the response and its JSON object, which is empty if the body is anything else."""
    try:
        response = http.request(method, path, **request)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout):
        raise RetryLaterError("unreachable") from None
    except httpx.HTTPError:
        raise InDoubtError("no response") from None
    try:
        body = response.json()
    except ValueError:
        body = None
    return response, body if isinstance(body, dict) else {}


def upload(file: File) -> tuple[str, bytes, str]:
    """A file as one part of a form."""
    return f"file{mimetypes.guess_extension(file.bare_type) or ''}", file.data, file.bare_type


def error_by_status(response: httpx.Response, code: object = None) -> SendError:
    """Sort a failure whose code, if it has one, the provider does not document."""
    name = str(code) if isinstance(code, int) else f"HTTP {response.status_code}"
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        return RetryLaterError(name, retry_after(response))
    return RefusedError(name) if response.is_client_error else InDoubtError(name)


def retry_after(response: httpx.Response) -> float:
    seconds = response.headers.get("retry-after", "")
    return float(seconds) if seconds.isdecimal() else 0
