"""How many date phrases are resolved rightly, beside plain `dateparser`.

The phrases in data/date_phrases*.txt are model-labelled. zadan is right only if both ends of its range are,
or if it asks where the label is "?". `dateparser` returns a moment, so it is judged more kindly: it is right
if the moment falls anywhere in the range, or if it returns nothing where the label is "?". It is given the
language, the present moment and the zone. Pass a file's path to score only that one.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from zadan.decisions.dates import Unclear, resolve

PHRASES = sorted((Path(__file__).parent / "data").glob("date_phrases*.txt"))
Range = tuple[datetime, datetime] | None


class Case(NamedTuple):
    language: str
    now: datetime
    phrase: str
    expected: Range


def cases(*paths: Path) -> Iterator[Case]:
    for line in "\n".join(path.read_text(encoding="utf-8") for path in paths or PHRASES).splitlines():
        if line.startswith("@"):
            _, language, moment, zone = line.split()
            now = datetime.fromisoformat(moment).replace(tzinfo=ZoneInfo(zone))
        elif line and not line.startswith("#"):
            phrase, label = line.split(" | ")
            yield Case(language, now, phrase, labelled(label))


def labelled(label: str) -> Range:
    if label == "?":
        return None
    days, _, hours = label.partition(" ")
    first, last = datetime.fromisoformat(days[:10]), datetime.fromisoformat(days[-10:])
    times = (hours or "00:00-24:00").split("-")
    return first + since_midnight(times[0]), last + since_midnight(times[-1])


def since_midnight(clock: str) -> timedelta:
    hours, minutes = clock.split(":")
    return timedelta(hours=int(hours), minutes=int(minutes))


def resolved(case: Case) -> Range:
    try:
        span = resolve(case.phrase, case.now)
    except Unclear:
        return None
    return span.start.replace(tzinfo=None), span.end.replace(tzinfo=None)


def dateparser_is_right(case: Case) -> bool:
    import dateparser

    zone = str(case.now.tzinfo)
    settings = {"RELATIVE_BASE": case.now.replace(tzinfo=None), "TIMEZONE": zone, "TO_TIMEZONE": zone}
    moment = dateparser.parse(case.phrase, languages=[case.language], settings=settings)
    if moment is None or case.expected is None:
        return moment is None and case.expected is None
    start, end = case.expected
    return moment.replace(tzinfo=None) == start or start <= moment.replace(tzinfo=None) < end


def main() -> None:
    total, ours, theirs = Counter(), Counter(), Counter()
    for case in cases(*map(Path, sys.argv[1:])):
        answer = resolved(case)
        if answer != case.expected:
            print(f"missed {case.phrase!r}: {' to '.join(map(str, answer)) if answer else 'asked'}")
        for row in (case.language, "all"):
            total[row] += 1
            ours[row] += answer == case.expected
            theirs[row] += dateparser_is_right(case)
    print(f"{'':4}{'phrases':>8}{'zadan':>8}{'dateparser':>12}")
    for row in sorted(total, key=total.get):
        print(f"{row:4}{total[row]:8}{ours[row] / total[row]:8.1%}{theirs[row] / total[row]:12.1%}")


if __name__ == "__main__":
    main()
