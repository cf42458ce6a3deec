"""How fast the embedded model reads and writes through zadan, beside bare xllamacpp.

Both sides load the same GGUF file with the same threads and context. Bare xllamacpp runs in this
process with its own defaults. They take turns on prompts of about 250 tokens that neither has cached,
at temperature 0, and the table gives medians. Times are taken where the caller receives the text.

    python -m benchmarks.generation [--model NAME] [--threads N] [--runs N]
"""

import argparse
import asyncio
import secrets
import statistics
import time

import xllamacpp

from zadan.models.local import open_local, shelf
from zadan.models.local.llama import physical_cores
from zadan.values.model import Finish, Request, Sampling
from zadan.values.prompt import Prompt, Turn

TOKENS = 64
QUESTION = "A lighthouse keeper finds a door in the cliff at low tide. " * 16 + "Tell the whole long story."


def speeds(start, arrivals, read, written):
    """Tokens read a second, up to the first piece of text, and tokens written a second after it."""
    return read / (arrivals[0] - start), (written - 1) / (arrivals[-1] - arrivals[0])


async def through_zadan(model, system):
    prompt = Prompt(system=system, turns=(Turn("user", QUESTION),))
    start, arrivals = time.perf_counter(), []
    async for chunk in model.stream(Request(prompt, Sampling(temperature=0, max_tokens=TOKENS))):
        arrivals.append(time.perf_counter())
        if isinstance(chunk, Finish):
            usage = chunk.usage
    return speeds(start, arrivals, usage.input - usage.cached, usage.output)


def bare(server, system):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": QUESTION}]
    start, arrivals, chunks = time.perf_counter(), [], []

    def receive(chunk):
        arrivals.append(time.perf_counter())
        chunks.append(chunk)

    server.handle_chat_completions(
        {"messages": messages, "temperature": 0, "max_tokens": TOKENS, "stream": True}, receive
    )
    timings = chunks[-1]["timings"]
    return speeds(start, arrivals, timings["prompt_n"], timings["predicted_n"])


def load_bare(path, window, threads):
    params = xllamacpp.CommonParams()
    params.model.path, params.n_ctx, params.verbosity = str(path), window, -1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    params.api_keys = [secrets.token_hex(16)]
    return xllamacpp.Server(params)


async def main(name, threads, runs):
    model = open_local(name, threads=threads)
    await model.prepare(lambda notice: notice.kind == "progress" or print(notice.text))
    server = load_bare(shelf.find(shelf.full_name(name)), model.abilities.window, threads)
    ours, theirs = [], []
    for run in range(runs):
        ours.append(await through_zadan(model, f"{run} is your lucky number."))
        theirs.append(bare(server, f"{run} is your lucky number."))

    print(f"{model.spec}, {threads} threads, median of {runs}")
    print(f"{'tokens a second':<16}{'zadan':>8}{'xllamacpp':>11}{'ratio':>7}")
    for column, label in enumerate(("read", "written")):
        a, b = (statistics.median(row[column] for row in side) for side in (ours, theirs))
        print(f"{label:<16}{a:>8.1f}{b:>11.1f}{a / b:>7.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--threads", type=int, default=physical_cores())
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    asyncio.run(main(options.model, options.threads, options.runs))
