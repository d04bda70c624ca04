"""Fetches a customer's file, from the provider's own hosts only."""

import time
from collections.abc import Collection

import httpx

from teranga.domain.media import MAX_FILE_BYTES, File, MediaError

_MAX_REDIRECTS = 3
_SECONDS = 20


def download(
    http: httpx.Client, url: str, *, trusted: Collection[str] = (), anonymous: Collection[str] = ()
) -> File:
    """The client's host and the `trusted` domains get its credentials; `anonymous` ones do not."""
    deadline = time.monotonic() + _SECONDS
    try:
        target = http.base_url.join(url)
        for _ in range(1 + _MAX_REDIRECTS):
            own = (target.scheme, target.netloc) == (http.base_url.scheme, http.base_url.netloc)
            if own or _is_under(target, trusted):
                response = http.send(http.build_request("GET", target), stream=True)
            elif _is_under(target, anonymous):
                bare = httpx.Request("GET", target, extensions={"timeout": http.timeout.as_dict()})
                response = http.send(bare, stream=True, auth=None)
            else:
                raise MediaError("not the provider's host")
            try:
                if not response.has_redirect_location:
                    return _read(response, deadline)
                target = target.join(response.headers["location"])
            finally:
                response.close()
    except (httpx.HTTPError, httpx.InvalidURL):
        raise MediaError("unreachable") from None
    raise MediaError("too many redirects")


def _is_under(url: httpx.URL, domains: Collection[str]) -> bool:
    inside = any(f".{url.host}".endswith(f".{domain}") for domain in domains)
    return inside and url.scheme == "https" and url.port is None


def _read(response: httpx.Response, deadline: float) -> File:
    if not response.is_success:
        raise MediaError(f"HTTP {response.status_code}")
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) > MAX_FILE_BYTES:
            raise MediaError("too large")
        if time.monotonic() > deadline:
            raise MediaError("too slow")
    return File(response.headers.get("content-type", "").partition(";")[0][:100], bytes(data))
