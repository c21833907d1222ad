"""SOAP (Vyas et al., 2024): Adam, run in the eigenbasis of each kernel's gradient covariance.

Positions need far more digits than a classifier's logits, and Adam spends most of its steps
crawling along the directions that this rotation straightens.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from radiofix.arrays import Floats
from radiofix_training.tensorflow_setup import tf

MOMENTUM, SQUARES, COVARIANCE = 0.9, 0.98, 0.95  # How much of each running mean a step keeps
OBSERVE_EVERY, REFRESH_EVERY, EARLY_REFRESHES = 4, 40, (3, 8, 20)  # Steps


class Soap:
    def __init__(self, variables: Sequence[Any], weight_decay: float) -> None:
        self._slots = [_Slot(variable) for variable in variables]
        self._weight_decay = weight_decay
        self._steps = tf.Variable(0.0)

    def apply(self, gradients: Sequence[Any], rate: Any) -> None:
        """One step, to be compiled with the gradients' computation."""
        steps = self._steps.assign_add(1.0)
        unbiased = tf.sqrt(1 - SQUARES**steps) / (1 - MOMENTUM**steps)
        for slot, gradient in zip(self._slots, gradients, strict=True):
            decay = self._weight_decay * slot.variable if slot.bases else 0.0
            slot.variable.assign_sub(rate * (unbiased * slot.direction(gradient) + decay))

    def observe(self, gradients: Sequence[Any], step: int) -> None:
        """Call after each step. The bases move slowly, so most calls do nothing."""
        for slot, gradient in zip(self._slots, gradients, strict=True):
            if slot.bases and (step % OBSERVE_EVERY == 0 or step < EARLY_REFRESHES[-1]):
                slot.observe(gradient.numpy())
            if slot.bases and (step % REFRESH_EVERY == 0 or step in EARLY_REFRESHES):
                slot.refresh_bases()


class _Slot:
    """The state of one variable. A bias has no bases, which leaves plain Adam."""

    def __init__(self, variable: Any) -> None:
        self.variable = variable
        self.momentum = tf.Variable(tf.zeros(variable.shape))
        self.squares = tf.Variable(tf.zeros(variable.shape))
        sides = variable.shape if len(variable.shape) == 2 else ()
        self.covariances = [np.zeros((side, side), np.float32) for side in sides]
        self.bases = [tf.Variable(tf.eye(side)) for side in sides]

    def direction(self, gradient: Any) -> Any:
        if self.bases:
            gradient = tf.matmul(self.bases[0], gradient, transpose_a=True) @ self.bases[1]
        momentum = self.momentum.assign(MOMENTUM * self.momentum + (1 - MOMENTUM) * gradient)
        squares = self.squares.assign(SQUARES * self.squares + (1 - SQUARES) * gradient**2)
        step = momentum / (tf.sqrt(squares) + 1e-12)
        if self.bases:
            step = tf.matmul(self.bases[0] @ step, self.bases[1], transpose_b=True)
        return step

    def observe(self, gradient: Floats) -> None:
        for covariance, side in zip(self.covariances, (gradient, gradient.T), strict=True):
            covariance *= COVARIANCE
            covariance += side @ side.T

    def refresh_bases(self) -> None:
        """Turn to the covariances' present eigenvectors, carrying Adam's moments along."""
        new = [np.linalg.eigh(covariance)[1] for covariance in self.covariances]
        left, right = (old.numpy().T @ basis for old, basis in zip(self.bases, new, strict=True))
        self.momentum.assign(left.T @ self.momentum.numpy() @ right)
        self.squares.assign((left**2).T @ self.squares.numpy() @ right**2)
        for variable, basis in zip(self.bases, new, strict=True):
            variable.assign(basis)
