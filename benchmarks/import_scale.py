"""Peak memory and CPU time of `radiofix import`, at the canyon survey's size and at ten times it.

python benchmarks/import_scale.py [FORMAT ...] [--bundle BUNDLE]

The files hold random numbers, and need about 5 GB in TMPDIR. `inspect` is measured too, and so is
`localise` if a bundle for 8 x 16 antennas is given.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
import scipy.io

SAMPLES, SHAPE = 78_617, (8, 16, 1)
RNG = np.random.default_rng(0)


def random_csi(*shape):
    return RNG.standard_normal((*shape, 2), np.float32).view(np.complex64)[..., 0]


def survey(times):
    csi = np.tile(random_csi(SAMPLES, *SHAPE), (times, 1, 1, 1))
    return {"csi": csi, "positions": RNG.random((len(csi), 2)) * 100}


def samples_of(shape, times):
    """As many samples of another shape as hold the same number of values."""
    return times * SAMPLES * np.prod(SHAPE) // np.prod(shape)


def npz(folder, times):
    np.savez(folder / "in.npz", **survey(times))
    return ["in.npz"]


def matlab_v5(folder, times):
    scipy.io.savemat(folder / "in.mat", survey(times))
    return ["in.mat"]


def matlab_v73(folder, times):
    csi, positions = survey(times).values()
    with h5py.File(folder / "in.mat", "w") as file:
        pairs = csi.view([("real", "f4"), ("imag", "f4")])
        for name, values in (("csi", pairs), ("positions", positions)):
            dataset = file.create_dataset(name, data=values.T, chunks=True)
            dataset.attrs["MATLAB_class"] = np.bytes_("single")
    return ["in.mat"]


def ctw(folder, times):
    samples = samples_of((16, 924), times)
    with h5py.File(folder / "in.h5", "w") as file:
        file["csi"] = RNG.standard_normal((2, 924, 16, samples), np.float32)
        file["positions"] = RNG.random((3, samples))
    return ["in.h5", "--axes", "parts,subcarriers,antennas,samples"]


def csv(folder, times):
    names = [
        f"{part}_{row}_{column}_0" for part in ("re", "im") for row, column in np.ndindex(8, 16)
    ]
    rows = [",".join(f"{value:.7g}" for value in row) + "\n" for row in RNG.random((1000, 258))]
    with (folder / "in.csv").open("w") as file:
        file.write(",".join(["x", "y", *names]) + "\n")
        file.writelines(rows[sample % 1000] for sample in range(times * SAMPLES))
    return ["in.csv"]


def kuleuven(folder, times):
    (folder / "samples").mkdir()
    samples, csi = samples_of((64, 100), times), random_csi(64, 100)
    for sample in range(samples):
        np.save(folder / f"samples/channel_measurement_{sample:06d}.npy", csi)
    np.save(folder / "user_positions.npy", RNG.random((samples, 3)))
    return ["."]


def dichasus(folder, times):
    from radiofix_training.tensorflow_setup import tf

    example = tf.train.Example()
    for name, values in (("csi", RNG.random((32, 1024, 2), np.float32)), ("pos-tachy", np.ones(3))):
        stored = tf.io.serialize_tensor(values).numpy()
        example.features.feature[name].bytes_list.value.append(stored)
    with tf.io.TFRecordWriter(str(folder / "in.tfrecords")) as writer:
        for _ in range(samples_of((32, 1024), times)):
            writer.write(example.SerializeToString())
    return ["in.tfrecords"]


def deepmimo_v3(folder, times):
    users = SAMPLES // 8
    scipy.io.savemat(folder / "params.mat", {"transmit_power": 0.0})
    cells = np.array([{"p": paths} for paths in RNG.random((users, 8, 10), np.float32) * 1e-6])
    scipy.io.savemat(folder / "part.mat", {"channels": cells, "rx_locs": RNG.random((users, 5))})
    for first in range(0, 8 * times * users, users):
        shutil.copy(folder / "part.mat", folder / f"BS1_UE_{first}-{first + users}.mat")
    return ["."]


def deepmimo_v4(folder, times):
    (folder / "params.json").write_text(json.dumps({}))
    for key in ("power", "phase", "delay", "aod_az", "aod_el", "rx_pos"):
        values = RNG.random((times * SAMPLES, 3 if key == "rx_pos" else 10), np.float32) * 1e-6
        scipy.io.savemat(folder / f"{key}_t001_tx000_r000.mat", {key: values})
    return ["."]


WRITERS = [npz, matlab_v5, matlab_v73, ctw, csv, kuleuven, dichasus, deepmimo_v3, deepmimo_v4]


def measure(folder, *arguments):
    """The command's peak resident memory in MB, and its CPU seconds."""
    command = [sys.executable, "-m", "radiofix", *arguments]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed")
    return usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime


def measure_format(write, times, bundle):
    with TemporaryDirectory() as name:
        folder = Path(name)
        with ProcessPoolExecutor(1) as pool:  # A child would inherit this process's peak memory.
            source = pool.submit(write, folder, times).result()
        yield write.__name__, measure(folder, "import", *source, "--out", "out.npz")
        if write is npz:
            yield "`inspect`", measure(folder, "inspect", "out.npz")
        if write is npz and bundle:
            yield "`localise`", measure(folder, "localise", bundle, "out.npz", "--out", "out.csv")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*")
    parser.add_argument("--bundle", type=os.path.abspath)
    options = parser.parse_args()
    print("| Source | Peak at 1× (MB) | Peak at 10× (MB) | CPU at 10× (s) |\n|---|---|---|---|")
    for write in WRITERS:
        if write.__name__ in (options.formats or [write.__name__]):
            small, large = (dict(measure_format(write, n, options.bundle)) for n in (1, 10))
            for name, (peak_mb, cpu_s) in large.items():
                print(
                    f"| {name} | {small[name][0]:.0f} | {peak_mb:.0f} | {cpu_s:.1f} |", flush=True
                )


if __name__ == "__main__":
    main()
