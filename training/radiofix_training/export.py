"""From a TensorFlow function to an ONNX file that is known to compute the same."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from radiofix.arrays import Floats
from radiofix.errors import RadiofixError
from radiofix.files.session import Session
from radiofix_training.tensorflow_setup import tf, tf2onnx

OPSET = 18


def export_onnx(
    function: Callable[[Any], Any],
    examples: Floats,
    names: tuple[str, str],
    shape: tuple[int | None, ...] | None = None,
) -> bytes:
    """Convert a function of one float32 tensor, and check the file against it on the examples.

    names: of the graph's input and output. shape: the input's, by default that of the examples
    with a free first axis.
    """
    logging.getLogger("tf2onnx").setLevel(logging.ERROR)
    signature = [tf.TensorSpec(shape or (None, *examples.shape[1:]), tf.float32, names[0])]
    traced = tf.function(lambda values: {names[1]: function(values)}, autograph=False)
    model, _ = tf2onnx.convert.from_function(traced, signature, opset=OPSET)
    graph: bytes = model.SerializeToString()
    expected = np.asarray(function(tf.constant(examples, tf.float32)))
    if not np.isfinite(expected).all():
        raise RadiofixError("training diverged: the net's output is not finite")
    if not np.allclose(Session(graph)(examples), expected, rtol=2e-3, atol=1e-4):
        raise RadiofixError("the exported ONNX file does not agree with the Keras model")
    return graph
