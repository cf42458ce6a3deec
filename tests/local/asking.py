import psutil

from zadan.values.model import Request, Sampling
from zadan.values.prompt import Prompt, Turn


def request(*texts, system="", tail="", steps=(), prefill="", sampling=None, tokens=8, **options):
    turns = tuple(Turn("assistant" if number % 2 else "user", text) for number, text in enumerate(texts))
    prompt = Prompt(system=system, turns=turns, tail=tail, steps=steps, prefill=prefill)
    return Request(prompt, sampling or Sampling(temperature=0, max_tokens=tokens), **options)


async def ask(model, *texts, **options):
    *pieces, finish = [chunk async for chunk in model.stream(request(*texts, **options))]
    return "".join(pieces), finish


def workers(path):
    children = psutil.Process().children()
    return [c for c in children if c.status() != psutil.STATUS_ZOMBIE and str(path) in c.cmdline()]
