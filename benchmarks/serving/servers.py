"""How each server is installed, tuned and started, and what it is sent for each load."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from benchmarks.serving import wire
from benchmarks.serving.load import CORES, free_port, running

PEER_CODE = Path(__file__).parent.resolve() / "peers"
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
PACKAGES = {
    "plain": ["fastapi==0.170.9", "uvicorn[standard]==0.58.0", "orjson"],
    "mosec": ["mosec==0.9.8", "msgpack", "orjson"],
    "mlserver": [  # pip cannot resolve it unless the other two are pinned.
        "mlserver==1.7.1",
        "opentelemetry-instrumentation-fastapi==0.67b1",
        "opentelemetry-instrumentation-grpc==0.67b1",
    ],
    "triton": ["nvidia-pytriton==0.7.0"],
}


class Contender(NamedTuple):
    server: AbstractContextManager
    calls: Callable[..., list[wire.Call]]
    """From (csi, binary, batching) to the ways of sending it. The quickest one counts."""


def environment(peers, name):
    """The peer's own virtual environment, with the onnxruntime that radiofix has."""
    folder = peers / name
    if not any(folder.glob("lib/*/site-packages/onnxruntime")):
        print(f"Installing {name} in {folder}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        packages = [*PACKAGES[name], f"onnxruntime=={version('onnxruntime')}"]
        subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True)
    return folder


def radiofix(bundle, scratch, cores=CORES[:1], options=()):
    port = free_port()
    models = ["--models", bundle] if bundle else []
    command = [sys.executable, "-m", "radiofix", "serve", "--port", port, *models, *options]

    def calls(csi, binary, batching):
        return [wire.v2_binary(bundle.name, csi) if binary else wire.localise(csi)]

    return Contender(running(command, port, scratch, cores), calls)


def empty_app(bundle, scratch):
    server = _uvicorn(Path(sys.executable), "empty_app:app", bundle, scratch)
    return Contender(server, radiofix(bundle, scratch).calls)


def fastapi(bundle, scratch, peers):
    python = environment(peers, "plain") / "bin/python"

    def calls(csi, binary, batching):
        return [wire.raw_bytes("/binary", csi) if binary else wire.flat_json("/json", csi)]

    return Contender(_uvicorn(python, "fastapi_app:app", bundle, scratch), calls)


def mosec(bundle, scratch, peers):
    port = free_port()
    command = [environment(peers, "mosec") / "bin/python", PEER_CODE / "mosec_app.py"]
    options = ["--address", "127.0.0.1", "--port", port, "--log-level", "warning"]
    options += ["--timeout", 30_000, "--path", scratch / "sockets"]

    def calls(csi, binary, batching):
        path = ("/binary" if binary else "/json") + ("-batched" if batching else "")
        return [(wire.message_pack if binary else wire.flat_json)(path, csi)]

    return Contender(running([*command, *options], port, scratch, PEER_BUNDLE=bundle), calls)


def mlserver(bundle, scratch, peers):
    port = free_port()
    ports = {"http_port": port, "grpc_port": free_port(), "metrics_port": free_port()}
    settings = {"host": "127.0.0.1", "debug": False, "parallel_workers": 0, **ports}
    settings |= {"metrics_endpoint": None, "gzip_enabled": False}
    (scratch / "settings.json").write_text(json.dumps(settings))
    batched = {"max_batch_size": 32, "max_batch_time": 0.002}
    for name, tuning in {"alone": {}, "batched": batched}.items():
        (scratch / name).mkdir()
        model = {"name": name, "implementation": "mlserver_model.Model", **tuning}
        (scratch / name / "model-settings.json").write_text(json.dumps(model))
    command = [environment(peers, "mlserver") / "bin/mlserver", "start", scratch]

    def calls(csi, binary, batching):
        models = ["alone", "batched"] if batching else ["alone"]
        return [] if binary else [wire.v2_json(model, csi) for model in models]

    server = running(command, port, scratch, PEER_BUNDLE=bundle, PYTHONPATH=PEER_CODE)
    return Contender(server, calls)


def triton(bundle, scratch, peers):
    port, packages = free_port(), environment(peers, "triton") / f"lib/python{PYTHON}/site-packages"
    home = packages / "pytriton/tritonserver"
    stub = home / "python_backend_stubs" / PYTHON / "triton_python_backend_stub"
    shutil.copy(stub, home / "backends/python")
    waiting = "preferred_batch_size: [32] max_queue_delay_microseconds: 2000"
    for name, batching in {"prompt": "", "waiting": waiting}.items():
        _triton_model(scratch / "models" / name, batching)
    command = [home / "bin/tritonserver", f"--model-repository={scratch / 'models'}"]
    command += [f"--backend-directory={home / 'backends'}", "--http-thread-count=1"]
    command += ["--http-address=127.0.0.1", f"--http-port={port}"]
    command += ["--allow-grpc=false", "--allow-metrics=false"]
    variables = {
        "PEER_BUNDLE": bundle,
        "PATH": f"{peers / 'triton/bin'}:{os.environ['PATH']}",  # For its Python's packages.
        "LD_LIBRARY_PATH": Path(sys.base_prefix, "lib"),
    }

    def calls(csi, binary, batching):
        models = ["prompt", "waiting"] if batching else ["prompt"]
        return [(wire.v2_binary if binary else wire.v2_json)(model, csi) for model in models]

    return Contender(running(command, port, scratch, **variables), calls)


PEERS = {"FastAPI": fastapi, "mosec": mosec, "MLServer": mlserver, "Triton": triton}


def _uvicorn(python, app, bundle, scratch):
    port = free_port()
    command = [python, "-m", "uvicorn", app, "--app-dir", PEER_CODE, "--host", "127.0.0.1"]
    options = ["--port", port, "--no-access-log", "--no-proxy-headers", "--lifespan", "off"]
    return running([*command, *options], port, scratch, PEER_BUNDLE=bundle)


def _triton_model(folder, batching):
    (folder / "1").mkdir(parents=True)
    shutil.copy(PEER_CODE / "triton_model.py", folder / "1/model.py")
    shutil.copy(PEER_CODE / "ensemble.py", folder / "1")
    outputs = ", ".join(f'{{name: "{n}" data_type: TYPE_FP64 dims: [2]}}' for n in wire.OUTPUTS)
    (folder / "config.pbtxt").write_text(f"""
        backend: "python"
        max_batch_size: 256
        dynamic_batching {{{batching}}}
        instance_group [{{count: 1 kind: KIND_CPU}}]
        input [{{name: "csi" data_type: TYPE_FP32 dims: [-1, 2]}}]
        output [{outputs}]
    """)
