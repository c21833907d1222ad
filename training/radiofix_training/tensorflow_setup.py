"""TensorFlow, set up the way radiofix trains with it. Import it and its companions from here.

Each operation runs on its caller's thread: nets this small train faster side by side than split
across cores, and a seed then gives the same weights whatever the number of cores.
"""

import os
from contextlib import suppress

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["KERAS_BACKEND"] = "tensorflow"

import keras
import tensorflow as tf
import tf2onnx

__all__ = ["keras", "tf", "tf2onnx"]

tf.get_logger().setLevel("ERROR")  # It takes tracing each net once for needless retracing.

with suppress(RuntimeError):  # A program that has already used TensorFlow keeps its own threads.
    tf.config.threading.set_intra_op_parallelism_threads(1)
