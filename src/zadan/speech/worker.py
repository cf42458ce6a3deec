"""The child process. It ends when its parent does, and imports only what its jobs need."""

import os
import signal
import sys

import msgspec
import psutil

from zadan.models.local.progress import Report
from zadan.speech.child import Check, Done, Failed, Job, Reply, Speak
from zadan.values.errors import InvalidInput, ZadanError


def work(job: Job, report: Report) -> bytes:
    cores = psutil.cpu_count(logical=False) or 1
    if isinstance(job, Speak):
        from zadan.speech import piper

        return piper.speak(job.text, job.voice, job.threads or cores, report)
    from zadan.speech.decoding import decode

    samples = decode(job.recording)
    if isinstance(job, Check):
        return b""
    from zadan.speech import whisper

    return whisper.transcribe(samples, job.model, job.language, job.threads or cores, report).encode()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # What Ctrl-C stops is for the parent to decide.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not pass for a reply.

    def send(reply: Reply) -> None:
        replies.write(msgspec.json.encode(reply) + b"\n")
        replies.flush()

    for line in sys.stdin.buffer:
        try:
            send(Done(work(msgspec.json.decode(line, type=Job), send)))
        except ZadanError as error:
            send(Failed(str(error), isinstance(error, InvalidInput)))
        except Exception as error:  # The runtimes have no class of error in common.
            send(Failed(f"The speech model failed: {error}. Check [speech] in your settings, and the disk."))


if __name__ == "__main__":
    main()
