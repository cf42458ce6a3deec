import itertools
import re
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import zadan
from tests.support.chatter import authors, chat_on, settle, summarising
from tests.support.scripted import ScriptedModel
from zadan import Cast, Character, Room

NAMES = ("Mirel", "Tobin", "Oda")


def test_a_whisper_outlives_the_window_and_reaches_nobody_else(open_room):
    def answer(request):
        knows = "blue pot" in str(request.prompt)
        return "The blue pot." if knows and (request.background or len(model.requests) == 1) else "Hm."

    model = ScriptedModel(answer)
    room = open_room(model, context=900)
    room.whisper("Mirel", "The key is under the blue pot.")
    chat_on(room, 40)

    assert "under the blue pot" in str(room.prompt("Mirel", "Where is the key?"))
    assert "blue pot" in room.run(zadan.summaries)["Mirel"]
    assert "blue pot" not in str(room.prompt("Tobin", "Where is the key?"))
    assert not any(
        "blue pot" in str(each.prompt) for each in model.requests if each.prompt.prefill == "Tobin:"
    )


def test_one_who_left_knows_before_and_after_but_not_the_gap(open_room):
    room = open_room(ScriptedModel())
    room.say("Oda, good morning.")
    room.run(zadan.leave, "Oda")
    assert authors(room.say("Everyone, plan her surprise party.")) == ["Mirel", "Tobin"]
    room.run(zadan.join, "Oda")
    room.say("Oda, welcome back.")

    prompt = str(room.prompt("Oda", "What party did we plan?"))
    assert "good morning" in prompt
    assert "welcome back" in prompt
    assert "surprise" not in prompt
    assert len(room.messages()) == 7


def test_no_secret_or_tool_result_enters_a_summary_or_the_choice_of_speaker(open_room):
    model = summarising()
    cast = Cast([Character("Tobin", secret="He can't swim."), Character("Oda")], policy="model")
    room = open_room(model, cast=cast, context=900)
    chat_on(room, 25)
    room.whisper("Oda", "The crates hold saffron.")
    room.say("The tide is turning.")

    side_requests = [str(each.prompt) for each in model.requests if not each.prompt.prefill]
    assert any("Who speaks next" in prompt for prompt in side_requests)
    assert any("Write a summary" in prompt for prompt in side_requests)
    assert not any("swim" in prompt for prompt in side_requests)
    assert not any("saffron" in prompt for prompt in side_requests if "Who speaks next" in prompt)


class Gossip:
    """Plays a room against a model that repeats every marker it sees, and tracks who may know each."""

    def __init__(self, folder):
        self.path, self.count = Path(folder) / "chat.db", itertools.count()
        self.audience, self.away, self.erased = {}, set(), set()
        self.model = ScriptedModel(self.answer)
        self.reopen()

    def answer(self, request):
        if request.background:
            return " ".join(["So far:", *sorted(markers(request.prompt))])
        # A reply that repeated a whisper aloud would make it public, so replies bring markers of their own.
        is_whisper = "whispers back" in request.prompt.turns[-1].text.rpartition("\n")[2]
        speaker = request.prompt.prefill.rstrip(":")
        self.check(speaker, request.prompt)
        return self.line({speaker} if is_whisper else set(NAMES) - self.away)

    def line(self, audience):
        marker = f"mk{next(self.count)}x"
        self.audience[marker] = audience
        return f"the harbour password we chose today, for what that is worth, is {marker}."

    def check(self, name, prompt):
        on_branch = self.on_branch
        for marker in markers(prompt):
            assert name in self.audience[marker], f"{name} was sent {marker}"
            assert marker in on_branch or int(marker[2:-1]) >= self.newest, f"{marker} is off the branch"

    def reopen(self, *_):
        if room := getattr(self, "room", None):
            room.close()
        self.room = Room("quay", [*map(Character, NAMES)], model=self.model, db=self.path, context=650)

    def act(self, action, name, pick):
        chat = self.room.messages()
        self.on_branch, self.newest = markers(chat), len(self.audience)
        getattr(self, action)(name, chat[pick % len(chat)] if chat else None)
        settle(self.room)

    def say(self, name, _):
        self.room.say(f"{name}, what was the password? Now {self.line(set(NAMES) - self.away)}")

    def whisper(self, name, _):
        if name not in self.away:
            self.room.whisper(name, self.line({name}))

    def leave(self, name, _):
        self.room.run(zadan.leave, name)
        self.away.add(name)

    def join(self, name, _):
        self.room.run(zadan.join, name)
        self.away.discard(name)

    def retry(self, _, message):
        if message and self.room.messages()[-1].author not in self.away:
            last = self.room.messages()[-1]
            self.on_branch -= markers([last]) if last.author in NAMES else set()
            self.room.retry()

    def edit(self, _, message):
        if message:
            self.room.edit(message.id, self.line(self.audience[markers([message]).pop()]))

    def forget(self, _, message):
        if message:
            self.room.forget(message.id)
            self.erased |= markers([message])


def markers(source):
    return set(re.findall(r"mk\d+x", str(source)))


ACTIONS = ["say"] * 6 + ["whisper"] * 3 + ["leave", "join", "join", "retry", "edit", "forget", "reopen"]


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from(ACTIONS), st.sampled_from(NAMES), st.integers(-6, 1)),
        min_size=25,
        max_size=40,
    )
)
def test_no_marker_reaches_a_prompt_that_should_lack_it_and_none_is_lost(actions):
    with tempfile.TemporaryDirectory() as folder:
        game = Gossip(folder)
        for action in actions:
            game.act(*action)
            game.on_branch, game.newest = markers(game.room.messages()), len(game.audience)
            for name in NAMES:
                game.check(name, game.room.prompt(name, "What was the harbour password?"))
        game.room.close()

        assert markers(game.path.read_bytes()) == game.audience.keys() - game.erased


def test_a_retry_after_a_return_stays_among_those_who_were_there(open_room):
    room = open_room(ScriptedModel(["A surprise party it is."]))
    room.run(zadan.leave, "Oda")
    room.say("Mirel, plan something for her.")
    room.run(zadan.join, "Oda")

    room.retry()
    assert "surprise" not in str(room.prompt("Oda"))
    room.edit(1, "Mirel, plan it for Friday.")
    assert authors(room.retry()) == ["Mirel"]
    assert "surprise" not in str(room.prompt("Oda"))


def test_a_newcomer_who_shares_only_an_alias_inherits_nothing(open_room):
    open_room(ScriptedModel(), cast=[Character("Mirel", aliases=["Doc"])]).whisper("Doc", "The blue pot.")

    room = open_room(ScriptedModel(), cast=[Character("Oda", aliases=["Doc"])])

    assert "blue pot" not in str(room.prompt("Oda"))
    assert authors(room.messages()) == ["User", "Mirel"]
