import numpy as np
import pytest

from fibe.datasets import make_tree_rules


def test_shape_and_names():
    X, y = make_tree_rules()
    assert X.shape == (1000, 100) and y.name == "target" and set(y) == {0, 1}
    assert X.columns[[0, 4, 5, -1]].tolist() == ["Useful1", "Useful5", "Useless001", "Useless095"]


def test_without_noise_the_rule_decides():
    X, y = make_tree_rules(40_000, 5, noise=0, random_state=0)
    rule = X.eval("(Useful1 > 0 and Useful2 > 0) or (Useful3 < 0 and (Useful4 < 0 or Useful5 < 0))")
    assert (y == rule).all()
    assert y.mean() == pytest.approx(17 / 32, abs=0.01)
    np.testing.assert_allclose(X.cov(), np.eye(5), atol=0.03)


@pytest.mark.parametrize("noise", [0.1, 1])
def test_noise_flips_labels_and_leaves_the_features(noise):
    (X, clean), (same, noisy) = (make_tree_rules(20_000, 6, n, random_state=1) for n in (0, noise))
    assert X.equals(same)
    assert (clean != noisy).mean() == pytest.approx(noise, abs=0.01)


@pytest.mark.parametrize(
    ("argument", "value"), [("n_features", 4), ("noise", -0.1), ("noise", 1.1), ("n_samples", 0)]
)
def test_bad_arguments_are_refused(argument, value):
    with pytest.raises(ValueError, match=argument):
        make_tree_rules(**{argument: value})
