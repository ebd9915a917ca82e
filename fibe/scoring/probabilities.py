"""From a classifier's outputs, of shape (..., n_outputs, n_rows), to probabilities."""

import numpy as np
from scipy.special import softmax

from fibe.arrays import Floats
from fibe.scoring.model import Output

# Keeps the log-odds of a vote share of 0 or 1 finite, and keeps their order.
_CUSHION = 0.005


def own_probabilities(outputs: Floats, output: Output) -> Floats:
    """The probabilities of a model that gives them, or their logits."""
    if output != "logit":
        return outputs
    return _logistic(outputs) if outputs.shape[-2] == 1 else softmax(outputs, axis=-2)


def log_odds(outputs: Floats, output: Output) -> Floats:
    """Outputs on a scale where a sigmoid can calibrate them, one class against the rest."""
    if output in ("margin", "score") or (output == "logit" and outputs.shape[-2] == 1):
        return outputs
    chances = own_probabilities(outputs, output)
    cushion = 1e-9 if output == "logit" else _CUSHION
    return np.log((chances + cushion) / (1 - chances + cushion))


def through_sigmoid(scores: Floats, slopes: Floats, offsets: Floats) -> Floats:
    """Each output's sigmoid; with more than two classes, scaled to sum to 1."""
    chances = _logistic(slopes * scores + offsets)
    return chances if chances.shape[-2] == 1 else chances / chances.sum(axis=-2, keepdims=True)


def _logistic(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.maximum(logits, -500)))
