import pytest

from tests.accounts.community import Community, following, make_room, ok
from tests.support.postgres import Postgres
from tests.support.server import Hang
from tests.web.serving import TOKEN, lines_of, say_and_wait
from zadan.cli import run


def test_an_invitation_survives_a_preview_and_works_once(server):
    link, first, second = server.link("Ana"), server.client(), server.client()
    form = {"invitation": link.rpartition("=")[2]}

    assert "Ana" in second.get(link).text
    cookie = first.post("/", data=form).headers.get_list("set-cookie")[-1]

    assert "HttpOnly" in cookie and "SameSite" in cookie
    assert ok(first.get("/api/me"))["account"]["name"] == "Ana"
    assert second.post("/", data=form).status_code == second.get(link).status_code == 401


def test_a_new_invitation_voids_the_last_and_one_runs_out(server, monkeypatch):
    old = server.link("Ana")
    monkeypatch.setattr("zadan.store.accounts.DAY", -1)
    new = server.link("ana")
    assert server.client().get(old).status_code == server.client().get(new).status_code == 401
    assert [each["name"] for each in ok(server.api.get("/api/people"))["people"]] == ["Ana"]


@pytest.mark.parametrize("name", ["", "User", "Ana: hi", "Ana（host）", "a\u202eb", "x" * 101])
def test_a_name_that_could_pass_for_another_is_refused(model, name):
    with Community() as server:
        assert server.api.post("/api/people", json={"name": name}).status_code == 400


def test_a_pasted_token_signs_in_a_second_browser_but_a_link_to_it_does_not(server, ana):
    token, browser = ana.headers["authorization"].removeprefix("Bearer "), server.client()
    browser.get("/", params={"token": TOKEN})

    browser.get("/", params={"token": token})
    assert ok(browser.get("/api/me"))["account"] is None
    browser.post("/", data={"token": token})
    assert ok(browser.get("/api/me"))["account"]["name"] == "Ana"


def test_no_secret_is_stored(server, ana, db, tmp_path):
    secrets = [ana.headers["authorization"].removeprefix("Bearer "), server.link("Ben").rpartition("=")[2]]
    assert run(["db", "backup", str(tmp_path / "all.db"), "--db", db]) == 0
    stored = (tmp_path / "all.db").read_bytes()
    assert b"Ben" in stored and not any(secret.encode() in stored for secret in secrets)


def test_revoking_one_token_ends_its_stream_and_leaves_the_others(server, ana):
    make_room(ana)
    spare = server.client(ok(ana.post("/api/me/tokens", json={"name": "spare"}))["token"])
    with following(spare) as cut, following(ana) as kept:
        cut.until("Resync"), kept.until("Resync")
        ok(ana.delete(f"/api/me/tokens/{ok(ana.get('/api/me'))['tokens'][-1]['id']}"))
        say_and_wait(ana, "John, hello.")

        with pytest.raises(AssertionError, match=r"ended before a MessageAdded"):
            cut.until("MessageAdded")
        assert kept.until("RoundFinished")
    assert spare.get("/api/rooms").status_code == 401


def test_revoking_from_the_command_line_ends_streams_and_keeps_rooms(server, ana, db, model):
    make_room(ana)
    say_and_wait(ana, "John, hello.")
    model.script = [hanging := Hang("Wait")]
    body = {"model": "friends", "messages": [{"role": "user", "content": "John, hi."}], "stream": True}
    with following(ana) as events, ana.stream("POST", "/v1/chat/completions", json=body) as completion:
        events.until("Resync")

        assert run(["people", "revoke", "ANA", "--db", db]) == 0

        with pytest.raises(AssertionError, match="ended"):
            events.until("Resync")
        assert b"[DONE]" not in completion.read() and hanging.abandoned.wait(20)
    assert lines_of(server.person("Ana")) == ["John, hello.", "Okay."]
    assert ana.get("/api/rooms").status_code == 401


def test_the_owner_can_have_tokens_too(server, owner):
    script = server.client(ok(owner.post("/api/me/tokens", json={"name": "script"}))["token"])
    assert ok(script.get("/api/people"))["people"] == []
    assert script.delete("/api/me").status_code == 403


def test_the_command_invites_lists_allows_and_erases(server, db, capsys):
    def people(*arguments):
        status = run(["people", "--db", db, *arguments])
        return status, "".join(capsys.readouterr())

    assert "Nobody" in people()[1]
    _, printed = people("invite", "Ana", "山田 花子", "--public-url", server.url)
    assert "山田 花子" in server.client().get(printed.splitlines()[1].split()[-1]).text
    assert people("allow", "Ana", "--budget", "1000", "--grant", "voice")[0] == 0
    assert (
        people("allow", "Ana", "Nobody", "--rate", "1")[0] == people("allow", "Ana", "--grant", "x")[0] == 1
    )
    assert "0 of 1,000 tokens today    300 requests a minute  voice" in people()[1]
    assert "voice" not in people("allow", "Ana", "--grant", "none")[1]
    assert people("erase", "Ana") == (0, "Erased Ana.\n")
    assert "Ana" not in people()[1]


def test_while_the_database_is_down_a_token_gets_503_and_not_401(model):
    with Postgres() as postgres, Community(db=postgres.new_database()) as server:
        ana = server.person("Ana")
        postgres.crash()
        assert ana.get("/api/rooms").status_code == 503


def test_listing_people_makes_no_database(tmp_path):
    run(["people", "--db", str(tmp_path / "misspelt.db")])
    assert not list(tmp_path.glob("misspelt*"))
