"""What the nets minimise."""

import math
from typing import Any

from radiofix_training.localiser.network import Head
from radiofix_training.tensorflow_setup import tf


def component_log_likelihood(head: Head, positions: Any) -> Any:
    """(batch, components): the log of each component's weight times its density at the truth."""
    x, y = tf.unstack((positions[:, None] - head.mean) / head.deviation, axis=2)
    independent = 1 - head.correlation**2
    squared = (x**2 - 2 * head.correlation * x * y + y**2) / independent
    log_area = tf.reduce_sum(tf.math.log(head.deviation), axis=2) + tf.math.log(independent) / 2
    return head.log_weight - squared / 2 - log_area - math.log(2 * math.pi)


def negative_log_likelihood(head: Head, positions: Any) -> Any:
    """Salihu et al., eq. (7), as a mean over the batch."""
    return -tf.reduce_mean(tf.reduce_logsumexp(component_log_likelihood(head, positions), axis=1))


def summary_loss(head: Head, positions: Any) -> Any:
    """The negative log likelihood of the one Gaussian that has the mixture's mean and covariance.

    Those two are what is served. The mixture's own likelihood hardly notices a light component
    that is far too wide, though it may make up all of the covariance.
    """
    weight, mean = tf.exp(head.log_weight), _mean(head)
    apart = head.mean - mean[:, None]
    variance = tf.reduce_sum(weight[..., None] * (head.deviation**2 + apart**2), 1, keepdims=True)
    crosses = head.correlation * _product(head.deviation) + _product(apart)
    deviation = tf.sqrt(variance)
    correlation = 0.99 * tf.reduce_sum(weight * crosses, 1, keepdims=True) / _product(deviation)
    summary = Head(tf.zeros_like(correlation), mean[:, None], deviation, correlation)
    return negative_log_likelihood(summary, positions)


def distance_loss(head: Head, positions: Any) -> Any:
    """The mean error of the mixture's mean to the power 1.5, in logs to suit any site's scale.

    Likelihood alone lets a net give up on hard samples by widening their variance, and those few
    make most of the RMSE.
    """
    squared = tf.reduce_sum((_mean(head) - positions) ** 2, axis=1) + 1e-6
    return tf.math.log(tf.reduce_mean(squared**0.75))


def forgery_loss(genuine_log_odds: Any, forged_log_odds: Any) -> Any:
    """Cross-entropy of telling forged samples from genuine ones. Each kind counts equally."""
    missed, doubted = tf.nn.softplus(forged_log_odds), tf.nn.softplus(-genuine_log_odds)
    return (tf.reduce_mean(missed) + tf.reduce_mean(doubted)) / 2


def _mean(head: Head) -> Any:
    return tf.reduce_sum(tf.exp(head.log_weight)[..., None] * head.mean, axis=1)


def _product(pairs: Any) -> Any:
    return pairs[..., 0] * pairs[..., 1]
