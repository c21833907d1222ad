"""What the power tests share: the documented request, a reference solver and a poor net."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
from onnx import TensorProto, helper

from radiofix import allocate_power
from radiofix.files.bundle import Bundle, pack_arrays
from radiofix.power.neural import NET_FILE, PROBES_FILE, PowerNet
from radiofix_training.power.recipe import plan

EXAMPLE = {"amplitudes": [0.5, 0.9, 1.2, 0.7, 1.5], "noise_w": 1.0, "budget_w": 40.0}
FIRST_CHANNEL = [0.15, 0, 0, 0, 0]


def diagnose(amplitude_std=FIRST_CHANNEL, samples=50_000, seed=0, bins=None, **changes):
    asked = {"amplitude_std": amplitude_std, "samples": samples, "seed": seed}
    allocations = allocate_power(**EXAMPLE | changes, uncertainty=asked | {"histogram_bins": bins})
    return allocations.uncertainty[0]


def rational_water_fill(floors_w, budget_w, caps_w=None):
    """Without rounding: interpolate the power spent between the levels at which it bends."""
    floors, budget = list(map(Fraction, floors_w)), Fraction(budget_w)
    caps = [budget] * len(floors) if caps_w is None else list(map(Fraction, caps_w))

    def powers(level):
        return [min(max(level - floor, 0), cap) for floor, cap in zip(floors, caps, strict=True)]

    bends = sorted({*floors, *(floor + cap for floor, cap in zip(floors, caps, strict=True))})
    for low, high in pairwise(bends):
        before, after = sum(powers(low)), sum(powers(high))
        if after >= budget:
            return np.array(
                powers(low + (high - low) * (budget - before) / (after - before)), float
            )
    return np.array(caps, float)


def constant_net(output, architecture="unrolled", channels=5):
    """A real ONNX net that gives one output whatever it is shown."""
    card = plan(architecture, channels)
    weights = [
        helper.make_tensor("kernel", TensorProto.FLOAT, [channels, 1], [0] * channels),
        helper.make_tensor("bias", TensorProto.FLOAT, [1], [output]),
    ]
    graph = helper.make_graph(
        [helper.make_node("Gemm", ["x", "kernel", "bias"], ["y"])],
        "constant",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [None, channels])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [None, 1])],
        weights,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)
    files = {
        NET_FILE: model.SerializeToString(),
        PROBES_FILE: pack_arrays(inputs=np.ones((1, channels)), outputs=np.array([[output]])),
    }
    return PowerNet(Bundle("constant", "power", card.model_dump(), files))
