"""A WebSocket to one of Doubao's speech services: credentials, frames and errors."""

import re
import ssl
import uuid
from contextlib import suppress

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from sayso.config import ProviderConfig
from sayso.errors import ProviderError
from sayso.providers.doubao import frames
from sayso.providers.doubao.frames import Event, Frame, Kind
from sayso.providers.http import CONNECT_TIMEOUT_S, HttpOptions, HttpProvider, Service

SPEECH = Service("https://openspeech.bytedance.com", "DOUBAO_SPEECH_API_KEY")
USER = {"uid": "sayso"}

_SUCCESS = 20000000
_ENDINGS = (Event.CONNECTION_FAILED, Event.SESSION_FAILED, Event.SESSION_FINISHED)
_REMEDIES = {
    45000000: "check that the account may use this voice, and its concurrency quota",
    45000001: "check the model, the voice and the options",
    45000081: "check the network",
    55000000: "check that the voice belongs to the model, or try again later",
}


class DoubaoOptions(HttpOptions):
    app_id: str | int | None = None  # of an old-console account, whose api_key is its access token


class DoubaoError(ProviderError):
    def __init__(self, message: str, code: object) -> None:
        super().__init__(message)
        self.code = code


class DoubaoService(HttpProvider):
    def __init__(
        self, config: ProviderConfig, options: DoubaoOptions, path: str, resource: str
    ) -> None:
        address = re.sub("^ws", "http", config.base_url or SPEECH.base_url)
        super().__init__(config.model_copy(update={"base_url": address}), SPEECH)
        is_secure = self.base_url.scheme == "https"
        url = self.base_url.with_path(path) if self.base_url.path == "/" else self.base_url
        self._url = str(url.with_scheme("wss" if is_secure else "ws"))
        # Made once: reading the certificates would hold up every connection.
        self._tls = ssl.create_default_context() if is_secure else None
        self._headers = {"X-Api-Resource-Id": config.model or resource}
        if self._key and options.app_id:
            self._headers |= {"X-Api-App-Key": str(options.app_id), "X-Api-Access-Key": self._key}
        elif self._key:
            self._headers["X-Api-Key"] = self._key

    async def connect(self) -> Link:
        try:
            socket = await connect(
                self._url,
                additional_headers=self._headers | {"X-Api-Connect-Id": str(uuid.uuid4())},
                ssl=self._tls,
                proxy=self._proxy,
                compression=None,
                open_timeout=CONNECT_TIMEOUT_S,
                max_size=frames.MAX_PAYLOAD_BYTES,
            )
        except InvalidStatus as error:
            reason = self.quote(Frame(Kind.ERROR, bytes(error.response.body)).fields())
            raise self.failure(
                f"answered HTTP {error.response.status_code} ({reason or 'no reason given'}); "
                "check api_key (the Speech console's, not Ark's) and that the model is activated"
            ) from error
        except (OSError, WebSocketException) as error:
            raise ProviderError(f"Cannot reach {self.address}; check the network.") from error
        return Link(self, socket)


class Link:
    def __init__(self, service: DoubaoService, socket: ClientConnection) -> None:
        self._service = service
        self._socket = socket

    async def send(self, frame: Frame) -> None:
        # `receive` reports the closing, and first any error frame that explains it.
        with suppress(ConnectionClosed):
            await self._socket.send(frames.encode(frame))

    async def receive(self) -> Frame:
        try:
            message = await self._socket.recv()
            if isinstance(message, str):
                raise self._refusal("without a code", Frame(Kind.ERROR, message.encode()))
            frame = frames.decode(message)
        except ConnectionClosed as error:
            raise self._service.failure("hung up; check the network") from error
        except ValueError as error:
            raise self._service.failure("sent a broken frame; check base_url") from error
        if frame.kind == Kind.ERROR:
            raise self._refusal(frame.error_code, frame)
        if frame.event in _ENDINGS:
            code = frame.fields().get("status_code", _SUCCESS)
            if frame.event != Event.SESSION_FINISHED or code != _SUCCESS:
                raise self._refusal(code, frame)
        return frame

    def drop(self) -> None:
        """Close with no handshake, so that cancelling never waits for the network."""
        self._socket.transport.abort()

    def _refusal(self, code: object, frame: Frame) -> DoubaoError:
        quote, response = self._service.quote, self._socket.response
        log_id = response.headers.get("X-Tt-Logid", "none") if response else "none"
        remedy = _REMEDIES.get(code, "try again later") if isinstance(code, int) else "try again"
        what = f"reported error {quote(code)} ({quote(frame.fields())}; log id {quote(log_id)})"
        return DoubaoError(str(self._service.failure(f"{what}; {remedy}")), code)
