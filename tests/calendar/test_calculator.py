import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zadan.tools.calculator import calculator
from zadan.values.errors import ToolError

ANSWERS = {
    "0.1+0.2": "0.3",
    "1/3*3": "1",
    "2/3": "0.666666666666667 (rounded)",
    "2^10": "1024",
    "2**3**2": "512",
    "-2^2": "-4",
    "2^-2": "0.25",
    "15% of 80": "12",
    "200 + 10%": "220",
    "200 - 10% + 5": "185",
    "10% + 5%": "0.15",
    "80 * 15%": "12",
    "20% off $80": "64",
    "3000円の15%": "450",
    "10 % 3": "1",
    "10 % -3": "-2",
    "7 // 2": "3",
    "（１２＋３）×４÷５＝": "12",
    "1,234,567.5 * 2": "2469135",
    "3 x 4": "12",
    "2(3+4)": "14",
    "1억 2000만 / 4": "30000000",
    "3万5000 + 1": "35001",
    "5² + 1½": "26.5",
    "√16 + math.sqrt(9)": "7",
    "sqrt(0.25)": "0.5",
    "sqrt(2)": "1.4142135623731 (rounded)",
    "sin(30°)": "0.5 (rounded)",
    "sin(pi)": "0 (rounded)",
    "floor(log2(8))": "3 (rounded)",
    "log10(1000)": "3",
    "log(e)": "1 (rounded) (log is the natural logarithm; log10 is base 10)",
    "round(2.675, 2)": "2.68",
    "round(-2.5)": "-3",
    "max(1,2) + sum([1, 2, 3])": "8",
    "max(100,200)": "200",
    "comb(52, 5)": "2598960",
    "25!": str(math.factorial(25)),
    "2^200 + 1": str(2**200 + 1),
    "10^30/3": "3.33333333333333e+29 (rounded)",
    "1000 * 1.05^10": "1628.89462677744140625",
    "(1 + 1/10^6)^(10^6)": "2.71828046931938 (rounded)",
}


@pytest.mark.parametrize(("expression", "answer"), ANSWERS.items())
def test_it_answers_what_people_type(expression, answer):
    assert calculator(expression) == answer


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("9**9**9**9", "digits"),
        ("factorial(10**9)", "digits"),
        ("comb(10^9, 10^8)", "digits"),
        ("round(1, 10^9)", "digits"),
        ("exp(10^100)", "digits"),
        ("10^2999 * 10^2999", "digits"),
        ("1e999999999", "too large"),
        ("(" * 500 + "1" + ")" * 500, "nested"),
        ("-" * 500 + "1", "nested"),
        ("1+" * 2000 + "1", "long"),
        ("1/0", "zero"),
        ("floor(sqrt(2) * 10^70) % 10", "remainder"),
        ("tan(90°)", "zero"),
        ("sqrt(-1)", "no real value"),
        ("ln(0)", "no real value"),
        ("1,5 + 1", "','"),
        ("max(1,000, 2)", "one number or several"),
        ("5!!", "'!!'"),
        ("2 3", "'3'"),
        ("2 +", "incomplete"),
        ("open('notes.txt')", "'open'"),
    ],
    ids=lambda value: value[:20],
)
def test_it_refuses_with_the_cause(expression, cause):
    with pytest.raises(ToolError, match=cause):
        calculator(expression)


@given(*[st.decimals(-(10**30), 10**30, places=4)] * 3)
def test_decimal_arithmetic_is_exact(a, b, c):
    assert Fraction(calculator(f"{a:f} - {b:f} * {c:f}")) == Fraction(a) - Fraction(b) * Fraction(c)


PIECES = "0|1|99|.5|1e300|+|-|*|/|^|%|!|(|)|,|°|pi|of|万|sqrt(|log(|tan(|comb(|round(|pow(|sinh(|½|²| "


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=7).map("".join) | st.text(max_size=8))
def test_any_text_gives_a_number_or_a_tool_error(expression):
    try:
        answer = calculator(expression)
    except ToolError as error:
        assert str(error).endswith(".")
    else:
        assert answer.lstrip("-")[0].isdigit()
