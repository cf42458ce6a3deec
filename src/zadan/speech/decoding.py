"""A recording as the samples that Whisper reads."""

import io
from collections.abc import Iterator

import av
import numpy as np
from numpy.typing import NDArray

from zadan.speech.audio import SILENT, UNDECODABLE, container_of
from zadan.values.errors import InvalidInput
from zadan.values.speech import MAX_AUDIO_SECONDS

RATE = 16_000
_FAINTEST = 0.002  # Of full scale: below what a quiet room leaves in a microphone.

Samples = NDArray[np.float32]


def decode(recording: bytes) -> Samples:
    pieces, length = [np.zeros(1, np.float32)], 0
    try:
        for piece in _pieces(recording):
            # Counted as it comes: a header may lie, and a small file may hold hours.
            if (length := length + len(piece)) > MAX_AUDIO_SECONDS * RATE:
                minutes = MAX_AUDIO_SECONDS // 60
                raise InvalidInput(f"The recording is longer than {minutes} minutes. Make a shorter one.")
            pieces.append(piece)
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise InvalidInput(UNDECODABLE) from error
    samples = np.nan_to_num(np.concatenate(pieces))
    if np.abs(samples).max() < _FAINTEST:
        raise InvalidInput(SILENT)
    return samples


def _pieces(recording: bytes) -> Iterator[Samples]:
    resampler = av.AudioResampler("flt", "mono", RATE)
    nothing_else = {"protocol_whitelist": "none"}
    with av.open(io.BytesIO(recording), "r", container_of(recording), options=nothing_else) as file:
        for frame in file.decode(audio=0):
            for piece in resampler.resample(frame):
                yield np.asarray(piece.to_ndarray()[0], np.float32)
