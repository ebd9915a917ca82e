"""Growing a decision tree as scikit-learn does, from presorted columns.

Nodes are numbered from 1, with the children of node i at 2i and 2i + 1. A node that does not split
hands everything to its left child, so all leaves lie on the last level.

Each column has a *shelf* that holds the rows in its order, level by level. A node's rows occupy the
same span on every shelf, and a split divides each span without disturbing that order.

A subset that is one step from the base mostly grows the base's tree. So the base may be grown
first, on shelves of its own. Until a later tree parts from it, that tree reads the base's shelves
and cuts, and works on its new columns only. The result is the same to the last bit.

Numba counts references to every array of a `Tree` in a kernel that has a `break`, an early `return`
or a last use of an array inside a branch. That costs more than a small node's work, so the kernels
that run once per node avoid all three.
"""

from typing import NamedTuple

import numpy as np

from fibe.arrays import Floats, Ints
from fibe.scoring.compiled.cuts import (
    LOW_BITS,
    NO_CUT,
    Sides,
    best_cut,
    count_left,
    divide,
    keep_weighted,
)
from fibe.scoring.compiled.jit import kernel
from fibe.scoring.compiled.presorted import Rows, Sample, Values

_NOT_SCANNED = -2
_NODE = np.dtype(
    [
        ("threshold", np.float64),  # rows go left when their value in the column is at most this
        ("column", np.uint32),
        ("start", np.uint32),  # the span of its rows on a shelf
        ("stop", np.uint32),
        ("in_base", np.uint32),  # 1 if the same splits lead to it in the base's tree
        ("base_column", np.uint32),  # the base's split
        ("base_n_left", np.uint32),
    ],
    align=True,
)


class Tree(NamedTuple):
    """A tree and the space to grow it in, reused from one tree to the next."""

    depth: int
    nodes: np.ndarray
    means: Floats  # by node and output
    totals: Floats  # by node: the weight of its rows
    base: Ints
    cuts: Ints  # by node and shelf: the best
    shelves: Rows  # by level and shelf; the base's come first
    homes: Ints  # by `in_base` and member of the subset: its shelf
    tickets: Ints  # by member: a random number, then the member
    every_row: Rows
    sides: Sides
    squares: Floats
    leaves: Rows


def make_tree(sample: Sample, depth: int, width: int, base: Ints | None = None) -> Tree:
    """Allocate a tree for subsets of up to `width` columns.

    With a `base`, grow `tree.base` itself first whenever the weights or the seed change.
    """
    base = np.empty(0, np.int64) if base is None else base
    n_outputs, n_rows = sample.responses.shape
    n_nodes, n_shelves = 2 << depth, len(base) + width
    return Tree(
        depth,
        nodes=np.zeros(n_nodes, _NODE),
        means=np.zeros((n_nodes, n_outputs)),
        totals=np.zeros(n_nodes),
        base=base,
        cuts=np.empty((n_nodes, n_shelves), np.int64),
        shelves=np.empty((depth, n_shelves, n_rows), np.uint32),
        homes=np.empty((2, n_shelves), np.int64),
        tickets=np.empty(n_shelves, np.int64),
        every_row=np.arange(n_rows, dtype=np.uint32),
        sides=np.empty(n_rows, np.uint8),
        squares=np.zeros(n_rows),
        leaves=np.empty(sample.values.shape[1], np.uint32),
    )


@kernel(inline=True)
def draw(seed: int, index: int) -> int:
    """The random 63-bit integer at `index` in the SplitMix64 stream that starts at `seed`."""
    z = np.uint64(seed) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(1)))


@kernel(inline=True)
def _home(tree: Tree, node: int, member: int) -> int:
    return tree.homes[tree.nodes[node].in_base, member]


@kernel(inline=True)
def _rows(tree: Tree, level: int, node: int, shelf: int) -> Rows:
    return tree.shelves[level, shelf, tree.nodes[node].start : tree.nodes[node].stop]


@kernel(inline=True)
def _summarise(tree: Tree, node: int, rows: Rows, weights: Floats, responses: Floats) -> None:
    """Give a node its rows' weight and means, and mark the rows with its side."""
    for output in range(len(responses)):
        total = summed = 0.0
        for i in range(len(rows)):
            row = rows[i]
            total += weights[row]
            summed += weights[row] * responses[output, row]
            tree.sides[row] = node & 1
        tree.totals[node] = total
        tree.means[node, output] = summed / total


@kernel(inline=True)
def _plant(tree: Tree, sample: Sample, subset: Ints, weights: Floats, is_base: bool) -> None:
    """Assign the shelves, and put the rows of positive weight in the root."""
    for member in range(len(subset)):
        home = tree.homes[0, member] = len(tree.base) + member
        for shelf in range(len(tree.base)):
            home = shelf if tree.base[shelf] == subset[member] else home
        tree.homes[1, member] = home
        if is_base or home >= len(tree.base):
            keep_weighted(sample.orders[subset[member]], weights, tree.shelves[0, home])
    n_kept = 0
    for row in range(len(weights)):
        n_kept += int(weights[row] > 0)
    tree.nodes[1].stop, tree.nodes[1].in_base = n_kept, 1
    root = np.int64(1)  # a literal would compile the callee a second time
    _summarise(tree, root, tree.every_row, weights, sample.responses)
    for node in range(1 << tree.depth if is_base else 0):
        for shelf in range(len(tree.base)):
            tree.cuts[node, shelf] = _NOT_SCANNED


@kernel(inline=True)
def _is_pure(rows: Rows, targets: Floats) -> bool:
    n_alike, n_unseen = 1, len(rows) - 1
    while n_unseen > 0:
        alike = targets[rows[n_alike]] == targets[rows[0]]
        n_alike += alike
        n_unseen = (n_unseen - 1) * alike
    return n_alike >= len(rows)


@kernel(inline=True)
def _scan(
    tree: Tree, sample: Sample, weights: Floats, level: int, node: int, shelf: int, column: int
) -> int:
    rows, values = _rows(tree, level, node, shelf), sample.values[column]
    total, means = tree.totals[node], tree.means[node]
    return best_cut(rows, values, weights, sample.responses, total, means, tree.squares)


@kernel(inline=True)
def _bring_least_forward(tickets: Ints, first: int, stop: int) -> None:
    least = tickets[first]
    for i in range(first + 1, stop):
        least, tickets[i] = min(least, tickets[i]), max(least, tickets[i])
    tickets[first] = least


@kernel(inline=True)
def _choose(
    tree: Tree,
    sample: Sample,
    subset: Ints,
    weights: Floats,
    n_tried: int,
    seed: int,
    level: int,
    node: int,
) -> tuple[int, int]:
    """The best cut and its member, among the `n_tried` lowest tickets or until one can be cut."""
    tickets, width = tree.tickets, len(subset)
    for member in range(width):
        tickets[member] = draw(seed, sample.identities[subset[member]]) & ~LOW_BITS | member
    best, winner, turn = NO_CUT, 0, 0
    while turn < (width if best == NO_CUT else n_tried):
        if n_tried < width:
            _bring_least_forward(tickets, turn, width)
        ticket = tickets[turn]
        member = ticket & LOW_BITS
        shelf, column = _home(tree, node, member), subset[member]
        if (shelf >= len(tree.base)) | (tree.cuts[node, shelf] == _NOT_SCANNED):
            tree.cuts[node, shelf] = _scan(tree, sample, weights, level, node, shelf, column)
        cut = tree.cuts[node, shelf]
        if (cut | LOW_BITS) + (ticket > winner) > (best | LOW_BITS):
            best, winner = cut, ticket
        turn += 1
    return best, winner & LOW_BITS


@kernel(inline=True)
def _end_branch(tree: Tree, node: int) -> None:
    left = 2 * node
    tree.nodes[node].threshold = np.inf
    for output in range(tree.means.shape[1]):
        tree.means[left, output] = tree.means[node, output]
    for child in range(left, left + 2):
        tree.nodes[child].start = tree.nodes[child].stop = 0


@kernel(inline=True)
def _split(
    tree: Tree, sample: Sample, weights: Floats, node: int, rows: Rows, column: int, n_left: int
) -> None:
    below, above = sample.values[column, rows[n_left - 1]], sample.values[column, rows[n_left]]
    parent, left, right = tree.nodes[node], tree.nodes[2 * node], tree.nodes[2 * node + 1]
    parent.column, parent.threshold = column, below / 2.0 + above / 2.0
    left.start, right.stop = parent.start, parent.stop
    left.stop = right.start = parent.start + n_left
    _summarise(tree, 2 * node, rows[:n_left], weights, sample.responses)
    _summarise(tree, 2 * node + 1, rows[n_left:], weights, sample.responses)


@kernel(inline=True)
def _follow_base(tree: Tree, node: int, column: int, n_left: int, is_base: bool) -> None:
    """Note whether this split, which sends no row left if there is none, is the base's."""
    parent = tree.nodes[node]
    if is_base:
        parent.base_column, parent.base_n_left = column, n_left
    same = (parent.base_column == column) & (parent.base_n_left == n_left)
    tree.nodes[2 * node].in_base = tree.nodes[2 * node + 1].in_base = parent.in_base & same


@kernel(inline=True)
def _hand_down(tree: Tree, width: int, level: int, node: int, n_left: int, is_base: bool) -> None:
    """Divide a node's rows on the next level's shelves, except where the base has done so."""
    for member in range(width):
        target = _home(tree, 2 * node, member)
        if is_base or target >= len(tree.base):
            rows = _rows(tree, level, node, _home(tree, node, member))
            divide(rows, tree.sides, n_left, _rows(tree, level + 1, node, target))


@kernel()
def grow(
    tree: Tree, sample: Sample, subset: Ints, weights: Floats, n_tried: int, seed: int
) -> None:
    """Fit `tree` to the rows of positive weight, trying `n_tried` random columns at each node."""
    is_base = subset is tree.base
    _plant(tree, sample, subset, weights, is_base)
    for level in range(tree.depth):
        for node in range(1 << level, 2 << level):
            cut, member = NO_CUT, 0
            if not _is_pure(_rows(tree, level, node, _home(tree, node, 0)), sample.targets):
                lots = draw(seed, node)
                cut, member = _choose(tree, sample, subset, weights, n_tried, lots, level, node)
            n_left = 0 if cut == NO_CUT else count_left(cut)
            _follow_base(tree, node, subset[member], n_left, is_base)
            if n_left == 0:
                _end_branch(tree, node)
                continue
            rows = _rows(tree, level, node, _home(tree, node, member))
            _split(tree, sample, weights, node, rows, subset[member], n_left)
            if level + 1 < tree.depth:
                _hand_down(tree, len(subset), level, node, n_left, is_base)


@kernel()
def descend(tree: Tree, values: Values, first: int) -> Rows:
    """The leaf of every row or query from position `first` on."""
    leaves = tree.leaves[first:]
    for i in range(len(leaves)):
        leaves[i] = 1
    for _ in range(tree.depth):
        for i in range(len(leaves)):
            node = tree.nodes[leaves[i]]
            leaves[i] += leaves[i] + (values[node.column, np.uint64(first + i)] > node.threshold)
    return leaves


@kernel()
def add_prediction(tree: Tree, sample: Sample, out: Floats) -> None:
    """Add the means of the queries' leaves to `out`, of shape (n_outputs, n_queries)."""
    leaves = descend(tree, sample.values, len(sample.targets))
    for output in range(len(out)):
        for query in range(len(leaves)):
            out[output, query] += tree.means[leaves[query], output]
