"""HTTP calls to a provider, with failures sorted by whether the request can have arrived."""

import mimetypes
import time
from collections.abc import Iterator
from typing import Any

import httpx

from teranga.domain.delivery import InDoubtError, RefusedError, RetryLaterError, SendError
from teranga.domain.media import File
from teranga.domain.time_limit import within

REPLY_SECONDS = 20.0
# A call that carries a file may leave by a slow line.
_UPLOAD_SECONDS = 60.0


class Client(httpx.Client):
    """Bounds a whole call. httpx's own limits each cover one read, which a drip never reaches."""

    def send(
        self, request: httpx.Request, *, stream: bool = False, **options: Any
    ) -> httpx.Response:
        """Raise `ReadTimeout` past the deadline: the request may have arrived."""
        uploads = request.headers.get("content-type", "").startswith("multipart/")
        one_read = request.extensions.get("timeout", {}).get("read") or 0
        seconds = max(_UPLOAD_SECONDS if uploads else REPLY_SECONDS, one_read)
        deadline, send = time.monotonic() + seconds, super().send

        def call() -> httpx.Response:
            response = send(request, stream=True, **options)
            try:
                _check(deadline)
                # A caller who streams reads the body itself, and so bounds it.
                if not stream and isinstance(response.stream, httpx.SyncByteStream):
                    response.stream = _Until(response.stream, deadline)
                    response.read()
            except httpx.HTTPError:
                response.close()
                raise
            return response

        try:
            return within(seconds, call)
        except TimeoutError:
            raise httpx.ReadTimeout("too slow", request=request) from None


class _Until(httpx.SyncByteStream):
    """A body that ends at a deadline, so that a call left behind gives up its connection."""

    def __init__(self, stream: httpx.SyncByteStream, deadline: float) -> None:
        self._stream = stream
        self._deadline = deadline

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            _check(self._deadline)
            yield chunk

    def close(self) -> None:
        self._stream.close()


def _check(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise httpx.ReadTimeout("too slow")


def client(base_url: str, **options: Any) -> httpx.Client:
    return Client(base_url=base_url, timeout=httpx.Timeout(10, connect=3), **options)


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
