"""The speech models' child process. It ends when its parent does, and imports only what its jobs need."""

import os
import threading
from collections.abc import Callable
from functools import partial

from zadan.models.local.cores import physical_cores
from zadan.models.local.jobs import Jobs
from zadan.models.local.wire import Cancel, Failed, Made, Parent
from zadan.speech.jobs import Check, Job, Speak
from zadan.values.errors import InvalidInput, ZadanError
from zadan.values.events import Report


def work(job: Job, report: Report, is_wanted: Callable[[], bool]) -> bytes:
    cores = physical_cores()
    if isinstance(job, Speak):
        from zadan.speech import piper

        return piper.speak(job.text, job.voice, job.threads or cores, report)
    from zadan.speech.decoding import decode

    samples = decode(job.recording)
    if isinstance(job, Check):
        return b""
    from zadan.speech import whisper

    heard = []
    for segment in whisper.transcribe(samples, job.model, job.language, job.threads or cores, report):
        if not is_wanted():
            break
        heard.append(segment)
    return "".join(heard).encode()


def main() -> None:
    parent, jobs = Parent(), Jobs[Job]()

    def listen() -> None:
        for number, job in parent.jobs(Job | Cancel):
            jobs.put(number, job)
        os._exit(0)  # Even in the middle of a job: nobody is left to hear it.

    threading.Thread(target=listen, daemon=True).start()
    while due := jobs.next():
        number, job = due
        send = partial(parent.send, number)
        try:
            send(Made(work(job, send, partial(jobs.is_due, number))))
        except ZadanError as error:
            send(Failed(str(error), is_bad_input=isinstance(error, InvalidInput)))
        except Exception as error:  # The runtimes have no class of error in common.
            send(Failed(f"The speech model failed: {error}. Check [speech] in your settings, and the disk."))
        jobs.end(number, job)


if __name__ == "__main__":
    main()
