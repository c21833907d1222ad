import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import psutil
import pytest
from distributed import LocalCluster
from rich.progress import Progress

from radiofix.errors import RadiofixError
from radiofix_training.localiser.workers import Workers
from tests.localiser.training import train_on
from tests.sites import room_survey


@dataclass(frozen=True)
class Counting:
    """A job whose weights are twelve arrays that count up from its samples."""

    samples: np.ndarray
    epochs: int = 1

    def __call__(self, epoch_done):
        if not self.samples.size:
            raise RadiofixError("nothing to learn from")
        for _ in range(self.epochs):
            time.sleep(0.01)
            epoch_done()
        return [self.samples + layer for layer in range(12)]


@pytest.fixture
def workers(tmp_path):
    return Workers(Progress(disable=True), tmp_path / "finished")


def test_weights_come_back_in_the_order_of_the_jobs_and_their_layers(workers):
    weights = workers.train([Counting(np.array([100]), epochs=5), Counting(np.array([0]))], "Net")
    assert np.squeeze(weights).tolist() == [list(range(100, 112)), list(range(12))]


def test_a_finished_net_is_not_reused_once_one_sample_has_changed(workers):
    samples = np.zeros(100_000)
    workers.train([Counting(samples)], "Net")
    samples[54_321] = 1
    assert workers.train([Counting(samples)], "Net")[0][0].sum() == 1


TRAIN_IN_A_NEW_PROCESS = """
import pathlib, sys
import numpy as np
from rich.progress import Progress
from radiofix.localisation.calibration import Calibration
from radiofix_training.localiser.workers import Workers

class Job:
    epochs = 1

    def __init__(self):
        self.settings = Calibration(positions=20, confidences=[0.95], radii=[2.4])

    def __call__(self, epoch_done):
        print("trained")
        return [np.zeros(1)]

Workers(Progress(disable=True), pathlib.Path(sys.argv[1])).train([Job()], "Net")
"""


def test_a_finished_net_is_recognised_by_another_process(tmp_path):
    command = [sys.executable, "-c", TRAIN_IN_A_NEW_PROCESS, tmp_path]
    printed = [
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}, text=True)
        for seed in "123"
    ]
    assert printed == ["trained\n", "", ""]


def test_a_failure_stops_the_other_nets(workers):
    long = Counting(np.ones(1), epochs=3000)
    with pytest.raises(RadiofixError, match="nothing to learn"):
        workers.train([Counting(np.ones(0)), long, long], "Net")
    assert all(bar.completed < long.epochs for bar in workers.progress.tasks)


@pytest.mark.system
def test_a_scheduler_that_does_not_answer_is_named(tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(RadiofixError, match=f"cannot reach a Dask scheduler at {address}"):
            Workers(Progress(disable=True), tmp_path, address).train([Counting(np.ones(1))], "Net")


def kill_a_busy_worker(cluster, training):
    while not training.done():
        for nanny in cluster.workers.values():
            if cluster.scheduler.workers[nanny.worker_address].processing:
                return psutil.Process(nanny.pid).kill()
        time.sleep(0.02)
    training.result()
    pytest.fail("the training never reached a worker")


@pytest.mark.system
def test_a_cluster_that_loses_a_worker_gives_the_same_bundle_as_local_workers(tmp_path):
    survey, options = room_survey(3000), {"members": 2, "epochs": 2}
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        ThreadPoolExecutor(1) as background,
    ):
        remote = {**options, "scheduler": cluster.scheduler_address}
        training = background.submit(train_on, survey, tmp_path / "remote", **remote)
        kill_a_busy_worker(cluster, training)
    assert training.result().version == train_on(survey, tmp_path / "local", **options).version
