"""From a TensorFlow function to an ONNX file that is known to compute the same."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx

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
    graph = _canonical(model)
    expected = np.asarray(function(tf.constant(examples, tf.float32)))
    if not np.isfinite(expected).all():
        raise RadiofixError("training diverged: the net's output is not finite")
    if not np.allclose(Session(graph)(examples), expected, rtol=2e-3, atol=1e-4):
        raise RadiofixError("the exported ONNX file does not agree with the Keras model")
    return graph


def _canonical(model: onnx.ModelProto) -> bytes:
    """The same bytes for the same function, so that a seed reproduces a bundle's version.

    tf2onnx names and orders things by counters that depend on what the process did before.
    """
    old = model.graph
    makers = {name: node for node in old.node for name in node.output}
    constants = {constant.name: constant for constant in old.initializer}
    new = onnx.helper.make_graph([], "net", old.input, old.output)
    names = {"": ""} | {end.name: end.name for end in (*old.input, *old.output)}

    def renamed(name: str) -> str:
        return names.setdefault(name, f"t{len(names)}")

    def copy(name: str) -> str:
        if (constant := constants.pop(name, None)) is not None:
            constant.name = renamed(name)
            new.initializer.append(constant)
        elif (node := makers.get(name)) is not None:
            for made in node.output:
                del makers[made]
            node.input[:] = [copy(source) for source in node.input]
            node.output[:], node.name = [renamed(made) for made in node.output], ""
            new.node.append(node)
        return renamed(name)

    copy(old.output[0].name)
    for end in (*new.input, *new.output):
        for axis in end.type.tensor_type.shape.dim:
            axis.ClearField("dim_param")
    opsets = model.opset_import
    tidy = onnx.helper.make_model(new, opset_imports=opsets, ir_version=model.ir_version)
    return bytes(tidy.SerializeToString())
