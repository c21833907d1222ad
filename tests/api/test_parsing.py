import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radiofix.api.parsing import parse
from radiofix.api.schemas import CsiParts
from radiofix.errors import InputError

ONES = [1.0] * 32
TRANSPOSED = "csi has shape (8, 4) but the model takes samples of shape (4, 8, 1)"


def body(real=ONES, imag=ONES, **fields):
    return json.dumps({"csi": {"real": real, "imag": imag}, **fields}).encode()


BAD_BODIES = {
    "empty": (b"", 400, "it is empty"),
    "cut-short": (body()[:-9], 400, "syntax"),
    "nan": (body([float("nan")] * 32), 400, "NaN and Infinity are not JSON"),
    "infinity": (body(confidence=float("inf")), 400, "NaN and Infinity are not JSON"),
    "1e999": (body().replace(b"1.0", b"1e999"), 400, "out of range"),
    "huge-integer": (body([10**30] * 32), 400, "64 bits"),
    "not-utf-8": (b'{"model": "\xff"}', 400, "not UTF-8"),
    "deep-lists": (b"[" * 100_000, 400, "cannot be read as JSON"),
    "deep-objects": (b'{"a":' * 500 + b"1" + b"}" * 500, 422, "nested at most 8 deep"),
    "deep-csi": (body(json.loads("[" * 100 + "1" + "]" * 100)), 422, "csi.real is nested"),
    "list": (b"[]", 422, "must be a JSON object"),
    "no-csi": (b"{}", 422, "csi: Field required"),
    "csi-list": (b'{"csi": [1, 2]}', 422, 'csi: Input should be an object; send {"real"'),
    "file-name": (b"fix.json", 400, "-d @FILE"),
    "boolean": (body([True] * 32), 422, "csi.real must hold only numbers"),
    "string": (body(imag=["2"] * 32), 422, "csi.imag must hold only numbers"),
    "null": (body([None] * 32), 422, "csi.real must hold only numbers"),
    "scalar": (body(1), 422, "csi.real: Input should be a list of numbers"),
    "beyond-float32": (body([1e39] * 32), 422, "csi must be finite"),
    "ragged": (body([ONES, ONES[:31], [*ONES, 1]], [ONES] * 3), 422, "csi.real is ragged"),
    "empty-batch": (body([], []), 422, "csi.real is empty"),
    "parts-differ": (body([ONES]), 422, "csi.real has shape (1, 32) but csi.imag has shape (32,)"),
    "transposed": (body([[1] * 4] * 8, [[1] * 4] * 8), 422, TRANSPOSED),
    "reshapeable": (body([ONES[:31]] * 32, [ONES[:31]] * 32), 422, "shape (32, 31)"),
    "large-batch": (body([[1] * 32] * 4097, [[1] * 32] * 4097), 422, "at most 4096"),
    "text-number": (body(confidence="0.9"), 422, "confidence: Input should be a valid number"),
    "percent": (body(confidence=95), 422, "confidence: Input should be less than 1"),
    "unknown-field": (body(confidance=0.9), 422, "confidance: unknown field"),
    "long-field": (body(**{"x" * 50_000: 1}), 422, "unknown field"),
    "nul-in-field": (body(**{"a\0b": 1}), 422, "unknown"),
    "many-fields": (body(**{f"f{i}": 1 for i in range(10_000)}), 422, "at most 32 fields"),
    "many-objects": (body(extra=[{}] * 10_000), 422, "at most 1024 objects"),
    "many-bad-items": (body(["secret"] * 10_000), 422, "only numbers"),
    "repeated-field": (b'{"model": "a", "model": "b"}', 422, "model: this field is repeated"),
    "unknown-model": (body(model="secret" * 1000), 404, "room-paper"),
    "power-model": (body(model="power"), 404, "no localiser has that name"),
}  # fmt: skip


@pytest.mark.parametrize(("content", "status", "cause"), BAD_BODIES.values(), ids=BAD_BODIES)
def test_a_bad_body_gets_a_short_problem_that_names_the_cause(client, content, status, cause):
    reply = client.post("/localise", content=content)
    assert reply.status_code == reply.json()["status"] == status
    assert reply.headers["content-type"] == "application/problem+json"
    assert cause in reply.json()["detail"]
    assert len(reply.content) < 2000
    assert "secret" not in reply.text


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    st.lists(st.recursive(st.integers(0, 9), lambda inner: st.lists(inner, max_size=2)), max_size=3)
)
def test_lists_are_accepted_exactly_when_numpy_finds_them_regular(nested):
    try:
        expected = np.array(nested, float)
    except ValueError:
        expected = np.empty(0)
    text = json.dumps({"real": nested, "imag": [1]}).encode()
    if expected.size:
        np.testing.assert_array_equal(
            parse(text, CsiParts, {"real", "imag"}).real, expected, strict=True
        )
    else:
        with pytest.raises(InputError):
            parse(text, CsiParts, {"real", "imag"})
