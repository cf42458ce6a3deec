from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan.formats.markdown import MAX_LENGTH, to_html

TAGS = "p br em strong a code pre blockquote ul ol li hr table thead tbody tr th td h1 h2 h3 h4 h5 h6"
PIECES = '* ** _ ` ``` [ ] ( ) ![ ]( < > | : - # \\ & " ~ 「 あ a <script> javascript:x http://a.b'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    "text",
    [
        "<sighs> 3~5시, 7~9시 좋아요~",
        "네~~ 좋아요~~",
        "~~~\nstill talking",
        "<script>alert(1)</script>",
        ">_< oh no >_< ^_^",
        "[Mirel]: hello",
        "42.",
        "&lt; is how to write <",
        "[run](javascript:alert(1))",
        "2 * 3 * 4",
    ],
)
def test_what_only_looks_like_markup_shows_as_typed(text):
    page = Page(to_html(text))
    assert page.text.strip() == text
    assert {tag for tag, _ in page.tags} <= {"p", "br"}


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("*waves* **「はい」**です", "<em>waves</em> <strong>「はい」</strong>です"),
        ("彼は**「a」**と**「b」**を", "彼は<strong>「a」</strong>と<strong>「b」</strong>を"),
        ("*微笑む。*こんにちは", "<em>微笑む。</em>こんにちは"),
        ("**사과(apple)**를", "<strong>사과(apple)</strong>를"),
        ("_softly_", "<em>softly</em>"),
        ("one\ntwo", "one<br>\ntwo"),
    ],
)
def test_emphasis_and_line_ends(text, html):
    assert to_html(text) == f"<p>{html}</p>\n"


def test_pictures_and_bare_addresses_become_links():
    page = Page(to_html("![a cat](https://example.com/cat.png) https://example.com/a_(b).です"))
    links = [attrs["href"] for tag, attrs in page.tags if tag == "a"]
    assert links == ["https://example.com/cat.png", "https://example.com/a_(b)"]
    assert page.text.startswith("a cat ")


def test_a_table_is_aligned_by_class():
    assert '<td class="align-right">1</td>' in to_html("| n |\n|--:|\n| 1 |")


@pytest.mark.parametrize("start", ["> " * 50, "- " * 50, "[" * 200, "<b>" * MAX_LENGTH], ids=len)
def test_deep_or_long_text_loses_no_words(start):
    html = to_html(start + "needle")
    assert "needle" in html
    assert "<b>" not in html


def test_a_wide_table_of_short_rows_does_not_swell():
    text = "a|" * 250 + "\n" + "-|" * 250 + "\n" + "a\n" * 250
    assert len(to_html(text)) < 5 * len(text)


@given(st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]), max_size=40).map("".join))
def test_no_text_makes_anything_but_plain_markup(text):
    for tag, attrs in Page(to_html(text)).tags:
        assert tag in TAGS.split()
        assert attrs.keys() <= {"href", "rel", "target", "class", "start"}
        if tag == "a":
            assert attrs["href"].startswith(("http://", "#"))
            assert "noopener" in attrs["rel"]
