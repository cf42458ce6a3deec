import openai
import pytest

from tests.support.server import ModelServer
from tests.web.serving import TOKEN, Served

QUAY = """
scene = "A quay at dawn."

[[character]]
name = "Ines"
persona = "A harbour pilot."
greeting = "Welcome aboard."
temperature = 0.4

[[character]]
name = "Bram"
persona = "A customs officer."

[[character]]
name = "美咲"
persona = "A cook."
"""


@pytest.fixture
def model(monkeypatch):
    with ModelServer() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def options():
    return {}


@pytest.fixture
def served(model, options, tmp_path):
    (tmp_path / "quay.toml").write_text(QUAY, encoding="utf-8")
    with Served(casts=[str(tmp_path / "quay.toml")], options={"model": "openai:test"} | options) as served:
        yield served


@pytest.fixture
def client(served):
    with openai.OpenAI(base_url=f"{served.url}/v1", api_key=TOKEN) as client:
        yield client


@pytest.fixture
def ask(client):
    """Takes messages, where a string is the user's."""

    def ask(*messages, model="quay", **more):
        listed = [{"role": "user", "content": each} if isinstance(each, str) else each for each in messages]
        return client.chat.completions.create(model=model, messages=listed, **more)

    return ask


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def answer(request, ask):
    """Gives the text of the answer, by both ways of asking."""

    def answer(*messages, **more):
        if request.param:
            return "".join(
                each.choices[0].delta.content or "" for each in ask(*messages, stream=True, **more)
            )
        return ask(*messages, **more).choices[0].message.content

    return answer
