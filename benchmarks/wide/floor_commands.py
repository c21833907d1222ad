"""Each command's job as a bare script, which holds everything in memory and checks nothing.

python -m benchmarks.wide.floor_commands NAME ARGUMENT ...
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.wide import floors


def localise(graph, survey):
    floors.nets(graph)(np.load(survey)["csi"])


def report(graph, survey):
    """Locate the survey and its 11 sweeps, search it, and draw as many panels as the report."""
    from matplotlib.figure import Figure

    locate, (csi, positions_m) = floors.nets(graph), map(np.load(survey).get, ("csi", "positions"))
    subset = csi[:2000]
    for samples in [csi, *[subset] * 11]:
        locate(samples)
    for piece in np.array_split(csi.reshape(len(csi), -1), 1 + len(csi) // 1000):
        abs(subset.reshape(len(subset), -1) @ piece.T).argmax(axis=1)
    for panels in (3, 8, 3, 8):
        figure = Figure((11, 3.3))
        for axes in figure.subplots(1, panels):
            axes.plot(np.arange(100))
        figure.savefig("out.png", dpi=110)
    for rows in (slice(None), slice(0, None, 2), slice(1, None, 2)):
        figure = Figure((11, 3.3))
        for axes in figure.subplots(1, 3):
            axes.scatter(*positions_m[rows].T, s=2, c=positions_m[rows, 0], linewidths=0)
        figure.savefig("out.png", dpi=110)


def inspect(survey):
    (abs(np.load(survey)["csi"]) ** 2).mean(axis=0)


def train(survey, epochs):
    """A net of the paper's size through Keras and XLA, by Adam."""
    import keras

    csi, positions_m = map(np.load(survey).get, ("csi", "positions"))
    layers = [keras.layers.Dense(256, "relu") for _ in range(4)]
    net = keras.Sequential([*layers, keras.layers.Dense(2)])
    net.compile("adam", "mse", jit_compile=True)
    net.fit(csi.reshape(len(csi), -1).view(np.float32), positions_m, 512, int(epochs), verbose=0)


def npz():
    _save(np.load("in.npz")["csi"])


def matlab_v5():
    import scipy.io

    _save(scipy.io.loadmat("in.mat")["csi"])


matlab_wideband = matlab_v5


def matlab_v73():
    import h5py

    _save(h5py.File("in.mat")["csi"][()].view(np.complex64).T)


def ctw():
    import h5py

    _save(h5py.File("in.h5")["csi"][()].T)


def csv():
    _save(np.loadtxt("in.csv", np.float32, delimiter=",", skiprows=1))


def kuleuven():
    _save([np.load(file) for file in sorted(Path("samples").iterdir())])


def dichasus():
    import tensorflow as tf

    def parse(record):
        features = tf.io.parse_single_example(record, {"csi": tf.io.FixedLenFeature([], tf.string)})
        return tf.io.parse_tensor(features["csi"], tf.float32)

    _save(list(tf.data.TFRecordDataset("in.tfrecords").map(parse).as_numpy_iterator()))


def deepmimo_v3():
    import scipy.io

    cells = (scipy.io.loadmat(file)["channels"].ravel() for file in Path().glob("BS*.mat"))
    _save_paths(np.array([cell["p"].item()[5] for listed in cells for cell in listed]))


def deepmimo_v4():
    import scipy.io

    tables = {file.name: scipy.io.loadmat(file) for file in Path().glob("*.mat")}
    _save_paths(tables["aod_az_t001_tx000_r000.mat"]["aod_az"])


def _save_paths(angles):
    """Five paths a user, summed over an 8 x 16 array."""
    steering = np.exp(1j * np.sin(angles[:, :5, None]) * np.arange(24, dtype=np.float32))
    _save(steering[..., :8].mT @ steering[..., 8:])


def _save(csi):
    np.savez("out.floor.npz", csi=np.ascontiguousarray(csi))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
