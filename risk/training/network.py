"""Trains the deep belief network: stacked RBMs by contrastive divergence, then fine-tuning with Adam."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.neural_network import BernoulliRBM

from risk.inference.dbn import Floats, Layer, Network, activations
from risk.training.cohorts import Case

HIDDEN = (8, 4)
BAND_CENTILES = (70, 95)
_STEPS, _RATE, _DECAY = 400, 0.03, 3e-4


def weights_of(cases: Sequence[Case]) -> Floats:
    """Fallers and others weigh the same within each cohort, so that telling the cohorts apart earns nothing."""
    sizes, groups = Counter(c.cohort for c in cases), Counter((c.cohort, c.has_fallen) for c in cases)
    weights = np.array([sizes[c.cohort] ** 0.5 / groups[c.cohort, c.has_fallen] for c in cases])
    return np.asarray(weights / weights.sum())


def _pretrained(inputs: Floats, seed: int) -> list[Layer]:
    layers: list[Layer] = []
    for size in HIDDEN:
        machine = BernoulliRBM(size, batch_size=128, n_iter=10, random_state=seed).fit(activations(layers, inputs)[-1])
        # A unit and its opposite say the same. The one that rises with its inputs suits the constraint.
        signs = np.where(machine.components_.sum(axis=1) < 0, -1.0, 1.0)
        layers.append((np.maximum(machine.components_.T * signs, 0), machine.intercept_hidden_ * signs))
    return [*layers, (np.random.default_rng(seed).uniform(0.1, 1, (HIDDEN[-1], 1)), np.zeros(1))]


def _gradients(layers: Sequence[Layer], inputs: Floats, labels: Floats, weights: Floats) -> list[Floats]:
    values = activations(layers, inputs)
    error = (values[-1] - labels[:, None]) * weights[:, None]
    gradients: list[Floats] = []
    for (matrix, _), below in zip(reversed(layers), reversed(values[:-1]), strict=True):
        gradients[:0] = [below.T @ error + _DECAY * matrix, error.sum(axis=0)]
        error = error @ matrix.T * below * (1 - below)
    return gradients


def _fine_tune(layers: Sequence[Layer], inputs: Floats, labels: Floats, weights: Floats) -> None:
    """scikit-learn's Adam cannot start from given weights, or keep them from going negative."""
    parts = [part for layer in layers for part in layer]
    means, squares = [np.zeros_like(part) for part in parts], [np.zeros_like(part) for part in parts]
    for step in range(1, _STEPS + 1):
        gradients = _gradients(layers, inputs, labels, weights)
        for part, mean, square, gradient in zip(parts, means, squares, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            part -= _RATE * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
        for matrix, _ in layers:
            matrix.clip(0, None, out=matrix)


def fit(cases: Sequence[Case], seed: int = 0) -> Network:
    """Everyone is shown twice, since a resident may have no Morse assessment to give their history."""
    shown = [*cases, *(case.without_history for case in cases)]
    inputs, labels = np.array([c.features for c in shown]), np.array([c.has_fallen for c in shown], float)
    layers = _pretrained(inputs, seed)
    _fine_tune(layers, inputs, labels, weights_of(shown))
    return Network(layers, np.percentile(activations(layers, inputs[: len(cases)])[-1], BAND_CENTILES).tolist())
