"""Audio files, as far as the standard library goes."""

import io
import re
import wave
from collections.abc import Sequence

from zadan.values.errors import InvalidInput, ModelError
from zadan.values.speech import MAX_AUDIO_BYTES

SILENT = "No speech was heard in the recording. Check the microphone, and try again."
UNDECODABLE = "That is not a recording that zadan can read. Use WAV, MP3, M4A, Ogg, WebM or FLAC."

# Left to guess, the decoder would also take playlists, which name files and addresses for it to open.
_BEGINNINGS = {
    "wav": rb"RIFF....WAVE",
    "webm": rb"\x1a\x45\xdf\xa3",
    "ogg": rb"OggS",
    "flac": rb"fLaC",
    "mp4": rb"....ftyp",
    "mp3": rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
}


def container_of(recording: bytes) -> str:
    """Name the file's format as both FFmpeg and a file's ending do."""
    if len(recording) > MAX_AUDIO_BYTES:
        raise InvalidInput(f"The recording is over {MAX_AUDIO_BYTES >> 20} MB. Make a shorter one.")
    for container, beginning in _BEGINNINGS.items():
        if re.match(beginning, recording, re.DOTALL):
            return container
    raise InvalidInput(UNDECODABLE if recording else SILENT)


def wav(samples: bytes, rate: int, channels: int = 1, width: int = 2) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((channels, width, rate, 0, "NONE", ""))
        writer.writeframes(samples)
    return file.getvalue()


def joined(files: Sequence[bytes]) -> bytes:
    """Join WAV files that one voice made."""
    try:
        readers = [wave.Wave_read(io.BytesIO(file)) for file in files]
    except (wave.Error, EOFError) as error:
        raise ModelError("The speech service sent no plain WAV file. Use another under [speech].") from error
    samples = b"".join(reader.readframes(reader.getnframes()) for reader in readers)
    return wav(samples, readers[0].getframerate(), readers[0].getnchannels(), readers[0].getsampwidth())
