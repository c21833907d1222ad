"""The core of each job on arrays, in the bare libraries: no checks, flags or statistics."""

import numpy as np

BLOCK = 256


def nets(graph):
    """A function that runs an ONNX file on ready features, after an FFT if the CSI is wideband."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options)
    (features,) = session.get_inputs()
    ready = np.random.default_rng(0).random((BLOCK, features.shape[1]), np.float32)

    def run(csi):
        if csi.shape[-1] > 1:
            for sample in csi:
                np.fft.fft(sample, norm="ortho")
        for start in range(0, len(csi), BLOCK):
            session.run(None, {features.name: ready[: len(csi) - start]})

    return run


def weighted_mean(position_m, covariance_m2):
    """Of (stations, batch, ...), by inverse covariance, and how far each pair is apart."""
    apart_m = position_m[:, None] - position_m
    between = np.linalg.inv(covariance_m2[:, None] + covariance_m2)
    information = np.linalg.inv(covariance_m2)
    fused_m2 = np.linalg.inv(information.sum(axis=0))
    fused_m = np.matvec(fused_m2, np.matvec(information, position_m).sum(axis=0))
    return fused_m, np.vecdot(apart_m, np.matvec(between, apart_m))


def kalman(position_m, covariance_m2, times_s):
    """Four constant-velocity filters side by side, which do not interact."""
    still, advance = np.eye(4), np.eye(4, k=2)
    drift = np.multiply.outer([0.003, 0.3, 3, 50], still)
    means, covariances = np.zeros((4, 4)), 1e3 * drift
    elapsed_s = np.diff(times_s, prepend=0)
    for fix_m, fix_m2, step_s in zip(position_m, covariance_m2, elapsed_s, strict=True):
        step = still + step_s * advance
        means, covariances = means @ step.T, step @ covariances @ step.T + step_s * drift
        gain = covariances[..., :2] @ np.linalg.inv(covariances[:, :2, :2] + fix_m2)
        means = means + np.matvec(gain, fix_m - means[:, :2])
        covariances = covariances - gain @ covariances[:, :2]


def water_fill(power_gains, noise_w, budget_w, uncertainty=None, max_power_w=None, **_):
    """The powers or, under uncertainty, each channel's sorted draws."""
    if uncertainty:
        errors = np.random.default_rng(0).standard_normal(
            (uncertainty["samples"], len(power_gains))
        )
        drawn = (np.sqrt(power_gains) + errors * uncertainty["amplitude_std"]) ** 2
        return np.sort(water_fill(drawn, noise_w, budget_w).T)
    floors_w = noise_w / power_gains
    if max_power_w:  # The volume poured is linear in the level between the floors and the brims.
        edges_w = np.concatenate([floors_w, floors_w + max_power_w])
        order = edges_w.argsort()
        edges_w, filling = edges_w[order], np.where(order < len(floors_w), 1, -1).cumsum()
        poured_w = (filling[:-1] * np.diff(edges_w)).cumsum()
        return np.clip(np.interp(budget_w, poured_w, edges_w[1:]) - floors_w, 0, max_power_w)
    counts = np.arange(1, floors_w.shape[-1] + 1)
    level_w = ((budget_w + np.sort(floors_w).cumsum(axis=-1)) / counts).min(axis=-1, keepdims=True)
    return np.maximum(level_w - floors_w, 0)


def ranked_errors(position_m, true_m, covariance_m2):
    """The errors' percentiles, their running sums by variance and by size, and their distances."""
    x_m, y_m = (position_m - true_m).T
    (xx, xy), (_, yy) = covariance_m2.T
    squared_m2 = x_m**2 + y_m**2
    ranked = np.sort(squared_m2).cumsum(), squared_m2[np.argsort(xx + yy)].cumsum()
    distances = (x_m**2 * yy - 2 * x_m * y_m * xy + y_m**2 * xx) / (xx * yy - xy**2)
    return np.percentile(np.sqrt(squared_m2), [50, 90, 99]), ranked, distances
