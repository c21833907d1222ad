"""Members' ONNX graphs as one, with few nodes: for one sample, a node costs more than its sums.

A member is a trunk, which ends with its last dense layer, and a head that makes a mixture of that.
"""

from collections.abc import Sequence

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

from radiofix.errors import BundleError

# Keras exports a layer normalisation as twelve nodes, in a form that onnxruntime does not fuse.
_EPSILON = float(np.float32(1e-3))
_mean = "ReduceMean(keepdims=1,noop_with_empty_axes=1,{},[1])".format
_square = "Mul({0},{0})".format
_CENTRED = f"Sub(x,{_mean('x')})"
_VARIANCE = f"Max(Sub({_mean(_square(_CENTRED))},{_square(_mean(_CENTRED))}),0.0)"
_NORMALISED = f"Mul({_CENTRED},Reciprocal(Sqrt(Add({_VARIANCE},{_EPSILON}))))"


def side_by_side(files: Sequence[bytes]) -> bytes:
    """One graph with the members' input, whose output has a members axis after the batch.

    Where they all have the same head, it runs once, on the rows of all the trunks.
    """
    model = _joined([_Member(file) for file in files])  # The parsed members are freed here.
    return bytes(model.SerializeToString())


def _joined(members: Sequence["_Member"]) -> onnx.ModelProto:
    first = members[0]
    model = onnx.ModelProto(
        ir_version=first.model.ir_version, opset_import=first.model.opset_import
    )
    graph = model.graph
    graph.name = "ensemble"
    graph.input.extend(first.model.graph.input)
    graph.output.append(helper.make_tensor_value_info("stacked", onnx.TensorProto.FLOAT, None))

    def concatenated(ends: list[str]) -> str:
        parts = [
            member.copy(end, graph, f"{index}/", {member.input: first.input})
            for index, (member, end) in enumerate(zip(members, ends, strict=True))
        ]
        graph.node.append(helper.make_node("Concat", parts, ["concatenated"], axis=1))
        return "concatenated"

    def reshaped(source: str, shape: list[int], name: str) -> str:
        graph.initializer.append(numpy_helper.from_array(np.array(shape), f"{name}/shape"))
        graph.node.append(helper.make_node("Reshape", [source, f"{name}/shape"], [name]))
        return name

    if len({member.formula(member.output, member.trunk_end) for member in members}) == 1:
        trunks = concatenated([member.trunk_end for member in members])
        rows = reshaped(trunks, [-1, first.trunk_width], "rows")
        mixtures = first.copy(first.output, graph, "head/", {first.trunk_end: rows})
    else:
        mixtures = concatenated([member.output for member in members])
    reshaped(mixtures, [-1, len(members), *first.mixture_shape], "stacked")
    return model


class _Member:
    """A member's graph, looked at backwards from each tensor to what makes it."""

    def __init__(self, file: bytes) -> None:
        try:
            self.model = onnx.load_from_string(file)
        except DecodeError as error:
            raise BundleError(f"a member is not an ONNX file: {error}") from error
        graph = self.model.graph
        self.input, self.output = graph.input[0].name, graph.output[0].name
        self.mixture_shape = [d.dim_value for d in graph.output[0].type.tensor_type.shape.dim[1:]]
        self._constants = {constant.name: constant for constant in graph.initializer}
        self._makers = {name: node for node in graph.node for name in node.output}
        products = [node for node in graph.node if node.op_type == "MatMul"]
        biased = next(node for node in graph.node if products[-1].output[0] in node.input)
        self.trunk_end: str = biased.output[0]
        self.trunk_width: int = self._constants[products[-1].input[1]].dims[1]
        for product in products:
            self._fuse_normalisation(product)

    def formula(self, name: str, x: str) -> str:
        """How a tensor is computed from the tensor `x`, whatever the nodes' names and order."""
        if name == x:
            return "x"
        if name in self._constants:
            return str(numpy_helper.to_array(self._constants[name]).tolist())
        node = self._makers[name]
        settings = sorted(f"{a.name}={helper.get_attribute_value(a)}" for a in node.attribute)
        sources = [self.formula(source, x) for source in node.input]
        return f"{node.op_type}({','.join(settings + sources)})"

    def copy(self, name: str, into: onnx.GraphProto, prefix: str, copied: dict[str, str]) -> str:
        """Add a tensor, and whatever it needs that is not yet `copied`. Returns its new name."""
        if name in copied:
            return copied[name]
        if name in self._constants:
            into.initializer.append(self._constants[name])
            into.initializer[-1].name = copied[name] = prefix + name
        else:
            node = self._makers[name]
            sources = [self.copy(source, into, prefix, copied) for source in node.input]
            made = [copied.setdefault(output, prefix + output) for output in node.output]
            into.node.add(
                op_type=node.op_type, input=sources, output=made, attribute=node.attribute
            )
        return copied[name]

    def _fuse_normalisation(self, product: onnx.NodeProto) -> None:
        """Make one node of the layer normalisation before a dense layer, if there is one."""
        name, kernel = product.input
        scaling = self._makers.get(name)
        centring = scaling and self._makers.get(scaling.input[0])
        if not centring or centring.op_type != "Sub":
            return
        if self.formula(name, x := centring.input[0]) == _NORMALISED:
            ones = np.ones(self._constants[kernel].dims[0], np.float32)
            self._constants[f"{name}/scale"] = numpy_helper.from_array(ones)
            self._makers[name] = helper.make_node(
                "LayerNormalization", [x, f"{name}/scale"], [name], epsilon=_EPSILON
            )
