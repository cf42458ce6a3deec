"""Uses an installed zadan as a stranger would. Run it with that environment's Python, from another folder."""

import importlib
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import zadan

CHECKOUT = Path(__file__).absolute().parent.parent
SOURCE, INSTALLED = CHECKOUT / "src/zadan", Path(zadan.__file__).parent
ZADAN = Path(sys.executable).with_name("zadan")
NEED_AN_EXTRA = ("zadan.speech.", "zadan.store.postgres")


def files_in(folder):
    files = (each for each in folder.rglob("*") if each.is_file() and each.suffix != ".pyc")
    return {each.relative_to(folder).as_posix() for each in files}


def run(*arguments, input=""):
    return subprocess.check_output([ZADAN, *arguments], input=input, encoding="utf-8", timeout=600)


def the_package_is_whole():
    assert not INSTALLED.is_relative_to(CHECKOUT), INSTALLED
    assert not (missing := files_in(SOURCE) - files_in(INSTALLED)), missing
    for module in pkgutil.walk_packages(zadan.__path__, "zadan."):
        if not module.name.startswith((*NEED_AN_EXTRA, "zadan.__main__")):
            importlib.import_module(module.name)


def it_chats_through_a_server():
    from tests.support.server import ModelServer

    with ModelServer(["Blues, mostly."]) as server:
        os.environ.update(server.env)
        assert "Blues, mostly." in run("chat", "cafe", "-m", "openai:test", input="John, any music?\nexit\n")
    assert "John, any music?" in run("log", "cafe")


def it_chats_on_the_embedded_model():
    from tests.support.tiny_model import tiny_model

    run("say", "tiny", "John, any music?", "-m", tiny_model(), "--temperature", "0", "--max-tokens", "16")
    reply = zadan.Room("tiny").messages()[-1]
    assert (reply.status, bool(reply.text)) == ("complete", True), reply


def it_serves_the_page():
    def fetch(path):
        request = Request(address + path, headers={"Authorization": "Bearer a-token-for-tests"})
        with build_opener(ProxyHandler({})).open(request, timeout=30) as response:
            return response.read()

    os.environ["ZADAN_TOKEN"] = "a-token-for-tests"
    with subprocess.Popen([ZADAN, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip().partition("/?")[0]
            assert b"main.js" in fetch("/")
            assert b"Blues, mostly." in fetch("/api/rooms/cafe/messages")
            for name in files_in(SOURCE / "web/static"):
                assert fetch(f"/static/{name}") == (INSTALLED / "web/static" / name).read_bytes(), name
        finally:
            server.terminate()


if __name__ == "__main__":
    sys.path.append(str(CHECKOUT))  # For the tests' mock server and small model.
    checks = (
        the_package_is_whole,
        it_chats_through_a_server,
        it_chats_on_the_embedded_model,
        it_serves_the_page,
    )
    with tempfile.TemporaryDirectory() as os.environ["ZADAN_HOME"]:
        for check in checks:
            check()
            print(f"Python {sys.version.split()[0]}: {check.__name__.replace('_', ' ')}")
