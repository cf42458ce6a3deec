import pytest

from benchmarks.campaign import FAULTS, REPLY, check, run_campaign


async def test_no_line_is_lost_or_doubled_and_no_rounds_interleave_under_faults(postgres):
    problems, counts = await run_campaign(postgres, FAULTS * 2)

    assert problems == []
    assert counts["acknowledged lines"] >= 15
    assert counts["complete replies"] >= 5


async def test_without_fencing_the_checker_fails(postgres):
    for seed in range(5):  # A pause does harm only if it falls in a round that has more to write.
        problems, _ = await run_campaign(postgres, ["pause"] * 5, seed, fenced=False)
        if any(not problem.startswith("refused") for problem in problems):
            return
    pytest.fail("The checker found no damage.")


def test_the_checker_names_each_kind_of_damage():
    def kinds(*said, acknowledged=()):
        rows = [
            ("a", n, n - 1 or None, n, author, text, "complete") for n, (author, text) in enumerate(said, 1)
        ]
        return [problem.partition(":")[0] for problem in check(rows, dict(acknowledged))]

    one, two, reply = ("User", "note1"), ("User", "note2"), REPLY.format("server0", 1)

    assert kinds(one, ("John", reply), ("Emily", reply), two, acknowledged={"note2": ("a", 4)}) == []
    assert kinds(one, acknowledged={"note2": ("a", 2)}) == ["lost"]
    assert kinds(one, one) == ["doubled"]
    assert kinds(one, two, ("John", reply)) == ["interleaved"]
    assert kinds(one, ("John", reply), ("Emily", REPLY.format("server1", 1))) == ["interleaved"]
