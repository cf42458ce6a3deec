from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan import InvalidInput
from zadan.decisions.templates.filled import as_prompt
from zadan.decisions.templates.grammar import Call, Quoted, Role, Variable, parse
from zadan.values.template import Template

NAMES = st.from_regex(r"[0-9A-Za-z_]{1,8}", fullmatch=True)
TRICKY = [
    "{{",
    "}}",
    "{",
    "}",
    "$",
    "'",
    '"',
    "\\",
    " ",
    "\n",
    "a",
    ".",
    "=",
    "<message role=",
    "user",
    ">",
    "猫",
]
SOUP = st.lists(st.sampled_from([*TRICKY, "</message>", "{%"]), max_size=30).map("".join)
VALUES = st.builds(Variable, NAMES) | st.builds(Quoted, SOUP)
CALLS = st.builds(
    lambda names, first, named: Call(".".join(names), (*(("", each) for each in first), *named)),
    st.lists(NAMES, min_size=1, max_size=2),
    st.lists(VALUES, max_size=1),
    st.lists(st.tuples(NAMES.map(str.lower), VALUES), max_size=3),
)


def spelt(part):
    match part:
        case Variable(name):
            return f"${name}"
        case Quoted(text):
            return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return " ".join(
        [part.name, *(f"{key}={spelt(value)}".removeprefix("=") for key, value in part.arguments)]
    )


@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ("a {{ $Name }} b", ["a ", Variable("Name"), " b"]),
        ("{{}} {{  }} {{ open", ["{{}} {{  }} {{ open"]),
        ("{{ {{$x}}", ["{{ ", Variable("x")]),
        ("{{{$x}}}", ["{", Variable("x"), "}"]),
        ("""{{ "{{" }}{{ '}}' }}""", [Quoted("{{"), Quoted("}}")]),
        (r"{{ 'it\'s \\ \n' }}", [Quoted(r"it's \ \n")]),
        ("{{date}}", [Call("date")]),
        ("{{a.b $x Y='z'}}", [Call("a.b", (("", Variable("x")), ("y", Quoted("z"))))]),
        ("<message>a &lt; b</message>", ["<message>a &lt; b</message>"]),
        ("<message role='User'>&lt; ?x&copy=1</message>", [Role("user"), "< ?x&copy=1", Role()]),
    ],
)
def test_templates_are_read_as_semantic_kernel_reads_them(source, parts):
    assert list(parse(Template(source))) == parts


@pytest.mark.parametrize("code", ["$", "$a $b", "a.b.c", "f $a $b", "a-b", '"key": 1'])
def test_a_bad_block_is_named_with_its_line(code):
    with pytest.raises(InvalidInput, match="Line 2 of the template"):
        parse(Template(f"one\n{{{{{code}}}}}"))


@pytest.mark.parametrize("role", ["tool", "{{$role}}"])
def test_a_role_must_be_written_out(role):
    with pytest.raises(InvalidInput, match="system, user or assistant"):
        parse(Template(f'<message role="{role}">Hello</message>'))


@pytest.mark.parametrize("format", ["handlebars", "jinja2", "liquid"])
def test_other_languages_get_plain_variables_and_nothing_else(format):
    assert parse(Template("{{ a }} {{{b}}}", format)) == (Variable("a"), " ", Variable("b"))
    for code in ["{{#each a}}", "{{ a.__class__ }}", "{{ 7*7 }}", "{{f a}}"]:
        with pytest.raises(InvalidInput, match=f"only plain variables in {format}"):
            parse(Template(code, format))


@given(st.lists(st.tuples(st.text("ab}'\"$\\\n猫", min_size=1), VALUES | CALLS), max_size=6))
def test_what_is_spelt_out_is_read_back(pairs):
    source = "".join(f"{text}{{{{ {spelt(part)} }}}}" for text, part in pairs)
    assert list(parse(Template(source))) == [each for pair in pairs for each in pair]


@given(SOUP, st.sampled_from(["semantic-kernel", "handlebars", "jinja2"]))
def test_any_text_is_read_or_refused_and_plain_text_is_kept(source, format):
    with suppress(InvalidInput):
        parts = parse(Template(source, format))
        if all(isinstance(part, str) for part in parts):
            assert "".join(parts) == source


@given(st.lists(st.sampled_from(["", " ", "word", *map(Role, ["", "system", "user", "assistant"])])))
def test_turns_alternate_from_user_to_user_and_lose_nothing(pieces):
    prompt = as_prompt([*pieces, "word"])
    assert [turn.role for turn in prompt.turns] == ["user", *["assistant", "user"] * (len(prompt.turns) // 2)]
    assert str(prompt).count("word") == pieces.count("word") + 1
