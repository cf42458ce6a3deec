import asyncio
import shutil
from types import SimpleNamespace

import gguf
import numpy as np
import psutil
import pytest

from tests.local.asking import ask
from tests.local.miniature import weights, write_miniature
from zadan.models.local import installed, is_ready, open_local
from zadan.models.local.choice import choose_files
from zadan.models.local.convert import convert
from zadan.models.local.fetch import BEST, FALLBACK
from zadan.values.errors import ModelError


async def prepare(name):
    notices = []
    await open_local(str(name), threads=1).prepare(notices.append)
    return notices


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def converted(folder, quantisation="", report=print):
    target = folder.parent / "mini.gguf"
    convert("mini", [folder / "model.safetensors"], target, quantisation, report)
    return target


async def test_a_repository_is_announced_fetched_and_then_needs_no_network(hub, folder):
    hub.repositories["some/mini"] = contents(folder) | {"README.md": b"Not needed."}
    assert not is_ready("some/mini")

    notices = await prepare("some/mini")
    requests = len(hub.paths)

    assert notices[0].text.startswith("Downloading some/mini (1 MB)")
    ends = [n.text for n in notices if n.kind == "progress" and n.done == n.total > 0]
    assert ends == ["Downloading some/mini", "Converting some/mini"]
    assert not any("README" in path for path in hub.paths)
    assert installed() == ["local:some/mini"]
    assert (await ask(open_local("https://huggingface.co/Some/Mini"), "Hello"))[1].usage.output > 0
    assert len(hub.paths) == requests


async def test_the_default_is_the_best_model_where_the_hub_has_it(hub, folder):
    hub.repositories[BEST.partition(":")[0]] = {
        "m-Q4_K_M.gguf": converted(folder).read_bytes(),
        "m-F16.gguf": b"",
    }

    await prepare("default")

    assert installed() == ["local:default", f"local:{BEST}"]


async def test_a_refused_default_falls_back_once_and_for_all(hub, folder):
    hub.repositories[FALLBACK] = contents(folder)

    notices = await prepare("default")
    hub.paths.clear()

    assert sum("refuses" in notice.text and FALLBACK in notice.text for notice in notices) == 1
    assert await prepare("default") == hub.paths == []


async def test_a_passing_fault_does_not_decide_the_default(hub, folder):
    hub.repositories[FALLBACK], hub.refusal = contents(folder), 500

    with pytest.raises(ModelError, match="Try again later"):
        await prepare("default")
    assert installed() == []


async def test_an_interrupted_download_leaves_nothing_and_can_be_done_again(hub, folder):
    hub.repositories["some/mini"], hub.stalls = {"m.gguf": converted(folder).read_bytes()}, True
    fetching = asyncio.create_task(prepare("some/mini"))
    assert await asyncio.to_thread(hub.stalled.wait, 60)
    [fetcher] = [child for child in psutil.Process().children() if "some/mini" in child.cmdline()]

    fetching.cancel()
    await asyncio.to_thread(fetcher.wait, 20)

    assert not is_ready("some/mini")
    assert list(hub.cache.glob("*/blobs/*")) == []
    hub.stalls = False
    await prepare("some/mini")
    assert is_ready("some/mini")


async def test_two_fetches_at_once_convert_once(folder):
    first, second = await asyncio.gather(prepare(folder), prepare(folder))

    assert sum(n.kind == "info" and n.text.startswith("Converting") for n in first + second) == 1


async def test_a_folder_is_converted_again_when_its_weights_change(folder):
    await prepare(folder)
    assert is_ready(str(folder))

    write_miniature(folder)

    assert not is_ready(str(folder))


async def test_an_unsupported_model_is_refused_before_its_weights_are_downloaded(hub, tmp_path):
    hub.repositories["some/bert"] = contents(write_miniature(tmp_path / "bert", model_type="bert"))

    with pytest.raises(ModelError, match=r"is a bert model.*GGUF"):
        await prepare("some/bert")
    assert not any("safetensors" in path for path in hub.paths)


async def test_without_a_network_only_what_the_hub_has_cached_can_be_fetched(hub, folder, home):
    hub.repositories["some/mini"] = contents(folder)
    await prepare("some/mini")
    shutil.rmtree(home)
    hub.shutdown()
    hub.server_close()

    await prepare("some/mini")
    with pytest.raises(ModelError, match="Can't reach Hugging Face"):
        await prepare("some/other")


@pytest.mark.parametrize(
    ("name", "message"),
    [("some/typo", "does not have some/typo"), ("./gone.gguf", "no file or folder"), ("a b", "owner/name")],
)
async def test_a_wrong_name_gets_a_clear_message(hub, name, message):
    with pytest.raises(ModelError, match=message):
        await prepare(name)


@pytest.mark.parametrize(
    ("size", "message"), [(0, "not a whole GGUF"), (500, "not a whole GGUF"), (-999, "can't load")]
)
async def test_a_cut_off_file_gets_a_clear_message(folder, size, message):
    file = converted(folder)
    file.write_bytes(file.read_bytes()[:size])

    with pytest.raises(ModelError, match=message):
        await prepare(file)


def test_a_relative_path_is_remembered_in_full(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    assert open_local("m.gguf").spec == f"local:{tmp_path / 'm.gguf'}"


@pytest.mark.parametrize(("quantisation", "error"), [("Q8_0", 0.003), ("q4_0", 0.05)])
def test_conversion_keeps_the_weights_and_pairs_each_heads_halves(folder, quantisation, error):
    tensors = {tensor.name: tensor for tensor in gguf.GGUFReader(converted(folder, quantisation)).tensors}
    query = tensors["blk.0.attn_q.weight"]
    order = [head + half + row for head in (0, 32) for row in range(16) for half in (0, 16)]

    assert query.tensor_type.name == quantisation.upper()
    expected = weights()["model.layers.0.self_attn.q_proj.weight"][order]
    assert np.abs(gguf.dequantize(query.data, query.tensor_type) - expected).max() < error


async def test_llama_3_scaling_slows_only_the_long_rotations(tmp_path):
    scaling = {"rope_type": "llama3", "factor": 8, "low_freq_factor": 1, "high_freq_factor": 4}
    scaling["original_max_position_embeddings"] = 8192
    file = converted(write_miniature(tmp_path / "mini", rope_scaling=scaling))

    [factors] = [tensor.data for tensor in gguf.GGUFReader(file).tensors if "rope" in tensor.name]
    assert (factors[0], factors[-1]) == (1, 8)
    assert (await ask(open_local(str(file), threads=1), "Hello"))[1].usage.output > 0


def test_an_interrupted_conversion_leaves_no_file(folder):
    def interrupt_while_writing(notice):
        if list(folder.parent.glob("mini.*")):
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("zadan.models.local.progress._PAUSE_SECONDS", 0)
        converted(folder, report=interrupt_while_writing)
    assert list(folder.parent.glob("mini.*")) == []


def test_cut_off_weights_are_not_converted(folder):
    file = folder / "model.safetensors"
    file.write_bytes(file.read_bytes()[:-100])

    with pytest.raises(ModelError, match="damaged"):
        converted(folder)
    assert list(folder.parent.glob("mini.*")) == []


def test_a_full_disk_is_named_with_its_remedy(folder, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=10))

    with pytest.raises(ModelError, match=r"too full.*ZADAN_MODELS"):
        converted(folder)


BIG = dict.fromkeys(
    ["m-IQ4_XS.gguf", "m-Q4_K_M.gguf", "m-Q8_0.gguf", "mmproj-Q4_K_M.gguf", "m-BF16.gguf"], 10**9
)
SHARDS = ["F16/m-F16-00001-of-00002.gguf", "F16/m-F16-00002-of-00002.gguf"]


@pytest.mark.parametrize(
    ("sizes", "wanted", "chosen"),
    [
        (BIG, "", ["m-Q4_K_M.gguf"]),
        (BIG, "q8_0", ["m-Q8_0.gguf"]),
        (BIG, "m-IQ4_XS.gguf", ["m-IQ4_XS.gguf"]),
        (BIG | dict.fromkeys(SHARDS, 10**9), "F16", SHARDS),
        (BIG | dict.fromkeys(SHARDS, 10**9), SHARDS[0], SHARDS),
        ({"m.q4_k_m.gguf": 10**8, "m.q8_0.gguf": 2 * 10**8}, "", ["m.q8_0.gguf"]),
        ({"large.gguf": 2, "small.gguf": 1}, "", ["small.gguf"]),
    ],
)
def test_a_sensible_file_is_chosen(sizes, wanted, chosen):
    assert choose_files("some/m", sizes, wanted) == chosen


def test_a_quantisation_that_is_not_there_lists_those_that_are():
    with pytest.raises(ModelError, match=r"no Q2_K\. Choose from .*m-Q8_0\.gguf"):
        choose_files("some/m", BIG, "Q2_K")


async def test_a_wait_of_years_on_the_hub_is_no_error(hub, folder, monkeypatch):
    monkeypatch.setenv("HF_HUB_ETAG_TIMEOUT", "1500000000")
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "1500000000")
    hub.repositories["some/mini"] = contents(folder)

    assert "Downloading some/mini" in str(await prepare("some/mini"))
