import openai
import pytest

from tests.support.server import Calls, Error, Hang

ROOM = "room/dawn"
CALENDAR = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:test\r\nEND:VCALENDAR\r\n"


def texts(served):
    return [each["text"] for each in served.api.get("/api/rooms/dawn/messages").json()["messages"]]


@pytest.fixture
def room(served):
    served.api.post("/api/rooms", json={"name": "dawn"}).raise_for_status()


def test_a_room_is_made_on_first_use_and_takes_only_the_last_user_message(answer, served, model):
    assert answer("Ines, remember saffron.", model=ROOM) == "Ines: Okay."
    answer({"role": "system", "content": "Unheard."}, "Unheard.", "Bram, what was it?", model=ROOM)
    assert texts(served)[1:] == ["Ines, remember saffron.", "Okay.", "Bram, what was it?", "Okay."]
    assert "saffron" in model.requests[1].text
    assert "Unheard" not in model.requests[1].text


def test_a_refused_request_makes_no_room(ask, served):
    with pytest.raises(openai.BadRequestError, match="last user message"):
        ask({"role": "system", "content": "Hello."}, model=ROOM)
    assert served.api.get("/api/rooms").json() == []


def test_sampling_holds_for_one_request(ask, model):
    ask("Ines?", model=ROOM, temperature=0, top_p=0.5, max_completion_tokens=50)
    ask("Ines?", model=ROOM)
    fields = ("temperature", "top_p", "max_tokens", "max_completion_tokens")
    first, second = ([each.body[name] for name in fields if name in each.body] for each in model.requests)
    assert (first, second) == ([0, 0.5, 50], [0.4])


def test_the_round_shows_live_in_the_room_and_outlives_the_client(room, ask, served, model):
    model.script = [held := Hang("Calm for ", then="now.")]
    with served.events("dawn") as page:
        page.until("Resync")
        ask("Ines, how is the sea?", model=ROOM, stream=True).close()
        assert page.until("TextDelta")[-1]["text"] == "Calm for"
        held.release()
        page.until("RoundFinished")
    assert texts(served)[-1] == "Calm for now."


def test_a_round_that_the_page_stops_does_not_pass_as_complete(ask, served, model):
    model.script = [Hang("Calm for ")]
    stream = ask("Ines, how is the sea?", model=ROOM, stream=True)
    served.api.post("/api/rooms/dawn/stop").raise_for_status()
    with pytest.raises(openai.APIError, match="stopped"):
        list(stream)


def test_a_failed_request_stores_its_line_once(answer, served, model):
    model.script = [Error(403)]
    with pytest.raises(openai.InternalServerError):
        answer("Ines?", model=ROOM)
    assert texts(served)[1:] == ["Ines?"]


def test_a_line_that_nobody_can_answer_is_an_error(room, answer, served):
    for name in ("Ines", "Bram", "美咲"):
        served.api.post("/api/rooms/dawn/commands", json={"text": f"/mute {name}"}).raise_for_status()
    with pytest.raises(openai.ConflictError, match="muted"):
        answer("Hello?", model=ROOM)


class TestConsent:
    @pytest.fixture
    def options(self, tmp_path):
        (tmp_path / "mine.ics").write_text(CALENDAR)
        return {"calendars": [tmp_path / "mine.ics"]}

    @pytest.mark.parametrize("name", [ROOM, "quay"])
    def test_nobody_is_asked_even_while_the_page_is_open(self, room, ask, served, model, tmp_path, name):
        model.script = [Calls(("add_event", {"title": "Tea", "when": "tomorrow 3pm"})), "I may not."]
        with served.events("dawn") as page:
            page.until("Resync")
            assert ask("Ines, add tea.", model=name).choices[0].message.content == "Ines: I may not."
        assert "needs the person's permission" in model.requests[1].text
        assert "Tea" not in (tmp_path / "mine.ics").read_text()
