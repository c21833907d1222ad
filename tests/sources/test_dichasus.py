from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from radiofix.errors import SurveyError
from radiofix_training.tensorflow_setup import tf
from tests.sources.formats import random_csi

CSI = random_csi(3, 4, 1024)
POSITIONS_M = np.random.default_rng(0).random((3, 3))


@pytest.fixture(autouse=True)
def records(run_import):
    with tf.io.TFRecordWriter("cf02.tfrecords") as writer:
        for csi, position_m in zip(CSI, POSITIONS_M, strict=True):
            example = tf.train.Example()
            features = example.features.feature
            parts = np.stack([csi.real, csi.imag], axis=-1)
            features["csi"].bytes_list.value.append(tf.io.serialize_tensor(parts).numpy())
            features["pos-tachy"].bytes_list.value.append(
                tf.io.serialize_tensor(position_m).numpy()
            )
            features["time"].float_list.value.append(1.5)
            writer.write(example.SerializeToString())


def test_subcarriers_come_out_in_order_of_frequency(imported):
    survey = imported("cf02.tfrecords")
    assert_array_equal(survey.csi, CSI[..., np.r_[512:1024, 0:512]])
    assert_array_equal(survey.positions_m, POSITIONS_M[:, :2])


def test_a_missing_feature_is_told_beside_those_present(imported):
    with pytest.raises(SurveyError, match=r"no tensor 'pos-lidar'.*'pos-tachy'"):
        imported("cf02.tfrecords --positions pos-lidar")


def test_a_download_cut_short_is_refused(imported):
    path = Path("cf02.tfrecords")
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(SurveyError, match="cut short"):
        imported("cf02.tfrecords")
