"""CPU time for one stored reply of 60 chunks, in process, beside LangChain and AutoGen.

Each contender gets a process of its own and a store that already holds 10, 10,000 or 100,000 messages, and
streams from a mock on loopback, whose chunks come in a burst or 3 ms apart. The figure is the median of the
process's CPU time, all threads included, over 15 replies after 3 to warm up. The peers send a window of 14
messages; zadan has its defaults, so it sends up to 8,000 tokens.
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.rig import history, mock_model, peers_program

WINDOW, WARM_UP, REPLIES = 14, 3, 15


@asynccontextmanager
async def zadan_room(stored, folder):
    from zadan import AsyncRoom, import_file

    rows = ({"author": ("User", "John")[number % 2], "text": text} for number, text in enumerate(stored))
    (folder / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    async with AsyncRoom("bench", "friends", model="openai:mock", db=folder / "zadan.db") as room:
        await import_file((await room.state()).database, folder / "log.jsonl", room="bench")
        yield room.say


@asynccontextmanager
async def zadan_blocking(stored, folder):
    from zadan import Room

    async def say(text):
        room.say(text)

    async with zadan_room(stored, folder):
        pass
    with Room("bench", db=folder / "zadan.db") as room:
        yield say


@asynccontextmanager
async def langchain(stored, folder):
    from langchain.agents import create_agent
    from langchain.agents.middleware import wrap_model_call
    from langchain_core.messages import AIMessage, HumanMessage, trim_messages
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.sqlite import SqliteSaver

    @wrap_model_call
    def last_few(request, handler):
        kept = trim_messages(request.messages, max_tokens=WINDOW, token_counter=len, strategy="last")
        return handler(request.override(messages=kept))

    async def say(text):
        assert list(agent.stream({"messages": [HumanMessage(text)]}, thread, stream_mode="messages"))

    thread = {"configurable": {"thread_id": "bench"}}
    with SqliteSaver.from_conn_string(str(folder / "langchain.db")) as saver:
        agent = create_agent(ChatOpenAI(model="mock"), middleware=[last_few], checkpointer=saver)
        messages = [(AIMessage if number % 2 else HumanMessage)(text) for number, text in enumerate(stored)]
        agent.update_state(thread, {"messages": messages})
        yield say


@asynccontextmanager
async def autogen_team(stored, folder):
    from autogen_agentchat.teams import RoundRobinGroupChat

    team = RoundRobinGroupChat(
        [autogen_agent(name, stored) for name in ("John", "Emily", "Oda")], max_turns=1
    )
    yield autogen_saying(team, folder)


@asynccontextmanager
async def autogen_alone(stored, folder):
    yield autogen_saying(autogen_agent("John", stored), folder)


def autogen_agent(name, stored):
    from autogen_agentchat.agents import AssistantAgent
    from autogen_core.model_context import BufferedChatCompletionContext
    from autogen_core.models import UserMessage
    from autogen_ext.models.openai import OpenAIChatCompletionClient

    abilities = dict.fromkeys(("vision", "function_calling", "json_output", "structured_output"), False)
    client = OpenAIChatCompletionClient(model="mock", model_info=abilities | {"family": "unknown"})
    context = BufferedChatCompletionContext(
        WINDOW, [UserMessage(content=text, source="user") for text in stored]
    )
    return AssistantAgent(name, client, model_context=context, model_client_stream=True)


def autogen_saying(runner, folder):
    async def say(text):
        assert [event async for event in runner.run_stream(task=text)]
        (folder / "autogen.json").write_text(json.dumps(await runner.save_state(), default=str))

    return say


CONTENDERS = {
    each.__name__: each for each in (zadan_room, zadan_blocking, langchain, autogen_team, autogen_alone)
}


async def measure(name, stored):
    costs = []
    async with CONTENDERS[name](history(stored), Path(os.environ["ZADAN_HOME"])) as say:
        for text in history(WARM_UP + REPLIES):
            start = time.process_time()
            await say(f"John, {text}")
            costs.append(time.process_time() - start)
    print(statistics.median(costs[WARM_UP:]) * 1000)


def run(name, stored, pace=0.0):
    python = sys.executable if name.startswith("zadan") else peers_program("python")
    with mock_model(pace) as environment:
        command = [python, "-m", "benchmarks.reply_cost", name, str(stored)]
        return f"{float(subprocess.check_output(command, env=environment)):9.2f}"


def main():
    print(f"{'CPU ms, stored:':16}{'10':>9}{'10, paced':>10}{'10,000':>10}{'100,000':>10}")
    for name in CONTENDERS:
        largest = [run(name, 100_000)] if name == "zadan_room" else []
        print(f"{name:15}", run(name, 10), run(name, 10, pace=0.003), run(name, 10_000), *largest, flush=True)


if __name__ == "__main__":
    asyncio.run(measure(sys.argv[1], int(sys.argv[2]))) if sys.argv[1:] else main()
