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
