"""The viper kernels as Xtensa code, against numpy and the standard library's ADPCM."""

import struct
from functools import partial

import audioop
import numpy as np
import pytest

from benchmarks import firmware_xtensa as xtensa
from sayso.flashing.profile import FIRMWARE
from sayso.updates.bundle import compile_source, this_firmware
from tests.support.needs import ROOT, program

RNG = np.random.default_rng(0)
PCM = np.concatenate([[-32768, 32767] * 20, [0, -1] * 20, RNG.integers(-32768, 32768, 80)])
PCM_BYTES = PCM.astype("<i2").tobytes()


@pytest.fixture
def run():
    return partial(xtensa.run, program("qemu-xtensa"))


def test_every_file_compiles_for_the_esp32_s3():
    loose = [FIRMWARE / "root" / "main.py", *(ROOT / "firmware" / "examples").glob("*.py")]
    sources = this_firmware().sources | {path.name: path.read_bytes() for path in loose}
    for name, source in sources.items():
        assert compile_source(name, source, "xtensawin").startswith(b"M\x06")


def test_mask(run):
    expected = bytes(byte ^ b"\xff\x01\x80\x7f"[i % 4] for i, byte in enumerate(PCM_BYTES))
    assert run("mask", PCM_BYTES, 80, b"\xff\x01\x80\x7f").buffers[0] == expected


@pytest.mark.parametrize("shift", [8, 12, 16])
def test_narrow_clamps(run, shift):
    raw = np.concatenate([[-(2**31), 2**31 - 1, -1, 0], RNG.integers(-(2**28), 2**28, 252)])
    expected = np.clip(raw >> shift, -32767, 32767)
    outcome = run("narrow", raw.astype("<i4").tobytes(), bytes(512), 256, shift)
    assert outcome.buffers[1] == expected.astype("<i2").tobytes()
    assert outcome.value == np.abs(expected).sum()


@pytest.mark.parametrize("gain", [0, 16056, 32768])
def test_scale_and_pad(run, gain):
    expected = np.pad(PCM[:150] * gain >> 15, (0, 10)).astype("<i2").tobytes()
    assert run("scale", PCM_BYTES, 160, 150, gain).buffers[0] == expected


@pytest.mark.parametrize("state", [(0, 0), (-32768, 88)])
def test_adpcm(run, state):
    header, steps = struct.pack("<hBx", *state), xtensa.step_table()
    codes, after = audioop.lin2adpcm(PCM_BYTES, 2, state)
    encoded = run("adpcm_encode", PCM_BYTES, 160, bytes(84), header, steps)
    assert encoded.buffers[1:3] == [header + codes, struct.pack("<hBx", *after)]
    decoded = run("adpcm_decode", header + codes, 160, bytes(320), steps)
    assert decoded.buffers[1] == audioop.adpcm2lin(codes, 2, state)[0]


def test_lights(run):
    assert run("paint", bytes(9), 2, 77, 1, 2).buffers[0] == bytes([1, 77, 2] * 2 + [0] * 3)
    green_blue_red = bytes([200, 0, 0, 0, 0, 200, 0, 200, 0])
    assert run("rainbow", bytes(9), 3, 0x10000, 0x10000, 200).buffers[0] == green_blue_red


def test_magnify(run):
    page = RNG.integers(0, 256, (1, 10), np.uint8)
    bits = np.unpackbits(page, axis=0, bitorder="little")
    expected = (np.kron(bits, np.ones((2, 2), int)) * 0xF81F).astype("<u2").tobytes()
    assert run("magnify", page.tobytes(), 10, bytes(640), 0xF81F).buffers[1] == expected


def test_the_audio_path_takes_under_a_tenth_of_a_core():
    counts = xtensa.audio_path(program("qemu-xtensa"))
    assert min(counts.values()) > 320
    assert xtensa.share_of_a_core(sum(counts.values())) < 0.1
