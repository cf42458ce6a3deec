from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.dates import cases, resolved
from zadan.decisions.dates import Unclear, resolve

TOKYO = ZoneInfo("Asia/Tokyo")
NOW = datetime(2027, 1, 5, 10, 20, tzinfo=TOKYO)
KNOWN_GAPS = {  # These get a question.
    "年末",
    "金曜の9時から11時まで",
    "is there a gap tomorrow between 1 and 3pm?",
    "내일 오후 1시부터 3시 사이에 빈 시간 있어?",
}
moments = st.builds(
    lambda moment, zone: moment.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)),
    st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)),
    st.sampled_from(["Asia/Seoul", "America/New_York", "America/Santiago", "Australia/Lord_Howe"]),
)


@pytest.mark.parametrize("case", list(cases()), ids=lambda case: case.phrase)
def test_a_labelled_phrase_means_its_label(case):
    assert resolved(case) == (None if case.phrase in KNOWN_GAPS else case.expected)


@given(moments, st.integers(1, 400))
def test_the_three_languages_count_days_alike(now, days):
    spans = {resolve(phrase, now) for phrase in (f"in {days} days", f"{days}日後", f"{days}일 후")}
    assert [span.start.date() for span in spans] == [now.date() + timedelta(days)]


@given(st.dates(date(1950, 1, 1), date(2099, 12, 31)))
def test_a_full_date_is_that_day_however_it_is_written(day):
    y, m, d = day.year, day.month, day.day
    for phrase in (
        str(day),
        f"{d} {day:%B} {y}",
        f"{day:%a, %b} {d}, {y}",
        f"{y}年{m}月{d}日",
        f"{y}. {m}. {d}.",
    ):
        assert resolve(phrase, NOW).start.date() == day


WORDS = (
    "next|last|Friday|week|3|at|pm|to|and|for|in|days|May|until|before|now|0|99|:|-|明日|の|夜|25時|から|半"
)
WORDS += (
    "|十|第|週|月|日|後|まで|다음|주|시|일|이|반|부터|첫째|마지막|2027-01-06|T|Z|+09:00|/|ago|half|past|a"
)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(WORDS.split("|")), max_size=5), st.sampled_from(["", " "]), moments)
def test_any_phrase_gives_an_ordered_span_or_a_question(words, gap, now):
    try:
        span = resolve(gap.join(words), now)
    except Unclear as question:
        assert "?" in str(question)
    else:
        assert span.start.timestamp() <= span.end.timestamp()


DOUBTFUL = [
    "not tomorrow|3pm EST|tomorrow at 3pm in Lisbon|Easter Monday|every Monday|the Friday before Easter",
    "Monday of Golden Week|the day before the exam|Monday week|our 10th anniversary|my 2nd lesson|",
    "明日以外|明日じゃなくて別の日|試験の翌週|説明日|明日朝倉さんと|明日から忙しい?|明日の15時に現地時間で",
    "음력 1월 1일|시험 다음 주|내일 빼고 언제 돼?|월요일마다",
]


@pytest.mark.parametrize("phrase", [*"|".join(DOUBTFUL).split("|"), "tomorrow " * 50])
def test_no_word_that_could_change_the_date_is_ignored(phrase):
    with pytest.raises(Unclear):
        resolve(phrase, NOW)


@pytest.mark.parametrize("phrase", ["do I need to rehearse tomorrow?", "明日は塾あるの？", "내일 학원 가?"])
def test_the_rest_of_a_question_is_passed_over_but_never_when_booking(phrase):
    assert resolve(phrase, NOW) == resolve("tomorrow", NOW)
    with pytest.raises(Unclear):
        resolve(phrase, NOW, future=True)


def test_a_question_offers_both_readings():
    with pytest.raises(Unclear, match="Fri 2027-01-08 or Fri 2027-01-15"):
        resolve("next Friday", NOW)
    with pytest.raises(Unclear, match="07:00 or 19:00"):
        resolve("明日の7時", NOW)


def test_a_date_just_past_is_next_year_when_booking():
    assert resolve("January 2", NOW).start.year == 2027
    assert resolve("January 2", NOW, future=True).start.year == 2028


def test_the_day_that_the_clocks_go_forward_has_23_hours():
    span = resolve("2027-03-14", NOW.astimezone(ZoneInfo("America/New_York")))
    assert span.end.timestamp() - span.start.timestamp() == 23 * 3600


@pytest.mark.parametrize(
    ("phrase", "first", "last"),
    [
        ("tomorrow and the day after", 6, 7),
        ("second Tuesday", 12, 12),
        ("9/1-13/1", 9, 13),
        ("1/9-1/13", 9, 13),
        ("2 days after Friday", 10, 10),
        ("次の週末", 9, 10),
        ("次の日曜", 10, 10),
        ("来週の金曜の翌日", 16, 16),
        ("1月10〜12日", 10, 12),
        ("Wed 2027-01-06 (Asia/Tokyo)", 6, 6),
    ],
)
def test_words_combine(phrase, first, last):
    span = resolve(phrase, NOW)
    assert (span.start.date(), span.end.date()) == (date(2027, 1, first), date(2027, 1, last + 1))
