import json

import pytest

from zadan.tools import search
from zadan.tools.search import Search
from zadan.values.errors import InvalidInput, ToolError

HIT = {"title": "仙台の天気", "url": "https://weather.example/sendai"}
RESULTS = {"results": [HIT | {"content": "晴れ", "score": 0.9}]}


@pytest.fixture
def service(site, monkeypatch):
    async def start(body, status=200):
        server = await site({"/search": {"text": json.dumps(body), "status": status}})
        monkeypatch.setattr(search, "TAVILY", f"{server.url}/search")
        monkeypatch.setattr(search, "BRAVE", f"{server.url}/search")
        return server

    return start


async def test_the_default_needs_no_key_and_gives_sources(service):
    server = await service(RESULTS)

    output = await Search(None).web_search("仙台 天気")

    assert output.text.endswith("仙台の天気\nhttps://weather.example/sendai\n晴れ")
    assert output.sources == (HIT["url"],)
    assert server.visits[0].headers["X-Tavily-Access-Mode"] == "keyless"
    assert (await server.visits[0].json())["query"] == "仙台 天気"


async def test_each_service_gets_its_own_key_and_no_other(service, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "tavily-key")
    monkeypatch.setenv("BRAVE_API_KEY", "brave-key")
    server = await service(RESULTS)

    for setting in ("tavily", "Brave", f"{server.url}/"):
        await Search(setting).web_search("天気")

    keys = [[value for value in visit.headers.values() if value.endswith("-key")] for visit in server.visits]
    assert keys == [["Bearer tavily-key"], ["brave-key"], []]
    assert dict(server.visits[2].query) == {"q": "天気", "format": "json"}


async def test_braves_results_are_read(service, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", "key")
    await service({"web": {"results": [HIT | {"description": "Sun &amp; wind"}]}})

    assert (await Search("brave").web_search("x")).text.endswith("Sun & wind")


async def test_no_results_is_not_an_error(service):
    await service({"results": []})

    assert (await Search(None).web_search("x")).text == "Nothing was found."


@pytest.mark.parametrize(
    ("body", "status"), [({}, 429), ({"error": {"code": "limit"}}, 200), ("<html>", 200)]
)
async def test_a_refusal_names_the_remedy(service, body, status):
    await service(body, status)

    with pytest.raises(ToolError, match="set TAVILY_API_KEY"):
        await Search(None).web_search("x")


async def test_a_wrong_setting_or_a_missing_key_is_named(service):
    await service(RESULTS)
    with pytest.raises(InvalidInput, match="search is 'google'"):
        Search("google")
    with pytest.raises(ToolError, match="Set BRAVE_API_KEY"):
        await Search("brave").web_search("x")
