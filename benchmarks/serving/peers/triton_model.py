"""A model for Triton's Python backend, the only backend in its wheel."""

import numpy as np
import triton_python_backend_utils as triton
from ensemble import OUTPUTS, Ensemble


class TritonPythonModel:
    def initialize(self, arguments):
        self.ensemble = Ensemble()

    def execute(self, requests):
        parts = [request.inputs()[0].as_numpy() for request in requests]
        return [
            triton.InferenceResponse(
                [
                    triton.Tensor(name, np.ascontiguousarray(output, np.float64))
                    for name, output in zip(OUTPUTS, outputs, strict=True)
                ]
            )
            for outputs in self.ensemble.each(parts)
        ]
