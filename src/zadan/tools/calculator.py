"""The calculator tool: a small parser of its own, so that nothing typed is ever run as code."""

import re
import unicodedata
from fractions import Fraction

from zadan.tools.arithmetic import CONSTANTS, FUNCTIONS, MAX_DIGITS, SEVERAL_ARGUMENTS, Arithmetic
from zadan.values.errors import ToolError

MAX_LENGTH = 2000
MAX_DEPTH = 50

_SYMBOLS = str.maketrans(
    dict.fromkeys("×✕·⋅∗", "*") | dict.fromkeys("÷⁄∕", "/") | dict.fromkeys("−–ー", "-") | {"π": " pi "}
    | dict.fromkeys("$¥₩€£円원", "") | {"°": " deg "}
)  # fmt: skip
_SYNONYMS = {
    "**": "^",
    "[": "(",
    "]": ")",
    "x": "*",
    "times": "*",
    "の": "of",
    "의": "of",
    "plus": "+",
    "minus": "-",
    "percent": "%",
}
_SYNONYMS |= {
    "average": "mean",
    "avg": "mean",
    "fact": "factorial",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
}
_MYRIADS = {"兆": 10**12, "조": 10**12, "億": 10**8, "억": 10**8, "万": 10**4, "만": 10**4}
_NUMBER = r"(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+(?:_\d+)*)(?:\.\d*)?(?:e[+-]?\d+)?|\.\d+(?:e[+-]?\d+)?"
_TOKEN = rf"{_NUMBER}|log(?:10|2)(?= ?\()|[a-z]+|\*\*|//|!!|\S"


def calculator(expression: str) -> str:
    """Work out arithmetic exactly.

    Args:
        expression: The calculation, such as "12.5 * (3 + 4)", "2^10", "15% of 80" or "sqrt(2)".
    """
    if len(expression) > MAX_LENGTH:
        raise ToolError(f"The expression is over {MAX_LENGTH} characters long. Work it out in parts.")
    try:
        return _Parser(_tokens(expression)).answer()
    except ZeroDivisionError:
        raise ToolError("That divides by zero.") from None
    except ArithmeticError, ValueError:
        raise ToolError("That has no real value, or is too large to work out.") from None


def _tokens(expression: str) -> list[str]:
    # Normalising first would turn 2² into 22, and 1½ into 11/2.
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)", expression)
    text = re.sub(r"(\d*)([¼-¾⅐-⅞])", r"(0\1+\2)", text)
    text = unicodedata.normalize("NFKC", text).lower().translate(_SYMBOLS).strip().lstrip("=").rstrip("=? ")
    text = re.sub(r"(sum|min|max|mean) ?\(\[([^][]*)\]\)", r"\1(\2)", text)
    # gcd(120,180) is two numbers, since one would make no sense.
    text = re.sub(r"(min|max|sum|mean|gcd|lcm|comb|perm|pow)\(\d+(,[1-9]\d\d)+\)", _space_commas, text)
    text = re.sub(r"\b(?:math|np|numpy)\.", "", text)
    text = re.sub(r"(?<= )%(?= ?-[\d(])", "mod", text)
    return [_SYNONYMS.get(token, token) for token in re.findall(_TOKEN, text)]


def _space_commas(match: re.Match[str]) -> str:
    return match[0].replace(",", ", ")


def _is_number(token: str) -> bool:
    return token.lstrip(".")[:1].isdecimal()


class _Parser:
    """Recursive descent, one method for each level of precedence, from the loosest."""

    def __init__(self, tokens: list[str]) -> None:
        self._tokens = ["", "", *reversed(tokens)]
        self._math = Arithmetic()
        self._depth = 0
        self._in_list = False
        self._was_percent = False

    def answer(self) -> str:
        value = self._sum()
        self._expect("")
        return self._math.show(value)

    def _take(self, *tokens: str) -> str | None:
        return self._tokens.pop() if self._tokens[-1] in tokens else None

    def _expect(self, token: str) -> None:
        if self._take(token) is None:
            raise self._confused()

    def _confused(self) -> ToolError:
        if token := self._tokens[-1]:
            return ToolError(
                f"Can't read {token[:20]!r} there. Use numbers, + - * / ^ % and functions like sqrt."
            )
        return ToolError("The expression is incomplete. Check its operators and brackets.")

    def _sum(self) -> Fraction:
        value, of_percents = self._product(), self._was_percent
        while operator := self._take("+", "-"):
            term = self._product()
            if self._was_percent and not of_percents:
                term *= value  # 200 + 10% is 220, as on a desk calculator.
            of_percents = of_percents and self._was_percent
            value = self._math.bounded(value + term if operator == "+" else value - term)
        self._was_percent = False
        return value

    def _product(self) -> Fraction:
        value = self._signed()
        while operator := self._take("*", "/", "//", "%", "mod", "of", "off") or self._implied():
            value = self._math.apply(operator, value, self._signed())
            self._was_percent = False
        return value

    def _implied(self) -> str | None:
        token = self._tokens[-1]
        return "*" if token in ("(", "√") or token in CONSTANTS or token in FUNCTIONS else None

    def _signed(self) -> Fraction:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise ToolError(f"The expression is nested over {MAX_DEPTH} deep. Work it out in parts.")
        if sign := self._take("+", "-"):
            value = self._signed() * (-1 if sign == "-" else 1)
        elif self._take("√"):
            value = self._math.call("sqrt", [self._signed()])
        else:
            value = self._suffixed()
            if self._take("^"):
                value = self._math.power(value, self._signed())
                self._was_percent = False
        self._depth -= 1
        return value

    def _suffixed(self) -> Fraction:
        value = self._atom()
        if suffix := self._take("!", "deg", "degrees"):
            value = self._math.call("factorial" if suffix == "!" else "radians", [value])
        following = self._tokens[-2]
        is_remainder = _is_number(following) or following == "(" or following in FUNCTIONS
        self._was_percent = not is_remainder and self._take("%") is not None
        return value / 100 if self._was_percent else value

    def _atom(self) -> Fraction:
        if _is_number(self._tokens[-1]):
            return self._myriads()
        if name := self._take(*CONSTANTS):
            return self._math.constant(name)
        if name := self._take(*FUNCTIONS):
            self._expect("(")
            return self._math.call(name, self._bracketed(name in SEVERAL_ARGUMENTS))
        self._expect("(")
        return self._bracketed(is_list=False)[0]

    def _bracketed(self, is_list: bool) -> list[Fraction]:
        outer, self._in_list = self._in_list, is_list
        values = [self._sum()]
        while is_list and self._take(","):
            values.append(self._sum())
        self._expect(")")
        self._in_list = outer
        return values

    def _myriads(self) -> Fraction:
        """A number, which may be written like 3万5000 or 1억 2000만."""
        total, value = Fraction(), self._number()
        while unit := self._take(*_MYRIADS):
            total += value * _MYRIADS[unit]
            value = self._number() if _is_number(self._tokens[-1]) else Fraction()
        return total + value

    def _number(self) -> Fraction:
        token = self._tokens.pop()
        if "," in token and self._in_list:
            raise ToolError(
                f"{token} could be one number or several. Write 1000, or put a space after a comma."
            )
        if abs(int(token.partition("e")[2] or 0)) > MAX_DIGITS:
            raise OverflowError
        return self._math.bounded(Fraction(token.replace(",", "")))
