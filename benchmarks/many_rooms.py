"""Many rooms streaming at once through `zadan serve`, beside as many direct calls to the same mock model.

Every room has a reader of its events, and all are sent a line at the same instant over the HTTP API. The mock
answers each with 60 words, 50 ms apart. A word's delay runs from sending the line to reading the word, less
the mock's pauses before it, so it includes storing the line, building the prompt and waiting behind other
rooms. One round warms up, and three are measured. A room is damaged unless its reader got 60 words for
each line, and it stores just those lines and replies, in order.

With `--postgres` the servers share a new PostgreSQL, which flushes to the disk. With two servers, the rooms'
readers are dealt out among them and each room's lines go to them in turn, so half of all replies are relayed.

The first room has two more readers. One never reads until the end, and is sent more than its connection can
hold. It must catch up, unless it has been stuck for so long that a server hangs up. The other resets its
connection in the middle of a reply. Memory is the largest resident size of one server, sampled every 50 ms.
The mock, the readers, the servers and the database share this computer's cores.
"""

import argparse
import asyncio
import json
import socket
import statistics
import struct
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import aiohttp
import psutil
from yarl import URL

from benchmarks.rig import CHUNKS, mock_model
from tests.support.postgres import Postgres
from zadan.web.api.stream import STUCK_SECONDS

PACE, ROUNDS, PATIENCE = 0.05, 3, 600
TOKEN = "benchmark"
LINE = "John, tell me about your day."
FLOOD = f"{LINE} {'and so on ' * 60_000}"


@contextmanager
def zadan_serve(environment, *options):
    """Yield the address of a server, and its process."""
    command = [sys.executable, "-m", "zadan", "serve", "--port", "0", "--model", "openai:mock", *options]
    environment = environment | {"ZADAN_TOKEN": TOKEN}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with psutil.Popen(command, env=environment, text=True, **pipes) as server:
        try:
            yield URL(server.stdout.readline().strip()).origin(), server
        finally:
            server.terminate()


async def events(response):
    async for line in response.content:
        if line.startswith(b"data: {"):
            yield json.loads(line[6:])


class Reply:
    def __init__(self):
        self.text, self.delays, self._sent = "", [], time.perf_counter()

    def hear(self, piece):
        self.text += piece
        for _ in piece.split():
            self.delays.append(time.perf_counter() - self._sent - len(self.delays) * PACE)


async def call_directly(client, url):
    reply, body = Reply(), {"model": "mock", "stream": True, "messages": [{"role": "user", "content": LINE}]}
    async with client.post(f"{url}/chat/completions", json=body) as response:
        async for event in events(response):
            reply.hear("".join(choice["delta"].get("content", "") for choice in event["choices"]))
    return reply


class Room:
    def __init__(self, client, servers, number):
        self.client, self.name, self.replies = client, f"room {time.time_ns()} {number}", []
        self._urls = [server / "api/rooms" / self.name for server in servers]
        self.url = self._urls[number % len(servers)]

    async def open(self):
        (await self.client.post(self.url.parent, json={"name": self.name, "cast": "friends"})).release()
        self._events = events(await self.client.get(self.url / "events", read_bufsize=2**20))
        await anext(self._events)

    async def say(self, text=LINE):
        self.replies.append(reply := Reply())
        url = self._urls[len(self.replies) % len(self._urls)] / "messages"
        sent, _ = await asyncio.gather(self.client.post(url, json={"text": text}), self._read(reply))
        sent.release()
        return reply

    async def _read(self, reply):
        while (event := await anext(self._events))["type"] != "RoundFinished":
            if event["type"] == "TextDelta":
                reply.hear(event["text"])
            elif event["type"] == "Resync":  # It stands in for the events that a server missed.
                lines = [*event["messages"], *filter(None, [event["reply"]])]
                if len(lines) == 2 * len(self.replies):
                    reply.hear(lines[-1]["text"][len(reply.text) :])
                    if not event["busy"]:
                        return

    async def is_damaged(self):
        async with self.client.get(self.url / "messages") as response:
            stored = [each["text"] for each in (await response.json())["messages"]]
        expected = [text for reply in self.replies for text in (LINE, reply.text)]
        is_whole = all(len(reply.text.split()) == CHUNKS for reply in self.replies)
        return not is_whole or [LINE if text.startswith(LINE) else text for text in stored] != expected

    def idle_reader(self):
        """Ask for the events over a connection that holds little, and read none of them."""
        reader = socket.socket()
        reader.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        reader.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)  # The sender sizes its buffer by this.
        reader.settimeout(PATIENCE)
        reader.connect((self.url.host, self.url.port))
        headers = f"Host: {self.url.host}\r\nAuthorization: Bearer {TOKEN}"
        reader.sendall(f"GET {self.url.raw_path}/events HTTP/1.0\r\n{headers}\r\n\r\n".encode())
        return reader


def vanish(reader):
    reader.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    reader.close()


def fate_of(slow_reader, last_reply, seconds):
    if any(last_reply.encode() in line for line in slow_reader.makefile("rb")):
        return "caught up"
    return "was dropped, as is due" if seconds > STUCK_SECONDS else "was LOST"


async def through_zadan(client, servers, count):
    """Give the measured replies, their rate, the damaged rooms' count, and the slow reader's fate."""
    rooms = [Room(client, servers, number) for number in range(count)]
    await asyncio.gather(*(room.open() for room in rooms))
    first, replies, flooded = rooms[0], [], time.perf_counter()
    with first.idle_reader() as slow, first.idle_reader() as vanishing:
        await asyncio.gather(first.say(FLOOD), *(room.say() for room in rooms[1:]))
        asyncio.get_running_loop().call_later(CHUNKS * PACE * 0.8, vanish, vanishing)
        began = time.perf_counter()
        for _ in range(ROUNDS):
            replies += await asyncio.gather(*(room.say() for room in rooms))
        rate = len(replies) / (time.perf_counter() - began)
        fate = fate_of(slow, first.replies[-1].text, time.perf_counter() - flooded)
    return replies, rate, sum(await asyncio.gather(*(room.is_damaged() for room in rooms))), fate


async def sample_memory(processes, sizes):
    while True:
        sizes += [process.memory_info().rss for process in processes]
        await asyncio.sleep(0.05)


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def database_processes(postgres):
    main = postgres and psutil.Process(postgres.process.pid)
    return [main, *main.children()] if main else []


def percentiles(replies):
    """In milliseconds: the median and 99th percentile of the first word, and then of every word."""
    firsts, every = [each.delays[0] for each in replies], [delay for each in replies for delay in each.delays]
    return [statistics.quantiles(delays, n=100)[at] * 1000 for delays in (firsts, every) for at in (49, 98)]


async def measure(mock, servers, count, postgres):
    addresses, processes = zip(*servers, strict=True)
    headers = {"Authorization": f"Bearer {TOKEN}"}
    connector = aiohttp.TCPConnector(limit=0, force_close=True)  # Both ways pay for a new connection.
    async with (
        asyncio.timeout(PATIENCE),
        aiohttp.ClientSession(connector=connector, headers=headers, raise_for_status=True) as client,
    ):
        direct, sizes = [], []
        for _ in range(1 + ROUNDS):
            direct += await asyncio.gather(*(call_directly(client, mock) for _ in range(count)))
        sampling = asyncio.create_task(sample_memory(processes, sizes))
        before = cpu_seconds(processes), cpu_seconds(database_processes(postgres))
        replies, rate, damaged, fate = await through_zadan(client, addresses, count)
        after = cpu_seconds(processes), cpu_seconds(database_processes(postgres))
        sampling.cancel()
    rows = {"direct": percentiles(direct[count:]), "through zadan": percentiles(replies)}
    rows["added"] = [ours - theirs for theirs, ours in zip(*rows.values(), strict=True)]
    print(f"{'Delay, ms':14}{'first word p50':>16}{'p99':>8}{'every word p50':>16}{'p99':>8}")
    for name, figures in rows.items():
        print("{:14}{:16.0f}{:8.0f}{:16.0f}{:8.0f}".format(name, *figures))
    ours, theirs = (
        (end - start) / count / (1 + ROUNDS) * 1000 for start, end in zip(before, after, strict=True)
    )
    print(f"{count} rooms, {damaged} damaged; {rate:.0f} replies a second; the slow reader {fate}")
    print(f"Peak memory {max(sizes) / 1e6:.0f} MB; {ours:.1f} ms of server CPU for each reply")
    if postgres:  # A server keeps every connection that it has opened, so this is the peak.
        [(held,)] = postgres.execute("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'zadan'")
        print(f"{held} connections; {theirs:.1f} ms of PostgreSQL's CPU for each reply")
    return bool(damaged) or "LOST" in fate


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--rooms", type=int, default=200)
    parser.add_argument("--servers", type=int, default=1, help="The rooms are dealt out among them.")
    parser.add_argument("--postgres", action="store_true", help="In place of a new SQLite file.")
    given = parser.parse_args()
    with mock_model(PACE) as environment, ExitStack() as running:
        postgres = given.postgres and running.enter_context(Postgres(fsync="on", shared_buffers="128MB"))
        environment["ZADAN_DB"] = postgres.url if postgres else f"{environment['ZADAN_HOME']}/zadan.db"
        servers = [running.enter_context(zadan_serve(environment)) for _ in range(given.servers)]
        return asyncio.run(measure(environment["OPENAI_BASE_URL"], servers, given.rooms, postgres))


if __name__ == "__main__":
    sys.exit(main())
