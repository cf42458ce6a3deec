"""Faults against three servers on one PostgreSQL, and a check of what they stored.

Clients send numbered lines to three rooms, each to any server, and send again under the same Idempotency-Key
until the line is acknowledged. Two characters answer each. The mock model signs a reply with the server that
asked and the line that it answers. Meanwhile faults come, overlapping, in an order that the seed decides:

    kill      SIGKILL to the server that last called the model, which is then started again
    pause     SIGSTOP to that server, for twice its lease
    restart   PostgreSQL stops with no checkpoint, and recovers from its log
    cut       the model's next stream breaks off
    drop      a client hangs up in the middle of a request, or of a room's events

The checker then reads the tables. `--unfenced` turns fencing off, to show that it can fail. That switch, and
a lease of one second in place of eight, exist only in the launcher here. Timing is not seeded.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress

import aiohttp

from tests.support.postgres import Postgres
from tests.support.server import Cut, ModelServer, Text, text_of

FAULTS = ("kill", "pause", "restart", "cut", "drop")
LEASE, SERVERS, ROOMS, CLIENTS_A_ROOM = 1.0, 3, 3, 3
PATIENCE = 60
TOKEN = "campaign"
REPLY = "From {} on {} come these few slow words, in order."


def launch():
    """Be `zadan serve`, with a short lease and perhaps no fencing."""
    from zadan.cli import main
    from zadan.store import leases
    from zadan.store.postgres import connection

    leases.LEASE_SECONDS = connection.SILENCE_SECONDS = LEASE
    if os.environ["FENCING"] == "off":
        leases.require_fence = lambda room, fence: None
    main()


class Server:
    def __init__(self, name, environment):
        self.environment = environment | {"OPENAI_API_KEY": name}
        self.process, self.url, self.in_trouble = None, None, asyncio.Lock()

    async def start(self):
        command = [sys.executable, "-m", "benchmarks.campaign", "serve", "--port", "0", "--no-json-logs"]
        async with asyncio.timeout(PATIENCE):
            address = b""
            while not address:  # It gives up if the database is down just then.
                self.process = await asyncio.create_subprocess_exec(
                    *command, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
                )
                address = await self.process.stdout.readline()
        self.url = address.decode().rpartition("/")[0]

    async def kill(self):
        self.url = None  # Its port may soon be somebody else's.
        if self.process and self.process.returncode is None:
            self.process.kill()
            await self.process.wait()


class Campaign:
    def __init__(self, postgres, model, client, environment, seed):
        self.postgres, self.model, self.client, self.dice = postgres, model, client, random.Random(seed)
        self.servers = {f"server{n}": Server(f"server{n}", environment) for n in range(SERVERS)}
        self.acknowledged = {}  # By a line's text: its room and its id.
        self.refusals = []  # No fault excuses any error but a 503.
        self.requests, self.numbers = set(), itertools.count()
        self.caller, self.cuts, self.is_over = "server0", 0, False
        self.database_in_trouble = asyncio.Lock()
        model.script = self.answer

    def answer(self, body):
        self.caller = self.model.requests.pop().headers["Authorization"].split()[1]
        line = ["none", *re.findall(r"hear note(\d+)", text_of(body))][-1]
        words = [f"{word} " for word in REPLY.format(self.caller, line).split()]
        if self.cuts:
            self.cuts -= 1
            return Cut(*words[:6], pace=0.02, drop=True)
        return Text(*words, pace=0.02)

    async def request(self, method, path, **options):
        """Ask any server. Give None for whatever a client should try again."""

        async def ask(url):
            with suppress(aiohttp.ClientError, TimeoutError):
                async with self.client.request(method, f"{url}/api/rooms/{path}", **options) as response:
                    if response.status == 503:
                        return None
                    if not response.ok:
                        self.refusals.append(f"refused: {method} {path}: {await response.text()}")
                    return await response.read()

        await asyncio.sleep(0.05)
        if not (url := random.choice(list(self.servers.values())).url):
            return None
        self.requests.add(asking := asyncio.create_task(ask(url)))
        await asyncio.wait([asking])
        self.requests.remove(asking)
        return None if asking.cancelled() else asking.result()

    async def send(self, room):
        while not self.is_over:
            text = f"Everyone, hear note{next(self.numbers)}."
            options = {"json": {"text": text}, "headers": {"Idempotency-Key": text}}
            while not (sent := await self.request("POST", f"{room}/messages", **options)):
                pass
            if line := json.loads(sent).get("message"):
                self.acknowledged[text] = room, line["id"]

    async def listen(self, room):
        while not self.is_over:
            await self.request("GET", f"{room}/events")

    async def run(self, faults):
        await asyncio.gather(*(server.start() for server in self.servers.values()))
        rooms = [f"room{number}" for number in range(ROOMS)]
        url, patient = f"{self.servers['server0'].url}/api/rooms", aiohttp.ClientTimeout(PATIENCE)
        for room in rooms:
            (await self.client.post(url, json={"name": room}, timeout=patient)).raise_for_status()
        async with asyncio.timeout(PATIENCE + 10 * len(faults)), asyncio.TaskGroup() as clients:
            for room in rooms:
                clients.create_task(self.listen(room))
                for _ in range(CLIENTS_A_ROOM):
                    clients.create_task(self.send(room))
            await self.inflict(faults)
            self.is_over = True  # Each client still has to get its last line in, so no room is stuck.

    async def inflict(self, faults):
        while len(self.acknowledged) < 2 * ROOMS:
            await asyncio.sleep(0.1)
        async with asyncio.TaskGroup() as troubles:
            for fault in self.dice.sample(faults, len(faults)):
                await asyncio.sleep(self.dice.uniform(0.3, 1.2))
                server = self.servers[self.caller]
                target = self.database_in_trouble if fault == "restart" else server.in_trouble
                await target.acquire()
                trouble = troubles.create_task(getattr(self, fault)(server))
                trouble.add_done_callback(lambda _, target=target: target.release())

    async def kill(self, server):
        await server.kill()
        await server.start()

    async def pause(self, server):
        server.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(2 * LEASE)
        server.process.send_signal(signal.SIGCONT)

    async def restart(self, server):
        await asyncio.to_thread(self.postgres.crash)
        await asyncio.to_thread(self.postgres.start)

    async def cut(self, server):
        self.cuts += 1

    async def drop(self, server):
        while not self.requests:
            await asyncio.sleep(0.01)
        random.choice(list(self.requests)).cancel()


def check(rows, acknowledged):
    """List what is wrong with the stored messages, given the lines that clients were told are safe."""
    problems, rounds, lines, last_id = [], [], defaultdict(list), {}
    for room, number, parent, position, author, text, status in rows:
        if position is None or parent != last_id.get(room):
            problems.append(f"out of order: {room} message {number} does not follow the one before it")
        last_id[room] = number
        if author == "User":
            lines[text].append((room, number))
            rounds.append((f"{room} message {number}", text, []))
        elif rounds:
            rounds[-1][2].append((author, text, status))
    problems += [f"doubled: {text!r} is at {places}" for text, places in lines.items() if len(places) > 1]
    problems += [f"lost: {text!r} at {at}" for text, at in acknowledged.items() if at not in lines[text]]
    return problems + [f"interleaved: {where}: {replies}" for where, *it in rounds if (replies := stray(*it))]


def stray(line, replies):
    """Give a round's replies unless they are one server's, to this line, and by different speakers."""
    wholes = [REPLY.format(f"server{n}", "".join(re.findall(r"note(\d+)", line))) for n in range(SERVERS)]
    are_its_own = any(
        all(text == whole if status == "complete" else whole.startswith(text) for _, text, status in replies)
        for whole in wholes
    )
    return None if are_its_own and len({author for author, _, _ in replies}) == len(replies) else replies


async def run_campaign(postgres, faults, seed=0, fenced=True):
    """Give the problems found, and counts of what happened."""
    url = postgres.new_database()
    headers, timeout = {"Authorization": f"Bearer {TOKEN}"}, aiohttp.ClientTimeout(4 * LEASE)
    async with aiohttp.ClientSession(headers=headers, timeout=timeout) as client:
        with ModelServer() as model, tempfile.TemporaryDirectory() as home:
            settings = {
                "ZADAN_DB": url,
                "ZADAN_HOME": home,
                "ZADAN_TOKEN": TOKEN,
                "ZADAN_MODEL": "openai:mock",
            }
            environment = os.environ | model.env | settings | {"FENCING": "on" if fenced else "off"}
            campaign = Campaign(postgres, model, client, environment, seed)
            try:
                await campaign.run(faults)
            finally:
                await asyncio.gather(*(server.kill() for server in campaign.servers.values()))
    rows = postgres.execute(
        "SELECT name, m.id, parent, m.position, author, text, status"
        " FROM messages m JOIN rooms ON rooms.id = room ORDER BY name, m.id",
        url=url,
    )
    counts = Counter(f"{status} replies" for *_, author, _, status in rows if author != "User")
    problems = check(rows, campaign.acknowledged) + campaign.refusals
    return problems, {"acknowledged lines": len(campaign.acknowledged), **counts}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unfenced", action="store_true")
    given = parser.parse_args()
    faults = list(itertools.islice(itertools.cycle(FAULTS), given.faults))
    with Postgres() as postgres:
        problems, counts = asyncio.run(run_campaign(postgres, faults, given.seed, not given.unfenced))
    found = Counter(dict.fromkeys(("lost", "doubled", "out of order", "interleaved", "refused"), 0))
    found.update(problem.partition(":")[0] for problem in problems)
    for name, count in [*Counter(faults).items(), *counts.items(), *found.items()]:
        print(f"{name:22}{count:6}")
    print(*problems[:5], sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(launch() if sys.argv[1:2] == ["serve"] else main())
