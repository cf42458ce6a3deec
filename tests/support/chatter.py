"""Filling a room with talk, and reading what its model was sent."""

from tests.support.scripted import ScriptedModel


def chat_on(room, rounds, to="Tobin"):
    for number in range(rounds):
        room.say(f"{to}, the weather is mild and the boats are slow on day {number} of this long week.")
        settle(room)


def settle(room):
    """Wait for any summary that the last round started."""

    async def wait(opened):
        await (await opened.rounds()).summaries.settle(10)

    room.run(wait)


def summarising(reply="Quite so.", summary="They spoke of boats."):
    """A model that gives `summary`, or what that function makes of the request, when asked for one."""

    def answer(request):
        if not request.background:
            return reply
        return summary(request) if callable(summary) else summary

    return ScriptedModel(answer)


def authors(messages):
    return [message.author for message in messages]


def texts(messages):
    return [message.text for message in messages]
