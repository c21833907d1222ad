"""ONNX graphs as plain functions. The only module that imports onnxruntime."""

import os

import numpy as np

from radiofix.arrays import Floats
from radiofix.errors import BundleError


class Session:
    """A graph with one float32 input and one output, run on the caller's thread.

    onnxruntime would otherwise start a spinning pool per session, sized from the host's cores.
    Callers that want more cores call from more threads: a run releases the GIL.

    few_shapes: keep a plan of memory for each shape of input, which makes small runs quicker.
    """

    def __init__(self, graph: bytes, few_shapes: bool = False) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, when onnxruntime is first imported.
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = few_shapes
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base class.
            raise BundleError(f"onnxruntime cannot load the model: {error}") from error
        self._session.disable_fallback()
        self._session._model_bytes = None  # A copy of every weight, kept only for the fallback
        self._input = self._session.get_inputs()[0].name
        self._outputs = [self._session.get_outputs()[0].name]

    def __call__(self, values: Floats) -> Floats:
        feed = {self._input: np.ascontiguousarray(values, np.float32)}
        output: Floats = self._session.run(self._outputs, feed)[0]
        return output
