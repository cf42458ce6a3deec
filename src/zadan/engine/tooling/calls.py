"""Running the calls of one reply. Whatever happens, each call that starts is recorded with a result."""

import asyncio
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from zadan.decisions.prompting.quoting import defuse
from zadan.decisions.tokens import clip, count_tokens
from zadan.engine import acting
from zadan.engine.reentry import called_by
from zadan.engine.tooling.consent import Consent
from zadan.engine.tooling.leaks import new_addresses
from zadan.tools.running import within
from zadan.values.errors import ToolError
from zadan.values.events import ConsentRequested, Notice, ToolStarted
from zadan.values.messages import Message, ToolUse
from zadan.values.prompt import ToolCall, ToolResult
from zadan.values.tools import Job, Tool

if TYPE_CHECKING:
    from zadan.engine.reply import Reply
    from zadan.engine.state import RoomState

MAX_STEPS = 5
MAX_PARALLEL = 16
MAX_RESULT_TOKENS = 4000
MIN_RESULT_TOKENS = 60  # Enough for an error message, or a few events.

_STOPPED = "The reply was stopped before this call finished. If it was running, it may have taken effect."
_CUT = "\n(Too long: the part at […] is missing.)"


class Calls:
    def __init__(self, state: RoomState, consent: Consent, reply: Reply, tools: Sequence[Tool]) -> None:
        self.tools = tools
        self._state, self._consent, self._reply = state, consent, reply
        self._by_name = {tool.spec.name: tool for tool in tools}
        self._steps: list[list[ToolUse]] = []
        self._numbers = itertools.count(len(reply.message.tools) + 1)
        self._spare = reply.spare
        self._recording = asyncio.Lock()

    @property
    def exhausted(self) -> bool:
        """Tell whether it is time to answer in words, for lack of steps or of room in the prompt."""
        return len(self._steps) >= MAX_STEPS or (bool(self._steps) and self._spare < MIN_RESULT_TOKENS)

    def tell(self, notice: Notice) -> None:
        self._state.publish(notice)

    async def run(self, calls: Sequence[ToolCall]) -> tuple[ToolResult, ...]:
        """Run one step's calls: together, or in their order if any of them changes something."""
        calls, too_many = calls[:MAX_PARALLEL], calls[MAX_PARALLEL:]
        self._steps.append([])
        self._spare -= sum(count_tokens(call.name + call.arguments) for call in calls)
        # A third is kept back for later steps.
        share = max(MIN_RESULT_TOKENS, min(MAX_RESULT_TOKENS, self._spare * 2 // 3 // len(calls)))
        seen = [*self._reply.history, self._reply.message]
        if any(self._changes(call.name) for call in calls):
            results = [await self._run(call, share, seen) for call in calls]
        else:
            results = await _together([asyncio.create_task(self._run(call, share, seen)) for call in calls])
        self._spare -= sum(count_tokens(result.text) for result in results)
        refusal = f"Not run: at most {MAX_PARALLEL} calls can be made at once."
        return (*results, *(ToolResult(call, refusal, failed=True) for call in too_many))

    async def _run(self, call: ToolCall, tokens: int, seen: Sequence[Message]) -> ToolResult:
        arguments = parse_arguments(call.arguments)
        # A model's own ids can repeat, so faces and the store get ones that don't.
        call_id = self._consent.call_id(f"{self._reply.message.id}.{next(self._numbers)}")
        use = ToolUse(
            call_id, call.name, arguments or {}, _STOPPED, failed=True, by=acting.seat(self._state.snapshot)
        )
        self._state.publish(ToolStarted(self._reply.message.id, use.id, use.name, use.arguments))
        try:
            if arguments is None:
                use = replace(
                    use, result="Not run: the arguments are not a whole JSON object. Send them again."
                )
            else:
                use = self._repeated(use) or await self._attempt(use, seen)
            use = replace(use, result=_fit(use.result, tokens))
        finally:
            self._steps[-1].append(use)
            await _despite_cancelling(asyncio.create_task(self._record(use)))
        # Servers refuse a follow-up that holds empty or broken arguments.
        return ToolResult(
            call if arguments else replace(call, arguments="{}"), defuse(use.result), use.failed
        )

    def _repeated(self, use: ToolUse) -> ToolUse | None:
        """Answer from memory a change that this reply already asked for, or a model stuck on one call."""
        changes = self._changes(use.name)
        for earlier in itertools.chain(*(self._steps if changes else self._steps[-2:-1])):
            if (earlier.name, earlier.arguments) == (use.name, use.arguments) and (
                changes or not earlier.failed
            ):
                again = "You already made this call, so it was not run again. It gave: "
                return replace(earlier, id=use.id, result=again + earlier.result.removeprefix(again))
        return None

    async def _attempt(self, use: ToolUse, seen: Sequence[Message]) -> ToolUse:
        try:
            if not (tool := self._by_name.get(use.name)):
                raise ToolError(
                    f"There is no tool called {use.name!r}. Choose from {', '.join(self._by_name)}."
                )
            job = tool.bind(use.arguments)
            await self._seek_consent(use, tool, job, seen)
            # From here on, even an error may quote a stranger.
            use = replace(use, outside=tool.traits.outside)
            if tool.traits.changes:
                await self._reply.foresee(use)
            with called_by(self._state):
                output = await within(tool.traits.seconds, job.run)
        except ToolError as error:
            return replace(use, result=str(error) or "The tool failed.")
        return replace(use, result=output.text or "(nothing)", failed=False, sources=output.sources)

    async def _seek_consent(self, use: ToolUse, tool: Tool, job: Job, seen: Sequence[Message]) -> None:
        addresses = new_addresses(tool.traits, use.arguments, seen, use.by)
        if not (addresses or tool.traits.changes):
            return
        message = self._reply.message
        why = [f"{message.author} wants to use {use.name}."]
        if job.preview:
            why.append((await within(tool.traits.seconds, job.preview)).text)
        if addresses:
            why.append(f"It has read outside text, and this may send private data to {', '.join(addresses)}.")
        # "Always" for one address says nothing about the next.
        grants = {f"{use.name} {address}" for address in addresses} | (
            {use.name} if tool.traits.changes else set()
        )
        question = ConsentRequested(
            message.id, use.id, message.author, use.name, use.arguments, " ".join(why)
        )
        await self._consent.require(question, frozenset(grants))

    async def _record(self, use: ToolUse) -> None:
        async with self._recording:
            await self._reply.record(use)

    def _changes(self, name: str) -> bool:
        return name in self._by_name and self._by_name[name].traits.changes


def parse_arguments(text: str) -> dict[str, Any] | None:
    """Read a call's arguments, where empty and null mean that there are none. None means broken."""
    try:
        return msgspec.json.decode(text.strip() or "null", type=dict[str, Any] | None) or {}
    except msgspec.DecodeError, UnicodeError, RecursionError:
        return None


def _fit(text: str, tokens: int) -> str:
    ample = tokens * 8  # More characters than could fit, so that 50 MB are never counted.
    if len(text) > 2 * ample:
        text = text[:ample] + text[-ample:]
    text = text.encode(errors="replace").decode()  # Half a surrogate pair can't be stored or sent.
    return text if count_tokens(text) <= tokens else clip(text, tokens - count_tokens(_CUT)) + _CUT


async def _together(tasks: list[asyncio.Task[ToolResult]]) -> list[ToolResult]:
    # Unlike a plain gather this waits for every task, and unlike a TaskGroup it raises errors unwrapped.
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]


async def _despite_cancelling(task: asyncio.Task[None]) -> None:
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.wait([task])
        raise
