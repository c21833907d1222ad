"""Random numbers in each format that `radiofix import` reads.

Each writer fills a folder with as many values as so many samples of 8 x 16 antennas hold.
"""

import math
import shutil
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

SHAPE = (8, 16, 1)
RNG = np.random.default_rng(0)


def random_parts(*shape):
    return RNG.random(shape, np.float32)


def random_csi(*shape):
    return random_parts(*shape, 2).view(np.complex64)[..., 0]


def survey(samples):
    return {"csi": random_csi(samples, *SHAPE), "positions": RNG.random((samples, 2)) * 100}


def as_many(shape, samples):
    return max(4, samples * math.prod(SHAPE) // math.prod(shape))


def npz(folder, samples):
    np.savez(folder / "in.npz", **survey(samples))


def matlab_v5(folder, samples):
    import scipy.io

    scipy.io.savemat(folder / "in.mat", survey(samples))


def matlab_wideband(folder, samples):
    import scipy.io

    samples = as_many((64, 1024), samples)
    variables = {"csi": random_csi(samples, 64, 1024), "positions": RNG.random((samples, 2)) * 100}
    scipy.io.savemat(folder / "in.mat", variables)


def matlab_v73(folder, samples):
    import h5py

    csi, positions = survey(samples).values()
    with h5py.File(folder / "in.mat", "w") as file:
        pairs = csi.view([("real", "f4"), ("imag", "f4")])
        for name, values in (("csi", pairs), ("positions", positions)):
            dataset = file.create_dataset(name, data=values.T, chunks=True)
            dataset.attrs["MATLAB_class"] = np.bytes_("single")


def ctw(folder, samples):
    import h5py

    samples = as_many((16, 924), samples)
    with h5py.File(folder / "in.h5", "w") as file:
        file["csi"], file["positions"] = random_parts(2, 924, 16, samples), RNG.random((3, samples))


def csv(folder, samples):
    names = [f"{part}_{i}_{j}_0" for part in ("re", "im") for i, j in np.ndindex(8, 16)]
    rows = [",".join(f"{value:.7g}" for value in row) + "\n" for row in RNG.random((1000, 258))]
    with (folder / "in.csv").open("w") as file:
        file.write(",".join(["x", "y", *names]) + "\n")
        file.writelines(rows[sample % 1000] for sample in range(samples))


def kuleuven(folder, samples):
    (folder / "samples").mkdir()
    samples = as_many((64, 100), samples)
    for sample in range(samples):
        np.save(folder / f"samples/channel_measurement_{sample:06d}.npy", random_csi(64, 100))
    np.save(folder / "user_positions.npy", RNG.random((samples, 3)))


def dichasus(folder, samples):
    from radiofix_training.tensorflow_setup import tf

    example = tf.train.Example()
    for name, values in (("csi", random_parts(32, 1024, 2)), ("pos-tachy", np.ones(3))):
        stored = tf.io.serialize_tensor(values).numpy()
        example.features.feature[name].bytes_list.value.append(stored)
    with tf.io.TFRecordWriter(str(folder / "in.tfrecords")) as writer:
        for _ in range(as_many((32, 1024), samples)):
            writer.write(example.SerializeToString())


def deepmimo_v3(folder, samples):
    import scipy.io

    users = min(samples, 5000)
    scipy.io.savemat(folder / "params.mat", {"transmit_power": 0.0})
    cells = np.array([{"p": paths} for paths in random_parts(users, 8, 10) * 1e-6])
    scipy.io.savemat(folder / "part.mat", {"channels": cells, "rx_locs": RNG.random((users, 5))})
    for first in range(0, samples, users):
        shutil.copy(folder / "part.mat", folder / f"BS1_UE_{first}-{first + users}.mat")


def deepmimo_v4(folder, samples):
    import scipy.io

    (folder / "params.json").write_text("{}")
    for key in ("power", "phase", "delay", "aod_az", "aod_el", "rx_pos"):
        values = random_parts(samples, 3 if key == "rx_pos" else 10) * 1e-6
        scipy.io.savemat(folder / f"{key}_t001_tx000_r000.mat", {key: values})


class Format(NamedTuple):
    title: str
    write: Callable  # Its floor has the same name.
    arguments: str
    sizes: tuple[int, ...] = (100, 20_000, 200_000)


FORMATS = [
    Format("NumPy", npz, "in.npz"),
    Format("MATLAB v5", matlab_v5, "in.mat"),
    Format("MATLAB v5, 64 × 1,024", matlab_wideband, "in.mat", (2_048, 20_000, 200_000)),
    Format("MATLAB v7.3", matlab_v73, "in.mat"),
    Format("HDF5 (CTW)", ctw, "in.h5 --axes parts,subcarriers,antennas,samples"),
    Format("CSV", csv, "in.csv", (100, 5_000, 50_000)),
    Format("KU Leuven", kuleuven, "."),
    Format("DICHASUS", dichasus, "in.tfrecords"),
    Format("DeepMIMO v3", deepmimo_v3, ".", (100, 10_000, 100_000)),
    Format("DeepMIMO v4", deepmimo_v4, "."),
]
