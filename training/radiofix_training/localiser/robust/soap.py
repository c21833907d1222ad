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
LONGEST_SIDE = 1400  # Rotating a longer one, as a very large array has, costs more than it saves.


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
    """The state of one variable. With no bases, as for a bias, this is plain Adam."""

    def __init__(self, variable: Any) -> None:
        self.variable = variable
        self.momentum = tf.Variable(tf.zeros(variable.shape))
        self.squares = tf.Variable(tf.zeros(variable.shape))
        shape = variable.shape if len(variable.shape) == 2 else ()
        sides = {axis: side for axis, side in enumerate(shape) if side <= LONGEST_SIDE}
        self.covariances = {axis: np.zeros((n, n), np.float32) for axis, n in sides.items()}
        self.bases = {axis: tf.Variable(tf.eye(n)) for axis, n in sides.items()}

    def direction(self, gradient: Any) -> Any:
        for axis, basis in self.bases.items():
            gradient = gradient @ basis if axis else tf.matmul(basis, gradient, transpose_a=True)
        momentum = self.momentum.assign(MOMENTUM * self.momentum + (1 - MOMENTUM) * gradient)
        squares = self.squares.assign(SQUARES * self.squares + (1 - SQUARES) * gradient**2)
        step = momentum / (tf.sqrt(squares) + 1e-12)
        for axis, basis in self.bases.items():
            step = tf.matmul(step, basis, transpose_b=True) if axis else basis @ step
        return step

    def observe(self, gradient: Floats) -> None:
        for axis, covariance in self.covariances.items():
            covariance *= COVARIANCE
            covariance += gradient.T @ gradient if axis else gradient @ gradient.T

    def refresh_bases(self) -> None:
        """Turn to the covariances' present eigenvectors, carrying Adam's moments along."""
        momentum, squares = self.momentum.numpy(), self.squares.numpy()
        for axis, covariance in self.covariances.items():
            basis = np.linalg.eigh(covariance)[1]
            turn = self.bases[axis].numpy().T @ basis
            momentum = momentum @ turn if axis else turn.T @ momentum
            squares = squares @ turn**2 if axis else (turn**2).T @ squares
            self.bases[axis].assign(basis)
        self.momentum.assign(momentum)
        self.squares.assign(squares)
