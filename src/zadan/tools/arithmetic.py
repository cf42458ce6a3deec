"""The calculator's numbers: exact fractions while that is possible, and a record of when it was not."""

import math
import operator
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal, Inexact, Overflow, Underflow, localcontext
from fractions import Fraction

from zadan.values.errors import ToolError

MAX_DIGITS = 3000
SHOWN_DIGITS = 15
_WORKING_DIGITS = 50
_MAX_EXACT_DECIMALS = 40
_MAX_FACTORIAL = 1200  # Already over MAX_DIGITS.
_MAX_ANGLE = 10**15
_NEGLIGIBLE = Decimal("1e-30")  # Below this, an angle is its own sine.
_LIMIT = 10**MAX_DIGITS
_TOO_LARGE = f"That needs over {MAX_DIGITS} digits, which is too many to work out."

_PI = Fraction("3.14159265358979323846264338327950288419716939937510582097494")
CONSTANTS = {"pi": _PI, "tau": 2 * _PI, "e": Fraction(Context(_WORKING_DIGITS).exp(1))}


def _whole(value: Fraction) -> int:
    if value.denominator != 1:
        raise ToolError("That function needs whole numbers.")
    return value.numerator


def _small(value: Fraction, limit: int = _MAX_FACTORIAL) -> int:
    if abs(value) > limit:
        raise ToolError(_TOO_LARGE)
    return _whole(value)


def _round(value: Fraction, places: Fraction = Fraction()) -> Fraction:
    """Halves go away from zero, as they do at school."""
    scale = Fraction(10) ** _small(places, MAX_DIGITS)
    return math.floor(abs(value) * scale + Fraction(1, 2)) / scale * (-1 if value < 0 else 1)


def _sine(angle: Decimal) -> Decimal:
    if abs(angle) > _MAX_ANGLE:
        raise OverflowError
    term = total = x = angle.remainder_near(_decimal(2 * _PI))
    for n in range(3, 81 if abs(x) > _NEGLIGIBLE else 0, 2):
        term *= -x * x / (n * (n - 1))
        total += term
    return total if abs(angle) < 1 else round(total, 35)  # So that sin(pi) is 0.


def _cosine(angle: Decimal) -> Decimal:
    return round(_sine(_decimal(_PI / 2) - angle), 35)


def _decimal(value: Fraction) -> Decimal:
    return Decimal(value.numerator) / value.denominator


_EXACT: dict[str, Callable[..., Fraction | int]] = {
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "trunc": math.trunc,
    "round": _round,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda *values: sum(values),
    "mean": lambda *values: Fraction(sum(values), len(values)),
    "gcd": lambda *values: math.gcd(*map(_whole, values)),
    "lcm": lambda *values: math.lcm(*map(_whole, values)),
    "factorial": lambda n: math.factorial(_small(n)),
    "comb": lambda n, k: math.comb(_small(n, 10**9), _small(min(k, n - k))) if 0 <= k <= n else 0,
    "perm": lambda n, k: math.perm(_small(n, 10**9), _small(k)),
}
_ROUNDED: dict[str, Callable[..., Decimal]] = {
    "sqrt": Decimal.sqrt,
    "cbrt": lambda x: (abs(x) ** (Decimal(1) / 3)).copy_sign(x),
    "exp": Decimal.exp,
    "ln": Decimal.ln,
    "log": lambda x, base=None: x.ln() if base is None else x.ln() / base.ln(),
    "log2": lambda x: x.ln() / Decimal(2).ln(),
    "log10": Decimal.log10,
    "sin": _sine,
    "cos": _cosine,
    "tan": lambda x: _sine(x) / _cosine(x),
    "radians": lambda x: x * _decimal(_PI / 180),
    "degrees": lambda x: x / _decimal(_PI / 180),
}
_FLOATING = {name: getattr(math, name) for name in ("asin", "acos", "atan", "sinh", "cosh", "tanh")}
_OPERATORS: dict[str, Callable[[Fraction, Fraction], Fraction | int]] = {
    "*": operator.mul,
    "of": operator.mul,
    "off": lambda discount, price: price * (1 - discount),
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "mod": operator.mod,
}
FUNCTIONS = {*_EXACT, *_ROUNDED, *_FLOATING, "pow"}
SEVERAL_ARGUMENTS = {"round", "min", "max", "sum", "mean", "gcd", "lcm", "comb", "perm", "log", "pow"}


class Arithmetic:
    """The operations of one calculation."""

    def __init__(self) -> None:
        self._rounded = False
        self._natural_log = False

    def bounded(self, value: Fraction | int) -> Fraction:
        if max(abs(value.numerator), value.denominator) >= _LIMIT:
            raise ToolError(_TOO_LARGE)
        return Fraction(value)

    def constant(self, name: str) -> Fraction:
        self._rounded = True
        return CONSTANTS[name]

    def apply(self, symbol: str, left: Fraction, right: Fraction) -> Fraction:
        if symbol in ("%", "mod") and self._rounded and abs(left) > abs(right) * 10**SHOWN_DIGITS:
            raise ToolError("The remainder of so large a rounded number can't be known.")
        return self.bounded(_OPERATORS[symbol](left, right))

    def power(self, base: Fraction, exponent: Fraction) -> Fraction:
        digits = math.log10(max(abs(base.numerator), base.denominator))
        if exponent.denominator == 1 and abs(exponent) * Fraction(digits) < MAX_DIGITS:
            return self.bounded(base**exponent.numerator)
        return self._approximate(operator.pow, [base, exponent])

    def call(self, name: str, values: list[Fraction]) -> Fraction:
        self._natural_log |= name == "log" and len(values) == 1
        try:
            if name == "pow":
                return self.power(*values)
            if name in _EXACT:
                return self.bounded(_EXACT[name](*values))
            if name in _FLOATING:
                self._rounded = True
                return Fraction(_FLOATING[name](*values))
            if name == "sqrt" and (root := math.isqrt(int(values[0]))) ** 2 == values[0]:
                return Fraction(root)
            return self._approximate(_ROUNDED[name], values)
        except TypeError:
            raise ToolError(f"{name} does not take {len(values)} numbers.") from None

    def show(self, value: Fraction) -> str:
        is_short = value.denominator == 1 or 10**_MAX_EXACT_DECIMALS % value.denominator == 0
        if is_short and not self._rounded:
            shown = f"{Context(2 * MAX_DIGITS).divide(value.numerator, value.denominator):f}"
        else:
            context = Context(SHOWN_DIGITS, ROUND_HALF_UP)
            number = context.divide(value.numerator, value.denominator).normalize(context)
            shown = format(number, "f" if -7 < number.adjusted() < SHOWN_DIGITS else "e")
            shown += " (rounded)" * bool(self._rounded or context.flags[Inexact])
        return shown + " (log is the natural logarithm; log10 is base 10)" * self._natural_log

    def _approximate(self, function: Callable[..., Decimal], values: list[Fraction]) -> Fraction:
        limits = Context(_WORKING_DIGITS + 10, Emin=-MAX_DIGITS, Emax=MAX_DIGITS)
        limits.traps[Underflow] = True
        with localcontext(limits) as context:
            try:
                result = function(*map(_decimal, values))
            except Overflow, Underflow:
                raise ToolError(_TOO_LARGE) from None
            context.prec = _WORKING_DIGITS  # Dropping the guard digits makes log2(8) be 3, not 2.999...
            result = +result
            self._rounded |= bool(context.flags[Inexact])
        return self.bounded(Fraction(result))
