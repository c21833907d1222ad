"""A member whose first layers are in 8 bits, as an ONNX file of standard operators.

Up to the first float32 layer every step is exact or correctly rounded, and none looks at another
sample, so the rounding is the same on any CPU and in any batch.
"""

from collections.abc import Sequence

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import compose, helper, numpy_helper

from radiofix.localisation.ensemble import INPUT
from radiofix_training.localiser.compact.layers import GAIN_UNITS, LARGEST_INPUT, IntegerLayer
from radiofix_training.localiser.workers import Weights

MIDDLE = LARGEST_INPUT + 1


def member_graph(
    weights: Weights, layers: Sequence[IntegerLayer], knee: float, head_file: bytes
) -> bytes:
    """The net `weights`, with `layers` in place of its first ones, and then the head."""
    trunk, head = _Trunk(len(weights[0])), onnx.load_from_string(head_file)
    gain = trunk.gain(knee)
    sums = trunk.integer_layers(layers, trunk.scaled_input(gain, knee))
    kernel, *rest = weights[2 * len(layers) :]
    kernel = np.pad(kernel, ((0, GAIN_UNITS), (0, 0))) * layers[-1].step[:, None]
    outputs = trunk.float_layers([kernel, *rest], trunk.without_gain(sums, gain))
    trunk.graph.output.append(helper.make_value_info(outputs, head.graph.input[0].type))
    joints = [(outputs, head.graph.input[0].name)]
    head.graph.CopyFrom(compose.merge_graphs(trunk.graph, head.graph, joints, name="net"))
    return bytes(head.SerializeToString())


class _Trunk:
    """A graph being written. Each method adds to it, and returns the name of what it made."""

    def __init__(self, features: int) -> None:
        source = helper.make_tensor_value_info(INPUT, onnx.TensorProto.FLOAT, [None, features])
        self.graph = helper.make_graph([], "trunk", [source], [])

    def gain(self, knee: float) -> str:
        """(batch, 1): the largest whole number that keeps a sample within 8 bits."""
        peak = self._node("ReduceMax", self._node("Abs", INPUT), self._constant([1], np.int64))
        room = self._node("Floor", self._node("Div", self._constant(LARGEST_INPUT * knee), peak))
        return self._node("Clip", room, self._constant(1), self._constant(LARGEST_INPUT))

    def scaled_input(self, gain: str, knee: float) -> str:
        """The features and then the gain's units, as bytes in which `MIDDLE` stands for 0."""
        step, widths = self._constant(knee), self._constant([0, 0, 0, GAIN_UNITS], np.int64)
        scaled = self._node("Mul", self._node("Pad", INPUT, widths, step), gain)
        # Given a zero point in place of this sum, onnxruntime repeats the step for each member.
        raised = self._node("Add", scaled, self._constant(MIDDLE * knee))
        return self._node("QuantizeLinear", raised, step)

    def integer_layers(self, layers: Sequence[IntegerLayer], values: str) -> str:
        """The last one's sums."""
        one, zero = self._constant(1), self._constant(0, np.uint8)
        offset = self._constant(MIDDLE, np.uint8)
        for layer in layers[:-1]:
            kernel = (
                self._constant(layer.kernel, np.int8),
                self._constant(layer.multiplier),
                self._constant(np.zeros_like(layer.multiplier), np.int8),
            )
            # Saturating at an unsigned zero is the ReLU.
            values = self._node("QLinearMatMul", values, one, offset, *kernel, one, zero)
            offset = zero
        last = self._constant(layers[-1].kernel, np.int8)
        return self._node("MatMulInteger", values, last, offset)

    def without_gain(self, sums: str, gain: str) -> str:
        per_sample = self._node("Reshape", gain, self._constant([-1], np.int64))
        return self._node("DequantizeLinear", sums, self._node("Reciprocal", per_sample), axis=0)

    def float_layers(self, weights: Weights, values: str) -> str:
        for kernel, bias in zip(weights[::2], weights[1::2], strict=True):
            product = self._node("MatMul", self._node("Relu", values), self._constant(kernel))
            values = self._node("Add", product, self._constant(bias))
        return values

    def _node(self, operator: str, *inputs: str, axis: int | None = None) -> str:
        name = f"n{len(self.graph.node)}"
        self.graph.node.append(helper.make_node(operator, inputs, [name], axis=axis))
        return name

    def _constant(self, value: ArrayLike, dtype: DTypeLike = np.float32) -> str:
        name = f"c{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name
