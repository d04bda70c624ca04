"""Fetches a customer's file, from the provider's own hosts only."""

import time
from collections.abc import Collection
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile

import httpx

from teranga.domain.disk import check_room, spool_folder
from teranga.domain.media import MAX_FILE_BYTES, File, MediaError

_MAX_REDIRECTS = 3
_SECONDS = 20
_IN_MEMORY_BYTES = 256 * 1024


def download(
    http: httpx.Client, url: str, *, trusted: Collection[str] = (), anonymous: Collection[str] = ()
) -> File:
    """The client's host and the `trusted` domains get its credentials; `anonymous` ones do not."""
    check_room(spool_folder())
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
    with ExitStack() as on_failure:
        # It has no name, so not even a killed worker leaves it behind.
        spool = on_failure.enter_context(
            SpooledTemporaryFile(_IN_MEMORY_BYTES, dir=str(spool_folder()))
        )
        for chunk in response.iter_bytes():
            if spool.tell() + len(chunk) > MAX_FILE_BYTES:
                raise MediaError("too large")
            if time.monotonic() > deadline:
                raise MediaError("too slow")
            spool.write(chunk)
        file = File(response.headers.get("content-type", "").partition(";")[0][:100], spool)
        on_failure.pop_all()
    return file
