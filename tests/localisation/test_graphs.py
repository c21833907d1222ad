"""The joined graph against its members, each run by itself."""

from collections import Counter
from importlib.resources import files

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from radiofix.errors import BundleError
from radiofix.files.session import Session
from radiofix.localisation.ensemble import open_ensemble
from radiofix.localisation.graphs import side_by_side


@pytest.fixture
def shipped_bundle():
    return files("radiofix_models") / "outdoor"


def members_of(bundle):
    return [path.read_bytes() for path in sorted(bundle.glob("member-*.onnx"))]


def operations(members):
    graph = onnx.load_from_string(side_by_side(members)).graph
    return Counter(node.op_type for node in graph.node)


def assert_answers_as_its_members(members):
    width = onnx.load_from_string(members[0]).graph.input[0].type.tensor_type.shape.dim[1].dim_value
    features = np.random.default_rng(0).normal(0, 0.1, (7, width))
    alone = np.stack([Session(member)(features) for member in members], axis=1)
    ensemble = open_ensemble(members)
    np.testing.assert_allclose(ensemble(features), alone, 2e-4, 2e-4)
    np.testing.assert_allclose(ensemble(features[3:4]), alone[3:4], 2e-4, 2e-4)


@pytest.mark.parametrize("bundle", ["paper_bundle", "robust_bundle", "shipped_bundle"])
def test_one_head_and_fused_normalisations_give_the_members_own_answers(bundle, request):
    members = members_of(request.getfixturevalue(bundle))
    assert_answers_as_its_members(members)
    assert_answers_as_its_members(members[:1])
    counts = operations(members)
    assert (counts["LogSoftmax"], counts["ReduceMean"]) == (1, 0)


def altered(member, constant, factor):
    model = onnx.load_from_string(member)
    for tensor in model.graph.initializer:
        value = numpy_helper.to_array(tensor)
        if value.size == 1 and value == np.float32(constant):
            tensor.CopyFrom(numpy_helper.from_array(np.float32(factor) * value, tensor.name))
    return model.SerializeToString()


def test_members_whose_heads_differ_each_keep_their_own(robust_bundle):
    first, second = members_of(robust_bundle)
    members = [first, altered(second, constant=0.98, factor=0.5)]
    assert operations(members)["LogSoftmax"] == 2
    assert_answers_as_its_members(members)


def test_a_normalisation_of_another_form_is_left_as_it_is(robust_bundle):
    members = [altered(members_of(robust_bundle)[0], constant=1e-3, factor=500)]
    assert operations(members)["LayerNormalization"] == 0
    assert_answers_as_its_members(members)


def test_a_member_that_is_not_onnx_is_named_as_such():
    with pytest.raises(BundleError, match="not an ONNX file"):
        open_ensemble([b"\xff weights"])
