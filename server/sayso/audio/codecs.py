"""The audio formats of the device link. A codec holds the state of one stream."""

import ctypes
import struct
from typing import Protocol

import audioop
import numpy as np
import opuslib_next
from opuslib_next.api.decoder import libopus_decode

from sayso.audio.pcm import Samples
from sayso_protocol import ProtocolError, messages
from sayso_protocol.framing import ADPCM_HEADER, ADPCM_HEADER_BYTES

_LONGEST_OPUS_PACKET_MS = 120


class Codec(Protocol):
    def encode(self, samples: Samples) -> bytes: ...

    def decode(self, packet: bytes) -> Samples:
        """Raises ProtocolError."""


class Opus:
    def __init__(self, rate: int) -> None:
        self._decoded = (ctypes.c_int16 * (rate * _LONGEST_OPUS_PACKET_MS // 1000))()
        self._decoder = opuslib_next.Decoder(rate, 1)
        self._encoder = opuslib_next.Encoder(rate, 1, "restricted_lowdelay")
        # The transform coder costs a fraction of the speech coder's CPU, and Wi-Fi has the bits.
        self._encoder.bitrate = 48000
        self._encoder.complexity = 3

    def encode(self, samples: Samples) -> bytes:
        return bytes(self._encoder.encode(samples.tobytes(), len(samples)))

    def decode(self, packet: bytes) -> Samples:
        # The library's own method copies sample by sample, which takes as long as decoding.
        state, output = self._decoder.decoder_state, self._decoded
        count = libopus_decode(state, packet, len(packet), output, len(output), 0)
        if count < 0:
            raise ProtocolError("an audio frame is not valid Opus")
        return np.frombuffer(memoryview(output), np.int16, count).copy()


class Pcm:
    def encode(self, samples: Samples) -> bytes:
        return samples.tobytes()

    def decode(self, packet: bytes) -> Samples:
        if len(packet) % 2:
            raise ProtocolError("a PCM frame ends in half a sample")
        return np.frombuffer(packet, np.int16)


class Adpcm:
    def __init__(self) -> None:
        self._state = (0, 0)

    def encode(self, samples: Samples) -> bytes:
        header = struct.pack(ADPCM_HEADER, *self._state)
        nibbles, self._state = audioop.lin2adpcm(samples.tobytes(), 2, self._state)
        return header + nibbles

    def decode(self, packet: bytes) -> Samples:
        try:
            state = struct.unpack_from(ADPCM_HEADER, packet)
            pcm, _ = audioop.adpcm2lin(packet[ADPCM_HEADER_BYTES:], 2, state)
        except (struct.error, ValueError) as error:
            raise ProtocolError("an ADPCM frame has no valid header") from error
        return np.frombuffer(pcm, np.int16)


def make_codec(audio_format: str, rate: int) -> Codec:
    if audio_format == messages.OPUS:
        return Opus(rate)
    return Adpcm() if audio_format == messages.ADPCM else Pcm()
