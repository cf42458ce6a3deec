"""Runs in turn every benchmark that needs no real model.

    python -m benchmarks [NAME ...]

Each gets a process of its own. Its file says how it measures, and which options it takes when run alone, as
`python -m benchmarks.NAME`. The others in this folder need a real model, and are only run that way.
"""

import argparse
import ast
import os
import subprocess
import sys
import time
from pathlib import Path

FOLDER = Path(__file__).parent
NAMES = [
    "interfaces",
    "start_up",
    "reply_cost",
    "reread",
    "bill",
    "drawing",
    "page_drawing",
    "page_load",
    "lore",
    "calendar",
    "dates",
    "importing",
    "many_rooms",
    "large_store",
    "campaign",
]
NEED_TEST_DATA = ["addressees", "recall", "recall_speed"]


def summary_of(name):
    file = FOLDER / name / "__init__.py" if (FOLDER / name).is_dir() else FOLDER / f"{name}.py"
    return ast.get_docstring(ast.parse(file.read_bytes())).splitlines()[0]


def passes(name):
    print(f"\n## {name}\n{summary_of(name)}\n", flush=True)
    if name in NEED_TEST_DATA and not os.environ.get("ZADAN_TEST_DATA"):
        print("Skipped, since ZADAN_TEST_DATA is not set.")
        return True
    start = time.monotonic()
    status = subprocess.call([sys.executable, "-m", f"benchmarks.{name}"], cwd=FOLDER.parent)
    print(f"\n{'Failed' if status else 'Finished'} after {time.monotonic() - start:.0f} s.")
    return status == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", choices=NAMES + NEED_TEST_DATA)
    names = parser.parse_args().names or NAMES + NEED_TEST_DATA
    if failed := [name for name in names if not passes(name)]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
