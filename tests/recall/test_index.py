import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zadan.decisions.terms import LONGEST_TERM, terms
from zadan.store import messages

LINES = ["Walnuts and pears.", "The pear tree.", "猫のミケ", "빨간 차를 샀어", "", "…"]


@pytest.mark.parametrize(
    ("one", "other"),
    [("Running dogs", "the dog runs"), ("ＣＡＦÉ", "cafe"), ("ﾈｺ", "ねこ"), ("\u110e\u1161", "차")],
)
def test_spellings_of_a_word_share_their_terms(one, other):
    assert terms(one) == terms(other) != set()


@given(st.text() | st.text("ab1", min_size=40))
def test_every_term_can_be_stored(text):
    for term in terms(text):
        assert 0 < len(term) <= LONGEST_TERM
        assert b"\0" not in term.encode()


@pytest.mark.parametrize("seed", range(5))
async def test_the_index_holds_the_current_branch_and_nothing_else(chat, seed):
    dice, ids = random.Random(seed), []
    for _ in range(30):
        ids.append(await chat.add(*dice.choices(LINES, k=dice.randint(1, 40))))
        if dice.random() < 0.4:
            await chat.move_head(dice.choice(ids))
        if dice.random() < 0.3:
            await chat.erase(ids.pop(dice.randrange(len(ids))))
    await chat.catch_up()

    def expected(sql):
        return {
            (term, messages.position_of(sql, chat.room, message.id))
            for message in messages.branch(sql, chat.room)
            for term in terms(message.text)
        }

    assert await chat.stored_terms() == await chat.database.read(expected) != set()
