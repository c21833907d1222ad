"""An inference request, in JSON or with its tensor in binary after the JSON."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from radiofix.api.batcher import Options
from radiofix.api.parsing import parse
from radiofix.api.v2.outputs import JSON_LENGTH, OUTPUTS, Wanted
from radiofix.api.v2.schemas import InferParameters, InferRequest
from radiofix.arrays import Csi, Floats
from radiofix.errors import InputError

_LONGEST_REMEMBERED = 1024
_DEFAULTS = InferParameters.model_validate({})


class Inference(NamedTuple):
    parts: Floats  # In the shape that the request gives
    options: Options
    wanted: Wanted

    def csi(self, csi_shape: tuple[int, ...]) -> Csi:
        parts = self.parts
        if parts.ndim < 2 or parts.shape[-1] != 2:
            raise InputError(
                f"csi has shape {list(parts.shape)} but the model takes {[-1, *csi_shape, 2]}, "
                "with the real and imaginary parts along the last axis"
            )
        csi: Csi = parts.view("<c8" if parts.itemsize == 4 else "c16")
        return csi[..., 0]


class _Plan(NamedTuple):
    """What a request's JSON says."""

    shape: tuple[int, ...]
    data: Floats | None
    binary_size: int | None
    options: Options
    wanted: Wanted

    @classmethod
    def read(cls, text: bytes) -> Self:
        request = parse(text, InferRequest, tensors={"data"})
        (tensor,), asked = request.inputs, request.parameters or _DEFAULTS
        shape, size = tuple(tensor.shape), tensor.parameters and tensor.parameters.binary_data_size
        if (tensor.data is None) == (size is None):
            raise InputError("inputs.0: give either data or parameters.binary_data_size")
        if size is not None and size != 4 * math.prod(shape):
            raise InputError(
                f"inputs.0: binary_data_size is {size} but FP32 of shape {list(shape)} takes "
                f"{4 * math.prod(shape)} bytes"
            )
        if tensor.data is not None and tensor.data.shape not in (shape, (math.prod(shape),)):
            raise InputError(
                f"inputs.0: data has shape {list(tensor.data.shape)} but shape says {list(shape)}"
            )
        binary = dict.fromkeys(() if request.outputs else OUTPUTS, asked.binary_data_output)
        for output in request.outputs or ():
            choice = output.parameters.binary_data if output.parameters else None
            binary[output.name] = asked.binary_data_output if choice is None else choice
        options = Options(asked.confidence, asked.max_error_m)
        return cls(shape, tensor.data, size, options, Wanted(request.id, tuple(binary.items())))


# A client that sends binary sends the same few hundred bytes of JSON before every tensor.
_remembered_plan = lru_cache(maxsize=128)(_Plan.read)


def decode(body: bytes, headers: Mapping[bytes, bytes]) -> Inference:
    stated = headers.get(JSON_LENGTH)
    if stated is not None and not (
        stated.isdigit() and len(stated) < 12 and int(stated) <= len(body)
    ):
        raise InputError("Inference-Header-Content-Length must be a length within the body")
    end = len(body) if stated is None else int(stated)
    remember = stated is not None and end <= _LONGEST_REMEMBERED
    shape, data, binary_size, options, wanted = (_remembered_plan if remember else _Plan.read)(
        body[:end]
    )
    if len(body) - end != (binary_size or 0):
        raise InputError(
            f"inputs.0: binary_data_size is {binary_size or 'not given'} but {len(body) - end} "
            "bytes follow the JSON"
        )
    if 0 in shape:
        raise InputError("inputs.0 is empty; send at least one sample")
    # The slice is a copy, which is aligned wherever the JSON ended.
    parts = np.frombuffer(body[end:], "<f4") if data is None else data
    return Inference(parts.reshape(shape), options, wanted)
