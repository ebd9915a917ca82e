"""Exact SHAP values of scikit-learn's trees and forests, equal to `shap.TreeExplainer`'s.

For a row and a leaf, let z be the share of training rows that pass a feature's splits on the way
there, and o be 1 if the row passes them, else 0. With q(t) = z (1 - t) + o t, the leaf adds to
that feature its value times the integral, over t from 0 to 1, of (o - z) / q times the product of
every feature's q. That is a polynomial, which a few Gauss-Legendre points integrate exactly. So
one walk of the tree does it: products go down, sums over leaves come back up, and a whole block
of rows travels together.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from fibe.arrays import Flags, Floats, Ints
from fibe.parallel import stop_if_abandoned
from fibe.scoring.compiled.jit import kernel

FORESTS = (
    *(RandomForestClassifier, ExtraTreesClassifier, DecisionTreeClassifier),
    *(RandomForestRegressor, ExtraTreesRegressor, DecisionTreeRegressor),
)
ROWS_PER_BLOCK = 128


class _Tree(NamedTuple):
    left: Ints  # negative at a leaf
    right: Ints
    feature: Ints
    threshold: Floats
    gaps_go_left: Flags
    weight: Floats
    values: Floats  # (n_nodes, n_outputs)


class _Path(NamedTuple):
    """The way from the root (level 0) to the current node. Each array is indexed by level."""

    node: Ints
    earlier: Ints  # the last level above that the same feature led to, or 0
    share: Floats  # z of the feature that led here
    passes: Floats  # its o, by row
    product: Floats  # by point and row
    below: Floats  # the sum of value times product over the leaves seen, by output, point and row


def forest_shap_values(forest: Any, X: Floats) -> Floats:
    """SHAP values as (n_rows, n_columns, n_outputs). Of two classes, only the second is given."""
    trees = [member.tree_ for member in getattr(forest, "estimators_", [forest])]
    n_classes = trees[0].value.shape[-1]
    outputs = slice(1 if n_classes == 2 else 0, n_classes)
    columns = np.ascontiguousarray(X.T, dtype=np.float32)  # as the trees compare them
    total = np.zeros((len(columns), outputs.stop - outputs.start, len(X)))
    path = _empty_path(max(tree.max_depth for tree in trees), *total.shape)
    for tree in trees:
        stop_if_abandoned()
        points, weights = _quadrature(min(tree.max_depth, len(columns)))
        _walk(_arrays_of(tree, outputs), columns, points, weights, path, total)
    return total.transpose(2, 0, 1) / len(trees)


def _arrays_of(tree: Any, outputs: slice) -> _Tree:
    return _Tree(
        left=np.array(tree.children_left, dtype=np.int64),
        right=np.array(tree.children_right, dtype=np.int64),
        feature=np.array(tree.feature, dtype=np.int64),
        threshold=np.array(tree.threshold),
        gaps_go_left=np.array(tree.missing_go_to_left, dtype=bool),
        weight=np.array(tree.weighted_n_node_samples),
        values=np.array(tree.value[:, 0, outputs], order="C"),
    )


@cache
def _quadrature(n_features: int) -> tuple[Floats, Floats]:
    """Points and weights on (0, 1) that are exact for a path with this many features."""
    points, weights = np.polynomial.legendre.leggauss(max(1, (n_features + 1) // 2))
    return (points + 1) / 2, weights / 2


def _empty_path(depth: int, n_columns: int, n_outputs: int, n_rows: int) -> _Path:
    n_levels, n_points = depth + 1, len(_quadrature(min(depth, n_columns))[0])
    return _Path(
        node=np.zeros(n_levels, dtype=np.int64),
        earlier=np.zeros(n_levels, dtype=np.int64),
        share=np.ones(n_levels),
        passes=np.ones((n_levels, n_rows)),
        product=np.ones((n_levels, n_points, n_rows)),
        below=np.zeros((n_levels, n_outputs, n_points, n_rows)),
    )


@kernel()
def _walk(
    tree: _Tree, columns: np.ndarray, points: Floats, weights: Floats, path: _Path, total: Floats
) -> None:
    """Add one tree's values to `total`, visiting the nodes depth first."""
    level, upcoming = 0, tree.left[0]
    while level > 0 or upcoming >= 0:
        if upcoming >= 0:
            level += 1
            path.node[level] = upcoming
            _route_rows(tree, columns, path, level)
            _descend(tree, points, path, level)
            upcoming = tree.left[upcoming]
        else:
            _ascend(tree, points, weights, path, level, total)
            level -= 1
            sibling = tree.right[path.node[level]]
            upcoming = -1 if sibling == path.node[level + 1] else sibling


@kernel()
def _route_rows(tree: _Tree, columns: np.ndarray, path: _Path, level: int) -> None:
    """Find z and o for the split that leads to this level."""
    node, parent = path.node[level], path.node[level - 1]
    feature, earlier = tree.feature[parent], level - 1
    while earlier > 0 and tree.feature[path.node[earlier - 1]] != feature:
        earlier -= 1
    path.earlier[level] = earlier
    path.share[level] = path.share[earlier] * tree.weight[node] / tree.weight[parent]
    is_left = node == tree.left[parent]
    threshold, gaps_go_left = tree.threshold[parent], tree.gaps_go_left[parent]
    values, passed, passes = columns[feature], path.passes[earlier], path.passes[level]
    for row in range(len(values)):
        goes_left = (values[row] <= threshold) | (np.isnan(values[row]) & gaps_go_left)
        passes[row] = passed[row] * (goes_left == is_left)


@kernel(fast=True)
def _descend(tree: _Tree, points: Floats, path: _Path, level: int) -> None:
    """Replace the feature's earlier q in the product, and start the sum over leaves."""
    node, earlier = path.node[level], path.earlier[level]
    z, z_before = path.share[level], path.share[earlier]
    passes, passed = path.passes[level], path.passes[earlier]
    for point in range(len(points)):
        t = points[point]
        q_before = z_before * (1 - t) + t
        if_out, if_leaving, for_staying = z / z_before, z * (1 - t) / q_before, t / q_before
        above, product = path.product[level - 1, point], path.product[level, point]
        for row in range(len(product)):
            ratio = if_out + passed[row] * (if_leaving - if_out) + passes[row] * for_staying
            product[row] = above[row] * ratio
        for output in range(tree.values.shape[1]):
            value = tree.values[node, output] if tree.left[node] < 0 else 0.0
            below = path.below[level, output, point]
            for row in range(len(product)):
                below[row] = value * product[row]


@kernel(fast=True)
def _ascend(
    tree: _Tree, points: Floats, weights: Floats, path: _Path, level: int, total: Floats
) -> None:
    """Credit the feature with the change in (o - z) / q, and hand the leaves' sum upward."""
    earlier, feature = path.earlier[level], tree.feature[path.node[level - 1]]
    passes, passed = path.passes[level], path.passes[earlier]
    for point in range(len(points)):
        t = points[point]
        # (o - z) / q is -1 / (1 - t) when o is 0, and 1 / ((1 - t) q) more when o is 1.
        now = weights[point] / ((1 - t) * (path.share[level] * (1 - t) + t))
        before = weights[point] / ((1 - t) * (path.share[earlier] * (1 - t) + t))
        for output in range(total.shape[1]):
            below, above = path.below[level, output, point], path.below[level - 1, output, point]
            credit = total[feature, output]
            for row in range(len(below)):
                credit[row] += below[row] * (passes[row] * now - passed[row] * before)
            for row in range(len(below)):
                above[row] += below[row]
