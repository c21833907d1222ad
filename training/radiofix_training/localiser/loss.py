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


def distance_loss(head: Head, positions: Any) -> Any:
    """The mean error of the mixture's mean to the power 1.5, in logs to suit any site's scale.

    Likelihood alone lets a net give up on hard samples by widening their variance, and those few
    make most of the RMSE.
    """
    mean = tf.reduce_sum(tf.exp(head.log_weight)[..., None] * head.mean, axis=1)
    squared = tf.reduce_sum((mean - positions) ** 2, axis=1) + 1e-6
    return tf.math.log(tf.reduce_mean(squared**0.75))
