"""What the timing benchmarks share: a mock model in a process of its own, and the peers' environment."""

import os
import random
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

PEERS = [
    "llm",
    "langchain",
    "langchain-openai",
    "langgraph-checkpoint-sqlite",
    "autogen-agentchat",
    "autogen-ext[openai]",
]
PEERS_FOLDER = Path(__file__).parent.parent / ".venv-peers"
CHUNKS = 60
LAST_WORD = "finis"


def peers_program(name):
    """Install the peers, once, apart from zadan's packages, and give the path of one of their programs."""
    if not (PEERS_FOLDER / "bin/llm").exists():
        subprocess.run(["uv", "venv", "-q", "--clear", "--python", sys.executable, PEERS_FOLDER], check=True)
        subprocess.run(
            ["uv", "pip", "install", "-q", "--compile-bytecode", "-p", PEERS_FOLDER, *PEERS], check=True
        )
    return PEERS_FOLDER / "bin" / name


@contextmanager
def mock_model(pace=0.0):
    """Yield the environment of a program that is to talk to the mock, with a home folder of its own."""
    command = [sys.executable, "-m", "benchmarks.rig", str(pace)]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server,
        tempfile.TemporaryDirectory() as home,
    ):
        url = server.stdout.readline().strip()
        yield os.environ | {
            "OPENAI_BASE_URL": url,
            "OPENAI_API_KEY": "none",
            "ZADAN_HOME": home,
            "LLM_USER_PATH": home,
        }


def sentence(dice, words=30):
    syllables = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
    return " ".join("".join(dice.choices(syllables, k=2)) for _ in range(words)) + "."


def history(count):
    dice = random.Random(count)
    return [sentence(dice) for _ in range(count)]


def serve(pace):
    """A model whose name is a number says that many words. The secretary first reads the calendar."""
    from tests.support.server import Calls, ModelServer, Text

    def answer(body):
        server.requests.clear()
        if body["model"] == "secretary":
            results = [each["content"] for each in body["messages"][-2:] if each["role"] == "tool"]
            if not results:
                return Calls(("get_schedule", {"when": "next week"}))
            assert "Meeting" in results[0], results
        count = int(body["model"]) if body["model"].isdecimal() else CHUNKS
        words = [*sentence(dice, count).split()[:-1], f"{LAST_WORD}."]
        return Text(*(f"{word} " for word in words), pace=pace)

    dice = random.Random(0)
    with ModelServer(answer) as server:
        print(server.url, flush=True)
        sys.stdin.read()  # It ends when the benchmark does.


if __name__ == "__main__":
    serve(float(sys.argv[1]))
