"""`zadan say` beside `llm -c`: process start to exit, for one stored reply from a mock on loopback.

Both continue a chat that holds about ten messages, with compiled bytecode. They run in turn, 11 times each,
and the figures are medians.
"""

import compileall
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import zadan
from benchmarks.rig import mock_model, peers_program

RUNS, EARLIER_REPLIES = 11, 5


def run(command, environment):
    """Give the wall time in milliseconds, and the peak memory in megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.read()
        _, status, resources = os.wait4(process.pid, 0)
    assert status == 0
    return (time.perf_counter() - start) * 1000, resources.ru_maxrss / 1024


def main():
    compileall.compile_dir(Path(zadan.__file__).parent, quiet=1)
    line, llm = "John, how are you today.", peers_program("llm")
    commands = {
        "zadan say": [
            Path(sys.executable).with_name("zadan"),
            "say",
            "bench",
            line,
            "--model",
            "openai:mock",
        ],
        "llm -c": [llm, "-c", line],
    }
    with mock_model() as environment:
        model = f"- model_id: mock\n  model_name: mock\n  api_base: {environment['OPENAI_BASE_URL']}\n"
        Path(environment["LLM_USER_PATH"], "extra-openai-models.yaml").write_text(model)
        run([llm, "-m", "mock", line], environment)
        turns = [
            [run(each, environment) for each in commands.values()] for _ in range(EARLIER_REPLIES + RUNS)
        ]
    for name, runs in zip(commands, zip(*turns[EARLIER_REPLIES:], strict=True), strict=True):
        wall, memory = map(statistics.median, zip(*runs, strict=True))
        print(f"{name:10}{wall:6.0f} ms{memory:5.0f} MB")


if __name__ == "__main__":
    main()
