import pytest

from zadan.decisions.tokens import count_tokens

KEY = "The key is under the blue pot."


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        (KEY, "where are the keys?"),
        ("I bought a canoe.", "What did I buy?"),
        ("I work as a vet.", "What do I do for a living?"),
        ("I was born in Tromsø.", "Where am I from?"),
        ("The CAFÉ shuts at nine.", "When does the cafe close?"),
        ("うちの猫はミケっていうんだ。", "猫の名前なんだっけ"),
        ("ねこを飼っています。", "ﾈｺのこと覚えてる？"),
        ("たまごは半熟がいい。", "卵はどうするって言ったっけ"),
        ("빨간 차를 샀어.", "내 차 무슨 색이었지"),
        ("지금은 부산에 살아요.", "내가 어디 산다고 했지?"),
    ],
)
@pytest.mark.parametrize("later_lines", [1, 80], ids=["unindexed", "indexed"])
async def test_a_fact_comes_back_first(chat, fact, question, later_lines):
    await chat.pad()
    await chat.add(fact)
    await chat.pad(later_lines)

    assert (await chat.recall(question))[0] == fact


async def test_an_answer_comes_with_the_line_that_names_its_topic(chat):
    await chat.add("Any allergies?", author="Tobin")
    await chat.add("Only walnuts.")
    await chat.pad()

    assert "Only walnuts." in await chat.recall("What am I allergic to?")


@pytest.mark.parametrize(
    "text",
    ["Nice weather today.", "How are you?", "What's up?", "What is the capital of Peru?", "元気？", "뭐 해?"],
)
async def test_small_talk_and_strange_topics_recall_nothing(chat, text):
    await chat.add("Nice weather today.", "How are you? What's up?", "元気？", "뭐 해?", KEY)
    await chat.pad()

    assert await chat.recall(text) == []


@pytest.mark.parametrize("later_lines", [1, 80], ids=["unindexed", "indexed"])
async def test_a_whisper_comes_back_neither_as_a_hit_nor_as_a_neighbour(chat, later_lines):
    await chat.add("I lost a key once.")
    await chat.add(KEY, audience=frozenset({"user", "mirel"}))
    await chat.pad(later_lines)

    assert KEY in await chat.recall("Where is my key?", "mirel")
    overheard = await chat.recall("Where is my key?", "tobin")
    assert "I lost a key once." in overheard
    assert KEY not in overheard


async def test_someone_who_heard_nothing_recalls_nothing(chat):
    await chat.add(KEY, audience=frozenset({"user"}))

    assert await chat.recall("Where is my key?") == []


async def test_lines_in_the_window_are_not_repeated(chat):
    await chat.add(KEY)
    window = await chat.add("That key is rusty.")

    assert await chat.recall("Where is my key?", before=window) == [KEY]


async def test_recall_follows_the_branch(chat):
    fork = await chat.pad(3)
    await chat.add("I live in Sendai.")
    first_head = await chat.pad()
    await chat.move_head(fork)
    await chat.add("I live in Busan.")
    await chat.pad()

    assert [text for text in await chat.recall("Where do I live?") if "live" in text] == ["I live in Busan."]
    await chat.move_head(first_head)
    assert [text for text in await chat.recall("Where do I live?") if "live" in text] == ["I live in Sendai."]


async def test_the_lines_of_the_one_asked_about_come_first(chat):
    for author in ("User", "Tobin", "Ines", "Mirel"):
        await chat.add(f"My boat is the {author[::-1]}.", author=author)
        await chat.pad(5, author="Mirel")

    assert (await chat.recall("Which boat is Tobin's?"))[0] == "My boat is the niboT."
    assert (await chat.recall("Which is my boat?"))[0] == "My boat is the resU."
    assert (await chat.recall("Which boat does Ines own?"))[0] == "My boat is the senI."  # Not in the cast.


@pytest.mark.parametrize(
    "day", ["on 6 April 2026", "on April 6th", "on 2026-04-06", "in april", "４月６日", "2026년 4월 6일"]
)
async def test_a_named_date_picks_its_lines(chat, day):
    for days_ago, dish in [(140, "soup"), (70, "curry"), (5, "pasta")]:
        await chat.add(f"I cooked {dish}.", days_ago=days_ago)
        await chat.pad(5, days_ago=days_ago)

    assert (await chat.recall(f"What did I cook {day}?"))[0] == "I cooked curry."


@pytest.mark.parametrize(
    "question", ["What did we talk about yesterday?", "昨日何を話したっけ", "어제 뭐 했더라"]
)
async def test_a_day_alone_brings_back_its_lines(chat, question):
    await chat.pad(days_ago=9)
    await chat.add("Tulips, mostly.", days_ago=1)
    await chat.pad(days_ago=0)

    assert await chat.recall(question) == ["Tulips, mostly."]


async def test_a_date_that_never_was_is_ignored(chat):
    await chat.add(KEY)

    assert await chat.recall("Where was my key on 31 February 2026?") == [KEY]


@pytest.mark.parametrize("budget", [0, 30, 200])
async def test_the_budget_is_kept_and_a_huge_message_does_not_block_the_rest(chat, budget):
    await chat.add("key " * 5000, *(f"I cut key number {n}." for n in range(60)))

    found = await chat.recall("Where is my key?", budget=budget)

    spent = sum(count_tokens(f"User: {text}") + 1 for text in found) + 8 * bool(found)
    assert budget - 12 <= spent <= budget


async def test_a_line_said_many_times_comes_back_once(chat):
    await chat.add(*[KEY] * 50)

    assert await chat.recall("Where is my key?") == [KEY]


async def test_the_first_telling_survives_hundreds_of_later_mentions(chat):
    await chat.add("The parrot is Captain Flint.")
    await chat.add(*("Quite." if n % 6 else "The parrot squawked." for n in range(2400)))

    assert "The parrot is Captain Flint." in await chat.recall("What was my parrot called?")


async def test_an_old_fact_is_found_under_thousands_of_lines_that_share_its_words(chat):
    await chat.add("My dog's name is Biscuit.")
    await chat.add(*(f"A dog, number {n}." if n % 9 == 0 else "Quite." for n in range(3000)))
    await chat.add(*(f"A name, number {n}." for n in range(3200)))

    assert "My dog's name is Biscuit." in await chat.recall("What is my dog's name?")
