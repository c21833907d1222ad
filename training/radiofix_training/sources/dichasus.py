"""DICHASUS .tfrecords files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radiofix.errors import SurveyError
from radiofix.files.survey import Survey
from radiofix_training.sources import positions
from radiofix_training.sources.layout import to_csi
from radiofix_training.sources.options import Options, Reading

OPTIONS = positions.POSITION_OPTIONS - {"positions_file"}
SUFFIXES = (".tfrecords", ".tfrecord")


def read(path: Path, options: Options) -> Reading:
    return Reading(None, _pieces(path, options))


def _pieces(path: Path, options: Options) -> Iterator[Survey]:
    from google.protobuf.message import DecodeError

    from radiofix_training.tensorflow_setup import tf

    def tensor(features: Any, name: str) -> NDArray[Any]:
        if name not in features or not features[name].bytes_list.value:
            raise SurveyError(
                f"{path.name} has no tensor {name!r}; its records hold {sorted(features)}. "
                "--positions names the one with the position"
            )
        stored = tf.make_tensor_proto(0).FromString(features[name].bytes_list.value[0])
        return np.asarray(tf.make_ndarray(stored))

    try:
        for record in tf.data.TFRecordDataset(str(path)).as_numpy_iterator():
            features = tf.train.Example.FromString(record).features.feature
            parts = tensor(features, "csi")
            if parts.ndim != 3 or parts.shape[2] != 2:
                raise SurveyError(
                    f"csi in {path.name} has shape {parts.shape}, not (antennas, subcarriers, 2)"
                )
            by_frequency = np.fft.fftshift(parts, axes=1)[None]  # It is stored in FFT order.
            axes = ("samples", "antennas", "subcarriers", "parts")
            position_m = positions.stated_positions(options, 1)
            if position_m is None:
                stored = tensor(features, options.positions or "pos-tachy").astype(np.float64)
                position_m = positions.as_rows(stored.reshape(1, -1)) * options.metres()
            yield Survey(to_csi({"csi": by_frequency}, axes, options), position_m)
    except (tf.errors.OpError, DecodeError) as error:
        raise SurveyError(f"{path.name} is cut short, damaged or not a .tfrecords file") from error
