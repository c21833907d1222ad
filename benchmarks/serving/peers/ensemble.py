"""The bundle as every peer runs it: onnxruntime on one thread, then eq. (11) in NumPy.

It imports nothing of radiofix, checks no input, and gives no region.
"""

import json
import os
from pathlib import Path

import numpy as np
import onnxruntime

OUTPUTS = ("position_m", "data_variance_m2", "model_variance_m2", "total_variance_m2")


class Ensemble:
    def __init__(self):
        bundle = Path(os.environ["PEER_BUNDLE"])
        manifest = json.loads((bundle / "manifest.json").read_text())
        self.origin_m = np.array(manifest["origin_m"])
        self.scale = np.float32(1 / manifest["method"]["largest_part"])
        self.width = 2 * int(np.prod(manifest["csi_shape"]))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.sessions = [
            onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            for path in sorted(bundle.glob("member-*.onnx"))
        ]

    def __call__(self, parts):
        """Real and imaginary parts, interleaved, to each of OUTPUTS as (batch, 2)."""
        feed = {"features": np.asarray(parts, np.float32).reshape(-1, self.width) * self.scale}
        mixtures = np.array([session.run(None, feed)[0] for session in self.sessions])
        heaviest = mixtures[..., :1].argmax(axis=2, keepdims=True)
        votes = np.take_along_axis(mixtures, heaviest, axis=2)[:, :, 0]
        mean = votes.mean(axis=0)
        model_m2 = np.square(votes[..., 1:3] - mean[:, 1:3]).mean(axis=0)
        return mean[:, 1:3] + self.origin_m, mean[:, 3:5], model_m2, mean[:, 3:5] + model_m2

    def each(self, requests):
        """Several requests in one call, and each one's rows of the answer."""
        batches = [np.asarray(parts, np.float32).reshape(-1, self.width) for parts in requests]
        outputs, start = self(np.concatenate(batches)), 0
        for batch in batches:
            yield [output[start : start + len(batch)] for output in outputs]
            start += len(batch)


def as_lists(outputs):
    return {name: output.tolist() for name, output in zip(OUTPUTS, outputs, strict=True)}
