from collections import Counter
from itertools import chain

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fibe.parallel import Workers
from fibe.tournament.classifiers import Gains
from fibe.tournament.rounds import play_rounds
from fibe.tournament.rules import AGGREGATIONS, SCOPES, Rules

LETTERS = "abcdefgh"
PAIRS = {
    **{"ab": 0.1, "ac": 0.9, "ad": 0.6, "bc": 0.7, "bd": 0.8, "cd": 0.5},
    **{"ef": 0.9, "eg": 0.8, "eh": 0.7, "fg": 0.1, "fh": 0.1, "gh": 0.1},
}
ALL_SIZES = {"a": 0.5, "b": 0.3, "c": 0, "ab": 0.58, "ac": 0.5, "bc": 0.3, "abc": 0.6}
GAINS = dict(zip(LETTERS, [9, 7, 5, 0, 2, 0, 1, 0], strict=True))


def spelt(columns):
    return "".join(LETTERS[column] for column in columns)


class TableJudge:
    """Looks up scores and gains by the features' letters."""

    def __init__(self, table):
        self.table = table

    def scores(self, subsets):
        return np.array([self.table[spelt(subset)] for subset in subsets], dtype=float)

    def gains(self, columns):
        totals = self.scores([(column,) for column in columns])
        return Gains(totals, totals != 0)


class WorthJudge:
    """A subset scores the sum of its features' worth."""

    def __init__(self, worth):
        self.worth, self.n_fits = np.asarray(worth, dtype=float), 0

    def scores(self, subsets):
        self.n_fits += len(subsets)
        return np.array([self.worth[list(subset)].sum() for subset in subsets])

    def gains(self, columns):
        self.n_fits += 1
        return Gains(self.worth[list(columns)], self.worth[list(columns)] != 0)


def one_round(rules, table, groups=((0, 1, 2, 3), (4, 5, 6, 7))):
    verdicts = [rules.play(TableJudge(table), group) for group in groups]
    return spelt(rules.survivors(groups, verdicts))


def tournament(rules, judge):
    rng, workers = np.random.default_rng(0), Workers(None, threads=True)
    return play_rounds(len(judge.worth), rules, judge, rng, workers)


@pytest.mark.parametrize(
    ("aggregation", "scope", "expected"),
    [
        ("max", "local", "acef"),
        ("max", "global", "acef"),
        ("mean", "local", "cdef"),
        ("mean", "global", "acde"),
        ("median", "local", "bcef"),
        ("median", "global", "abce"),
    ],
)
def test_survivors_by_score(aggregation, scope, expected):
    assert one_round(Rules(2, 4, "score", aggregation, scope), PAIRS) == expected


@pytest.mark.parametrize(
    ("strategy", "scope", "expected"),
    [
        ("importance", "local", "abeg"),
        ("importance", "global", "abce"),
        ("model", "local", "abceg"),
        ("model", "global", "abceg"),
    ],
)
def test_survivors_by_gain(strategy, scope, expected):
    assert one_round(Rules(2, 4, strategy, scope=scope), GAINS) == expected


@pytest.mark.parametrize(("penalty", "expected"), [(0.0, "abc"), (0.05, "ab"), (0.1, "a")])
def test_penalised_max_keeps_a_subset_of_any_size(penalty, expected):
    assert one_round(Rules(2, 4, penalty=penalty), ALL_SIZES, [(0, 1, 2)]) == expected


@pytest.mark.parametrize(
    ("aggregation", "expected"), [("mean", [0.445, 0.345, 0.25]), ("max", [0.48, 0.48, 0.45])]
)
def test_penalised_merits(aggregation, expected):
    rules = Rules(2, 4, "score", aggregation, "global", penalty=0.05)
    verdict = rules.play(TableJudge(ALL_SIZES), (0, 1, 2))
    np.testing.assert_allclose(verdict.merits, expected)
    assert verdict.n_fits == 7


def test_tied_subsets_go_to_the_smaller_and_then_the_first():
    table = dict.fromkeys(ALL_SIZES, 0.3) | {"a": 0.0, "ab": 0.1 + 0.2, "c": 0.3 + 1e-14}
    assert one_round(Rules(2, 4, penalty=0.0), table, [(0, 1, 2)]) == "b"


@pytest.mark.parametrize("aggregation", AGGREGATIONS)
def test_undefined_scores_lose(aggregation):
    table = PAIRS | {"ab": -np.inf}
    expected = {"max": "ac", "mean": "cd", "median": "bc"}[aggregation]
    assert one_round(Rules(2, 4, "score", aggregation), table, [(0, 1, 2, 3)]) == expected


@pytest.mark.parametrize(("scope", "expected"), [("local", 3), ("global", 4)])
def test_only_a_local_group_of_k_features_goes_through_without_a_fit(scope, expected):
    assert tournament(Rules(2, 4, scope=scope), WorthJudge(range(5)))[0].n_fits == expected


def test_a_variable_rule_stops_when_a_round_removes_nothing():
    rounds = tournament(Rules(2, 3, "model"), WorthJudge([1, 0, 1, 1, 0, 1, 1]))
    assert [played.survivors for played in rounds] == [[0, 2, 3, 5, 6]] * 2


def test_a_variable_rule_may_finish_below_k():
    rounds = tournament(Rules(3, 4, penalty=0.5), WorthJudge([0, 0, 1, 0]))
    assert [played.survivors for played in rounds] == [[2]]


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    worth=st.integers(1, 25).flatmap(lambda n: st.permutations(range(n))),
    k=st.integers(1, 3),
    spare=st.integers(0, 2),
    strategy=st.sampled_from(["score", "importance"]),
    aggregation=st.sampled_from(["max", "mean"]),
    scope=st.sampled_from(SCOPES),
)
def test_fixed_rules_crown_the_k_worthiest_as_planned(
    worth, k, spare, strategy, aggregation, scope
):
    rules, judge = Rules(k, 2 * k + spare, strategy, aggregation, scope), WorthJudge(worth)
    rounds, entrants = tournament(rules, judge), list(range(len(worth)))
    for played in rounds:
        sizes = Counter(map(len, played.groups))
        assert sorted(chain(*played.groups)) == entrants
        assert min(sizes) + 1 >= max(sizes) <= rules.group_size
        assert set(played.survivors) < set(entrants)
        entrants = played.survivors
    assert len(entrants) == min(k, len(worth))
    if scope == "local" or strategy == "importance":  # otherwise team mates count across groups
        assert entrants == sorted(np.argsort(worth)[-k:])
    assert sum(played.n_fits for played in rounds) == judge.n_fits
    assert sum(len(played.groups) for played in rounds) == rules.plan(len(worth))
