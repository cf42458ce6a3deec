"""The keyboard while the characters speak."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prompt_toolkit.application import get_app_session
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys


@contextmanager
def held_keys(stop: Callable[[], object]) -> Iterator[None]:
    """Call `stop` on Ctrl-C. Other keys wait for the next prompt, unseen, and never answer a question."""
    keyboard, output = get_app_session().input, get_app_session().output
    loop = asyncio.get_running_loop()
    held: list[KeyPress] = []

    def take(keys: list[KeyPress]) -> None:
        for key in keys:
            held.append(key)
            if key.key == Keys.ControlC:
                held.clear()
                stop()

    usual_handler = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(stop))
    try:
        with keyboard.raw_mode(), keyboard.attach(lambda: take(keyboard.read_keys())):
            output.enable_bracketed_paste()
            output.flush()
            take(get_typeahead(keyboard))
            yield
    finally:
        signal.signal(signal.SIGINT, usual_handler)
        output.disable_bracketed_paste()
        output.flush()
        store_typeahead(keyboard, held)
