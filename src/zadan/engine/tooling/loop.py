"""One reply with tools: call, read the results, call again, and end in words."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from zadan.engine.tooling import decision
from zadan.engine.tooling.calls import Calls
from zadan.values.events import Notice
from zadan.values.model import Request
from zadan.values.prompt import ToolResult, ToolStep

if TYPE_CHECKING:
    from zadan.engine.reply import Reply


async def answer(reply: Reply, request: Request, calls: Calls) -> None:
    loop = _with_native_calls if reply.model.abilities.calls_tools else _with_decisions
    await loop(reply, decision.as_sent(request, calls.tools, reply.model), calls)


async def _with_native_calls(reply: Reply, request: Request, calls: Calls) -> None:
    # Each request only adds to the one before it, as signed reasoning and the prompt cache both need.
    while (finish := await reply.generate(request)).calls and not request.words_only:
        step = ToolStep(reply.said, await calls.run(finish.calls), finish.opaque)
        prompt = replace(request.prompt, steps=(*request.prompt.steps, step))
        request = replace(request, prompt=prompt, words_only=calls.exhausted)
        if request.words_only:
            calls.tell(Notice(f"{reply.message.author} reached the limit on tools for one reply.", "limit"))


async def _with_decisions(reply: Reply, request: Request, calls: Calls) -> None:
    results: list[ToolResult] = []
    line = reply.history[-1].text if reply.history else ""
    while not calls.exhausted:
        chosen = await reply.ask(decision.to_choose(request, calls.tools, line, results))
        call = decision.chosen_call(chosen)
        call = call and decision.held_to(line, call, calls.tools)
        if not call or any(call == result.call for result in results):
            break
        results += await calls.run([call])
    await reply.generate(decision.to_speak(request, results))
