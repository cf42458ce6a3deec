"""What the model has read stays read: between replies, around other work, and after a restart."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.local.asking import ask
from tests.local.miniature import write_miniature
from zadan.models.local import erase_saved_prompts, open_local

SYSTEM = "John is a musician from Austin, and Emily studies design. " * 4
CHAT = """
import asyncio, sys
from tests.local.asking import ask
from zadan.models.local import open_local

async def main():
    model = open_local(sys.argv[1], threads=1)
    _, finish = await ask(model, "Hello", system=sys.argv[2], cache_key="cafe")
    await ask(model, "Something else entirely", schema={"type": "boolean"}, cache_key="cafe")
    print(finish.usage.input - finish.usage.cached, flush=True)
    sys.stdin.read()

asyncio.run(main())
"""


def start_chat(folder):
    command = [sys.executable, "-c", CHAT, str(folder), SYSTEM]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes)


def tokens_read(folder):
    with start_chat(folder) as chat:
        return json.loads(chat.communicate()[0])


def saved(home):
    return list(home.glob("prompts/*/*"))


@pytest.mark.parametrize("between", [None, {"background": True}, {"schema": {"type": "boolean"}}])
async def test_a_reply_reads_only_what_is_new(model, between):
    chat = {"system": SYSTEM, "prefill": "John:"}
    reply, first = await ask(model, "Who are you?", **chat)
    if between:
        await ask(model, "Is ice cold?", system="Answer briefly.", **between)

    _, second = await ask(model, "Who are you?", f"John:{reply}", "And Emily?", **chat)

    assert second.usage.cached >= first.usage.input + first.usage.output - 1


async def test_a_summary_of_the_chats_start_does_not_cost_its_end(folder):
    model = open_local(str(write_miniature(folder, max_position_embeddings=2048)), threads=1)
    chat = ("start " * 100, "Yes.", "end " * 100)
    _, first = await ask(model, *chat)

    _, summary = await ask(model, *chat[:2], "Sum that up.", background=True)
    _, second = await ask(model, *chat, "No.", "And then?")

    assert summary.usage.cached > 600
    assert second.usage.cached >= first.usage.input


def test_a_reopened_room_is_not_read_again_until_it_is_erased(folder, home):
    assert tokens_read(folder) > len(SYSTEM)
    assert tokens_read(folder) == 1
    [file] = saved(home)
    assert os.name == "nt" or file.stat().st_mode & 0o777 == 0o600

    erase_saved_prompts("cafe")

    assert saved(home) == []
    assert tokens_read(folder) > len(SYSTEM)


def test_a_damaged_saved_prompt_is_only_read_again(folder, home):
    tokens_read(folder)
    [file] = saved(home)
    file.write_bytes(file.read_bytes()[:5000])

    assert tokens_read(folder) > len(SYSTEM)


def test_a_room_erased_from_another_window_is_not_saved_afterwards(folder, home):
    with start_chat(folder) as chat:
        chat.stdout.readline()
        erase_saved_prompts("cafe")
        chat.communicate()

    assert chat.returncode == 0
    assert saved(home) == []


async def test_erasing_a_room_clears_it_from_memory_and_keeps_the_others(folder):
    model = open_local(str(folder), threads=1)
    await ask(model, "Hello", system=SYSTEM, cache_key="cafe")
    await ask(model, "Hello", system=SYSTEM[::-1], cache_key="quay")

    erase_saved_prompts("cafe")

    assert (await ask(model, "Hello", system=SYSTEM, cache_key="cafe"))[1].usage.cached == 0
    assert (await ask(model, "Hello", system=SYSTEM[::-1], cache_key="quay"))[1].usage.cached > len(SYSTEM)
    assert (await ask(model, "Hello", system=SYSTEM, cache_key="cafe"))[1].usage.cached > len(SYSTEM)


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_the_model_saves_and_exits_however_its_owner_ends(folder, home, name):
    with start_chat(folder) as chat:
        chat.stdout.readline()
        children = psutil.Process(chat.pid).children()
        chat.send_signal(getattr(signal, name))
        chat.communicate()

    assert children
    assert psutil.wait_procs(children, timeout=20)[1] == []
    assert len(saved(home)) == 1
