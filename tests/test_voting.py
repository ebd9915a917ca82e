import pytest
from hypothesis import given
from hypothesis import strategies as st

from fibe import voting

LISTS = [list(letters) for letters in ("ABC", "DE", "DCFEB", "AGHIJK", "IEBCLFM")]
any_lists = st.lists(st.lists(st.integers(0, 9), unique=True), min_size=1, max_size=8)


def test_weights_of_the_worked_example():
    expected = dict(
        zip("ECABDIFGHJLKM", (16, 15, 14, 14, 14, 11, 7, 6, 5, 3, 3, 2, 1), strict=True)
    )
    assert list(voting.weights(LISTS).items()) == list(expected.items())


@pytest.mark.parametrize(
    ("vote", "expected"),
    [
        ("weighted", "ECABDIF"),
        ("strict", "ECB"),
        ("loose", "ECABDIF"),
        ("union", "ECBADIFGHJLKM"),
        ("conditional", "ECB"),
    ],
)
def test_votes_of_the_worked_example(vote, expected):
    assert voting.SIMPLE_VOTES[vote](LISTS) == list(expected)


def test_weighted_keeps_a_frequent_feature_that_always_comes_last():
    lists = [list("ABCDZ"), list("EFGHZ"), list("IJKLZ"), ["M"], ["N"]]
    assert voting.weights(lists)["Z"] == 3
    assert "Z" in voting.weighted(lists)


def test_conditional_falls_back_to_loose_and_then_to_union():
    assert voting.conditional([list(s) for s in ("ABC", "ABD", "CEF", "GHI", "JKL")]) == list("ABC")
    disjoint = [list(range(start, start + 5)) for start in range(0, 25, 5)]
    assert sorted(voting.conditional(disjoint)) == list(range(25))


@given(any_lists)
def test_votes_are_nested_and_never_repeat(lists):
    strict, loose, union = (
        set(vote(lists)) for vote in (voting.strict, voting.loose, voting.union)
    )
    assert strict <= loose <= union == {feature for each in lists for feature in each}
    assert strict | {each[0] for each in lists if each} <= set(voting.weighted(lists)) <= union
    for vote in voting.SIMPLE_VOTES.values():
        assert len(vote(lists)) == len(set(vote(lists)))
