"""Markdown as people type it in a chat, where most of what looks like markup is not."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from html import escape

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token

MAX_LENGTH = 250_000  # A longer text is shown as typed.
MAX_LEVEL = 16  # The parser drops whatever lies deeper than 20.
MAX_COLUMNS = 32  # Short rows are padded, so a wide table would make much out of little.

_ADDRESS = re.compile(r"(https?://\w(?:[\w#$%&+,./:;=?@~!-]|\([\w%-]*+\))*(?<![.,:;?!~]))", re.ASCII)
_BlockRule = Callable[[StateBlock, int, int, bool], bool]


def to_html(text: str) -> str:
    """Render a line of chat as HTML that is safe to put in a page: no markup of its own gets through."""
    if len(text) > MAX_LENGTH:
        return "<p>" + escape(text).replace("\n", "<br>\n") + "</p>\n"
    return str(parser().render(text))


@cache
def parser() -> MarkdownIt:
    """Give the parser behind `to_html`. A single newline is a `hardbreak` in its tokens."""
    markdown = _ChatMarkdown("commonmark", {"html": False, "xhtmlOut": False}).enable("table")
    # Each of these would swallow or restyle plain talk, such as "[Mirel]: hello" or an indented line.
    markdown.disable(["code", "entity", "lheading", "reference"])
    _restrict(markdown, "fence", rules_block.fence, lambda line: line.startswith("`"))  # Not "~~~".
    _restrict(markdown, "blockquote", rules_block.blockquote, _is_quotation)
    _restrict(markdown, "list", rules_block.list_block, lambda line: " " in line.strip())  # Not "42."
    _restrict(markdown, "table", rules_block.table, lambda line: line.count("|") <= MAX_COLUMNS + 1)
    markdown.inline.ruler.at("emphasis", _emphasis)
    markdown.core.ruler.push("chat", _adapt)
    return markdown


class _ChatMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))


def _restrict(markdown: MarkdownIt, name: str, rule: _BlockRule, applies: Callable[[str], bool]) -> None:
    """Let a kind of block start only on the lines that `applies` to."""

    def restricted(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        line = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
        return state.level < MAX_LEVEL and applies(line) and rule(state, start, end, silent)

    ruler = markdown.block.ruler
    ruler.at(name, restricted, {"alt": ruler.__rules__[ruler.__find__(name)].alt})


def _is_quotation(line: str) -> bool:
    return line.lstrip(">").startswith(" ")  # Not ">_<".


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space beside **「this」**, which Japanese and Korean do not have."""
    start, first = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    is_star = state.src[start] == "*"
    for delimiter in state.delimiters[first:]:
        if is_star and (_is_east_asian(before) or _is_east_asian(after)):
            delimiter.open, delimiter.close = bool(after.strip()), bool(before.strip())
        elif not is_star and delimiter.open and delimiter.close:
            delimiter.open = delimiter.close = False  # A face, such as ^_^.
    return True


def _is_east_asian(letter: str) -> bool:
    return "\u2e80" <= letter <= "\ud7ff" or "\uf900" <= letter <= "\uffef" or "𠀀" <= letter <= "\U0003ffff"


def _adapt(state: StateCore) -> None:
    for token in state.tokens:
        if style := token.attrs.pop("style", None):  # The page's security policy forbids inline styles.
            token.attrSet("class", str(style).replace("text-align:", "align-"))
        if token.children:
            token.children = list(_adapt_inline(token.children, state.md))


def _adapt_inline(tokens: list[Token], markdown: MarkdownIt) -> Iterator[Token]:
    in_link = False
    for token in tokens:
        if token.type == "image":  # Fetching it would tell its server who is reading, and what.
            address = markdown.normalizeLink(str(token.attrs["src"]))
            label = token.content or address
            is_linked = not in_link and markdown.validateLink(address)
            yield from _link(address, label) if is_linked else [_text(label)]
        elif token.type == "text" and not in_link:
            for index, part in enumerate(_ADDRESS.split(token.content)):
                yield from _link(part, part) if index % 2 else [_text(part)]
        elif token.type == "softbreak":
            yield Token("hardbreak", "br", 0)
        elif token.type == "link_open":
            in_link = True
            yield _link_opening(str(token.attrs["href"]) or "#")
        else:
            in_link = in_link and token.type != "link_close"
            yield token


def _link(address: str, label: str) -> list[Token]:
    return [_link_opening(address), _text(label), Token("link_close", "a", -1)]


def _link_opening(address: str) -> Token:
    return Token(
        "link_open", "a", 1, attrs={"href": address, "rel": "noopener noreferrer", "target": "_blank"}
    )


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)
