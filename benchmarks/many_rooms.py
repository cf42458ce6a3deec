"""Many rooms streaming at once through `zadan serve`, beside as many direct calls to the same mock model.

Every room has a reader of its events, and all are sent a line at the same instant over the HTTP API. The mock
answers each with 60 words, 50 ms apart. A word's delay runs from sending the line to reading the word, less
the mock's pauses before it, so it includes storing the line, building the prompt and waiting behind other
rooms. One round warms up, and three are measured. A reply is lost unless its 60 words arrive and are stored.

The first room has two more readers. One never reads until the end, and is sent more than its connection can
hold. The other resets its connection in the middle of a reply. Memory is the largest resident size of one
server, sampled every 50 ms. The mock, the readers and the servers share this computer's cores.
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
from itertools import cycle

import aiohttp
import psutil
from yarl import URL

from benchmarks.rig import CHUNKS, mock_model

PACE, ROUNDS, PATIENCE = 0.05, 3, 120
TOKEN = "benchmark"
LINE = "John, tell me about your day."
FLOOD = f"{LINE} {'and so on ' * 60_000}"


@contextmanager
def zadan_serve(environment, *options):
    """Yield the address of a server, and its process."""
    command = [sys.executable, "-m", "zadan", "serve", "--port", "0", "--model", "openai:mock", *options]
    environment = environment | {"ZADAN_TOKEN": TOKEN}
    with psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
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
    def __init__(self, client, server, name):
        self.client, self.name, self.url, self.replies = client, name, server / "api/rooms" / name, []

    async def open(self):
        (await self.client.post(self.url.parent, json={"name": self.name, "cast": "friends"})).release()
        self._events = events(await self.client.get(self.url / "events", read_bufsize=2**20))
        await anext(self._events)

    async def say(self, text=LINE):
        self.replies.append(reply := Reply())
        sent, _ = await asyncio.gather(
            self.client.post(self.url / "messages", json={"text": text}), self._read()
        )
        sent.release()
        return reply

    async def _read(self):
        while (event := await anext(self._events))["type"] != "RoundFinished":
            if event["type"] == "TextDelta":
                self.replies[-1].hear(event["text"])

    async def lost(self):
        async with self.client.get(self.url / "messages") as response:
            stored = {each["text"] for each in (await response.json())["messages"]}
        return sum(len(each.delays) != CHUNKS or each.text not in stored for each in self.replies)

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


async def through_zadan(client, servers, count):
    """Give the measured replies, how many of all were lost, and whether the slow reader caught up."""
    names = (f"room {time.time_ns()} {number}" for number in range(count))
    rooms = [Room(client, server, name) for name, server in zip(names, cycle(servers))]
    await asyncio.gather(*(room.open() for room in rooms))
    first, replies = rooms[0], []
    with first.idle_reader() as slow, first.idle_reader() as vanishing:
        await asyncio.gather(first.say(FLOOD), *(room.say() for room in rooms[1:]))
        asyncio.get_running_loop().call_later(CHUNKS * PACE * 0.8, vanish, vanishing)
        for _ in range(ROUNDS):
            replies += await asyncio.gather(*(room.say() for room in rooms))
        caught_up = any(first.replies[-1].text.encode() in line for line in slow.makefile("rb"))
    return replies, sum(await asyncio.gather(*(room.lost() for room in rooms))), caught_up


async def sample_memory(processes, sizes):
    while True:
        sizes += [process.memory_info().rss for process in processes]
        await asyncio.sleep(0.05)


def percentiles(replies):
    """In milliseconds: the median and 99th percentile of the first word, and then of every word."""
    firsts, every = [each.delays[0] for each in replies], [delay for each in replies for delay in each.delays]
    return [statistics.quantiles(delays, n=100)[at] * 1000 for delays in (firsts, every) for at in (49, 98)]


async def measure(mock, servers, count):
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
        cpu = -sum(sum(process.cpu_times()[:2]) for process in processes)
        replies, lost, caught_up = await through_zadan(client, addresses, count)
        cpu += sum(sum(process.cpu_times()[:2]) for process in processes)
        sampling.cancel()
    rows = {"direct": percentiles(direct[count:]), "through zadan": percentiles(replies)}
    rows["added"] = [ours - theirs for theirs, ours in zip(*rows.values(), strict=True)]
    print(f"{'Delay, ms':14}{'first word p50':>16}{'p99':>8}{'every word p50':>16}{'p99':>8}")
    for name, figures in rows.items():
        print("{:14}{:16.0f}{:8.0f}{:16.0f}{:8.0f}".format(name, *figures))
    total = count * (1 + ROUNDS)
    print(f"{count} rooms: {lost} of {total} replies lost; the slow reader caught up: {caught_up}")
    print(f"Peak memory {max(sizes) / 1e6:.0f} MB; {cpu / total * 1000:.1f} ms of server CPU for each reply")
    return bool(lost) or not caught_up


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--rooms", type=int, default=200)
    parser.add_argument("--servers", type=int, default=1, help="The rooms are dealt out among them.")
    parser.add_argument("--db", help="For the servers to share. A new SQLite file by default.")
    given = parser.parse_args()
    with mock_model(PACE) as environment, ExitStack() as running:
        environment["ZADAN_DB"] = given.db or f"{environment['ZADAN_HOME']}/zadan.db"
        servers = [running.enter_context(zadan_serve(environment)) for _ in range(given.servers)]
        return asyncio.run(measure(environment["OPENAI_BASE_URL"], servers, given.rooms))


if __name__ == "__main__":
    sys.exit(main())
