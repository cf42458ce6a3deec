import argparse
import math
import statistics
import sys
import time
from contextlib import closing

from playwright.sync_api import TimeoutError as PageTimeout

from benchmarks import interfaces
from benchmarks.interfaces import programs, screens
from benchmarks.interfaces.homes import LARGE, SMALL, new_home

RUNS, ENOUGH_SECONDS = 5, 1.0
FACES = programs.library, programs.command, screens.terminal, screens.page, programs.http, programs.v1


def milliseconds(run):
    times = []
    try:
        run()
        while len(times) < RUNS and sum(times) < ENOUGH_SECONDS:
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
    except PageTimeout:
        return math.inf
    return statistics.median(times) * 1000


def measure(face, environment, size):
    with closing(face(environment, size)) as rows:
        return {(label, varied): milliseconds(run) for label, varied, run in rows}


def sizes(varied):
    return (
        f"{getattr(SMALL, varied):,} → {getattr(LARGE, varied):,} {varied}" if varied else "the whole store"
    )


def main():
    faces = {face.__name__: face for face in FACES}
    parser = argparse.ArgumentParser(description=interfaces.__doc__.splitlines()[0])
    parser.add_argument("interfaces", nargs="*", choices=faces)
    names = parser.parse_args().interfaces or faces
    timed_out = []
    with new_home(SMALL) as small_home, new_home(LARGE) as large_home:
        for name in names:
            print(f"\n{name:60}{'small, ms':>10}{'large, ms':>11}{'ratio':>8}", flush=True)
            small, large = measure(faces[name], small_home, SMALL), measure(faces[name], large_home, LARGE)
            for row in small:
                label, varied = row
                figures = f"{small[row]:10.1f}{large[row]:11.1f}{large[row] / small[row]:8.1f}"
                print(f"  {label:33}{sizes(varied):25}{figures}", flush=True)
                if math.inf in (small[row], large[row]):
                    timed_out.append(f"{name}: {label}")
    if timed_out:
        sys.exit(f"Timed out after {screens.PATIENCE} s: {'; '.join(timed_out)}")


if __name__ == "__main__":
    main()
