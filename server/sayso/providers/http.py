"""What every provider behind HTTP shares: its key, its connection and its errors."""

import json
import os
import re
import urllib.request
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import aiohttp
from pydantic import ValidationError
from yarl import URL

from sayso.config import ProviderConfig, Section
from sayso.errors import ProviderError, SaysoError
from sayso.ports import Provider

CONNECT_TIMEOUT_S = 10
SILENCE_TIMEOUT_S = 30
KEEP_ALIVE_S = 120
MAX_ERROR_BYTES = 4096
MAX_DETAIL_CHARS = 200

_REMEDIES = {
    400: "check the model and the options",
    401: "check api_key",
    402: "top up the account",
    403: "check api_key and what the account may use",
    404: "check base_url and model",
    429: "wait, or raise the account's quota",
}


def read_options[Options: Section](config: ProviderConfig, kind: type[Options]) -> Options:
    """Check `config.options` against a provider's own table. Raises SaysoError."""
    try:
        return kind.model_validate(config.options)
    except ValidationError as error:
        problem = error.errors()[0]
        option = f'option {problem["loc"][0]} of provider "{config.provider}"'
        if problem["type"] == "extra_forbidden":
            known = ", ".join(kind.model_fields) or "none"
            raise SaysoError(f"Unknown {option}; its options are: {known}.") from None
        raise SaysoError(f"The {option} is wrong: {problem['msg'].lower()}.") from None


class HttpOptions(Section):
    """Extend this with a provider's own options."""

    api_key_env: str | None = None  # the environment variable that holds the key


@dataclass(frozen=True)
class Service:
    """Where a provider is when the configuration names no base_url."""

    base_url: str
    key_variable: str | None = None  # read only for the vendor's own addresses
    other_urls: tuple[str, ...] = ()  # the same vendor in other regions

    def runs(self, url: URL) -> bool:
        return any(URL(own).origin() == url.origin() for own in (self.base_url, *self.other_urls))


OPENAI = Service("https://api.openai.com/v1", "OPENAI_API_KEY")


class Refused(ProviderError):
    """The service answered with an error status."""

    def __init__(self, message: str, status: int, detail: str) -> None:
        super().__init__(message)
        self.status = status
        self.detail = detail


class HttpProvider(Provider):
    def __init__(self, config: ProviderConfig, service: Service = OPENAI) -> None:
        """Raises SaysoError for a bad address or a missing key."""
        self.base_url = _parse_url(config.base_url or service.base_url)
        self.is_vendor = service.runs(self.base_url)
        self.address = str(self.base_url.origin())  # has no password or query, so safe to show
        self._key = _find_key(config, service.key_variable if self.is_vendor else None)
        self._silence_s = max(config.timeout_s or 0, SILENCE_TIMEOUT_S)
        self._proxy = _proxy_for(self.base_url)
        self._session: aiohttp.ClientSession | None = None

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    @asynccontextmanager
    async def post(self, path: str, **request: Any) -> AsyncIterator[aiohttp.ClientResponse]:
        """POST `json=` or `data=`. Any failure, also while reading, becomes a ProviderError."""
        try:
            async with await self._send(path, request) as response:
                if response.status >= 300:
                    raise await self._refusal(response)
                yield response
        except TimeoutError as error:
            raise self.failure("did not answer in time; check that it is running") from error
        except aiohttp.ClientSSLError as error:
            raise self.failure("has no trusted certificate; check base_url") from error
        except aiohttp.ClientConnectorError as error:
            raise ProviderError(
                f"Cannot reach {self.address}; check base_url, the network and that it is running."
            ) from error
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            raise self.failure("sent a broken answer; check base_url and the network") from error

    def failure(self, what: str) -> ProviderError:
        return ProviderError(f"The service at {self.address} {what}.")

    def quote(self, detail: object) -> str:
        """The service's own words for an error, on one line and with no key in them."""
        while isinstance(detail, dict | list) and detail:
            if isinstance(detail, list):
                detail = detail[0]
            else:
                detail = detail.get("error") or detail.get("message") or detail.get("detail")
        text = str(detail or "")
        if self._key:
            text = text.replace(self._key, "***")
        text = re.sub(r"\bsk-[\w*.-]+|<[^<>]*>|[\x00-\x1f\x7f]", " ", text)
        return " ".join(text.split())[:MAX_DETAIL_CHARS].rstrip(".")

    async def _send(self, path: str, request: dict[str, Any]) -> aiohttp.ClientResponse:
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=KEEP_ALIVE_S),
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=aiohttp.ClientTimeout(connect=CONNECT_TIMEOUT_S, sock_read=self._silence_s),
            proxy=self._proxy,
        )
        url = (self.base_url / path.lstrip("/")).with_query(self.base_url.query)
        try:
            return await self._session.post(url, allow_redirects=False, **request)
        except aiohttp.ClientConnectorError:
            raise
        except aiohttp.ServerDisconnectedError, aiohttp.ClientOSError:
            # The other end may close a kept connection just as it is used again.
            return await self._session.post(url, allow_redirects=False, **request)

    async def _refusal(self, response: aiohttp.ClientResponse) -> Refused:
        body = (await response.content.read(MAX_ERROR_BYTES)).decode(errors="replace")
        try:
            detail = self.quote(json.loads(body))
        except ValueError, RecursionError:
            detail = self.quote(body)
        status = response.status
        remedy = _REMEDIES.get(status, "try again later" if status >= 500 else "check base_url")
        if handle := self.quote(response.headers.get("X-Request-Id")):  # for the vendor's support
            remedy += f" (request {handle})"
        answer = f"HTTP {status} ({detail})" if detail else f"HTTP {status}"
        return Refused(str(self.failure(f"answered {answer}; {remedy}")), status, detail)


def _parse_url(text: str) -> URL:
    problem = SaysoError("base_url must look like http://127.0.0.1:11434/v1, with no password.")
    try:
        url = URL(text.strip())
    except ValueError:
        raise problem from None
    if url.scheme not in ("http", "https") or not url.host or url.user or url.password:
        raise problem
    return url


def _find_key(config: ProviderConfig, vendor_variable: str | None) -> str | None:
    variable = config.options.get("api_key_env") or vendor_variable
    if config.api_key:
        key = config.api_key.get_secret_value().strip()
    elif not variable:
        return None
    elif not (key := os.environ.get(str(variable), "").strip()):
        raise SaysoError(f'Provider "{config.provider}" needs api_key, or {variable} to be set.')
    if not (key.isascii() and key.isprintable()):
        raise SaysoError(f'The key for provider "{config.provider}" has a stray character in it.')
    return key


def _proxy_for(url: URL) -> str | None:
    host = url.host or ""
    if host in ("localhost", "127.0.0.1", "::1") or urllib.request.proxy_bypass(host):
        return None
    return urllib.request.getproxies().get(url.scheme)
