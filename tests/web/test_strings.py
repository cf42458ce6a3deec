import re

import pytest

from zadan.decisions.speakers import REASONS
from zadan.formats.casts import BUILT_IN
from zadan.web.assets import STATIC
from zadan.web.strings import STRINGS, language_for


def test_every_string_that_the_page_uses_exists():
    scripts = "".join(file.read_text("utf-8") for file in STATIC.rglob("*.js"))
    used = {
        *re.findall(r'\bt\("([\w-]+)"', scripts),
        *(f"reason_{each}" for each in REASONS),
        *(f"cast_{each}" for each in BUILT_IN),
    }
    assert len(used) > 50
    assert not used - STRINGS["en"].keys()


@pytest.mark.parametrize("language", ["ja", "ko"])
def test_every_string_is_translated_with_the_same_gaps(language):
    for key, english in STRINGS["en"].items():
        assert STRINGS[language][key], key
        assert set(re.findall(r"\{\w+\}", STRINGS[language][key])) == set(re.findall(r"\{\w+\}", english)), (
            key
        )


@pytest.mark.parametrize(
    ("chosen", "accepted", "language"),
    [("", "fr-FR, ko-KR;q=0.8, en;q=0.5", "ko"), ("ja", "ko", "ja"), ("../x", "JA-jp", "ja"), ("", "", "en")],
)
def test_the_language_is_the_persons_choice_or_else_their_browsers(chosen, accepted, language):
    assert language_for(chosen, accepted) == language


def test_the_first_load_is_under_150_kilobytes(api):
    page = api.get("/", headers={"Accept-Language": "ja"})
    files = [api.get(path).raise_for_status() for path in set(re.findall(r'"(/static/[^"#]+)', page.text))]
    assert len(files) > 20
    assert sum(answer.num_bytes_downloaded for answer in [page, *files]) < 150_000
