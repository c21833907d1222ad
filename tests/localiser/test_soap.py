import numpy as np
from scipy.stats import ortho_group

from radiofix_training.localiser.robust.soap import Soap
from radiofix_training.tensorflow_setup import keras, tf

SIDE, STEPS = 32, 600
RATES = (0.1, 0.3, 1.0)


def test_soap_beats_adam_on_ill_conditioned_least_squares():
    rng = np.random.default_rng(0)
    # Rotated, so that scaling each weight on its own, as Adam does, cannot undo the conditioning.
    design = np.diag(np.logspace(0, -2.5, SIDE)) @ ortho_group.rvs(SIDE, random_state=rng)
    design, truth = design.astype(np.float32), rng.standard_normal((SIDE, SIDE), np.float32)
    schedule = tf.constant(np.linspace(1, 0, STEPS), tf.float32)

    def gradients(kernel):
        return [tf.matmul(design, design @ (kernel - truth), transpose_a=True)]

    def loss(kernel):
        return np.sum((design @ (kernel.numpy() - truth)) ** 2)

    def by_adam(rate):
        kernel = keras.Variable(np.zeros_like(truth))
        adam = keras.optimizers.Adam(keras.optimizers.schedules.PolynomialDecay(rate, STEPS, 0.0))
        adam.build([kernel])
        step = tf.function(lambda: adam.apply(gradients(kernel)), autograph=False)
        for _ in range(STEPS):
            step()
        return loss(kernel)

    def by_soap(rate):
        kernel = tf.Variable(np.zeros_like(truth))
        soap = Soap([kernel], weight_decay=0.0)
        apply = tf.function(soap.apply, autograph=False)
        for done, share in enumerate(schedule, 1):
            apply(slopes := gradients(kernel), rate * share)
            soap.observe(slopes, done)
        return loss(kernel)

    assert min(map(by_soap, RATES)) < min(map(by_adam, RATES)) / 10
