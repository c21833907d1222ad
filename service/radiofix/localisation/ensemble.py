"""The ensemble: its members' ONNX graphs joined into one, so that a batch costs one call."""

from collections.abc import Sequence

from radiofix.errors import BundleError
from radiofix.files.session import Session

INPUT, OUTPUT = "features", "mixture"


def member_file(index: int) -> str:
    return f"member-{index:02d}.onnx"


def open_ensemble(members: Sequence[bytes]) -> Session:
    """Features (batch, features) to mixtures (batch, members, components, 6)."""
    return Session(_side_by_side(members))


def _side_by_side(members: Sequence[bytes]) -> bytes:
    import onnx
    from google.protobuf.message import DecodeError
    from onnx import compose, helper

    try:
        models = [onnx.load_from_string(member) for member in members]
    except DecodeError as error:
        raise BundleError(f"a member is not an ONNX file: {error}") from error
    joined = helper.make_graph([], "ensemble", models[0].graph.input, [])
    joined.initializer.append(helper.make_tensor("members_axis", onnx.TensorProto.INT64, [1], [1]))
    outputs = []
    for index, model in enumerate(models):
        graph = compose.add_prefix_graph(model.graph, f"{index}/", inplace=True)
        outputs.append(f"{index}/stacked")
        joined.node.append(helper.make_node("Identity", [INPUT], [f"{index}/{INPUT}"]))
        joined.node.extend(graph.node)
        joined.node.append(
            helper.make_node("Unsqueeze", [f"{index}/{OUTPUT}", "members_axis"], outputs[-1:])
        )
        joined.initializer.extend(graph.initializer)
    joined.node.append(helper.make_node("Concat", outputs, [OUTPUT], axis=1))
    joined.output.append(helper.make_tensor_value_info(OUTPUT, onnx.TensorProto.FLOAT, None))
    first = models[0]
    model = helper.make_model(joined, opset_imports=first.opset_import, ir_version=first.ir_version)
    return bytes(model.SerializeToString())
