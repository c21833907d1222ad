import json

import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException

from radiofix import Localiser
from radiofix.api.v2.schemas import InferResponse

MODEL = "room-paper"
INFER = f"/v2/models/{MODEL}/infer"


@pytest.fixture
def triton_client(server):
    with triton.InferenceServerClient(f"127.0.0.1:{server.port}") as client:
        yield client


@pytest.fixture(scope="module")
def localiser(paper_bundle):
    return Localiser.load(paper_bundle)


def inputs(csi, binary=True):
    parts = np.stack([csi.real, csi.imag], axis=-1)
    tensor = triton.InferInput("csi", parts.shape, "FP32")
    return [tensor.set_data_from_numpy(parts, binary_data=binary)]


def test_health_and_metadata(triton_client, localiser):
    assert triton_client.is_server_live()
    assert triton_client.is_server_ready()
    assert triton_client.is_model_ready(MODEL, localiser.version)
    assert not triton_client.is_model_ready(MODEL, "0ld")
    assert not triton_client.is_model_ready("nowhere")
    assert "binary_tensor_data" in triton_client.get_server_metadata()["extensions"]
    metadata = triton_client.get_model_metadata(MODEL)
    assert metadata["versions"] == [localiser.version]
    assert metadata["inputs"] == [{"name": "csi", "datatype": "FP32", "shape": [-1, 4, 8, 1, 2]}]


@pytest.mark.parametrize("compression", [None, "gzip", "deflate"])
@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("samples", [1, 300])
def test_tritonclient_gets_the_librarys_answers(
    triton_client, localiser, survey, samples, binary, compression
):
    csi = survey.csi[:samples]
    result = triton_client.infer(
        MODEL,
        inputs(csi, binary),
        request_id="7",
        parameters={"confidence": 0.5},
        request_compression_algorithm=compression,
        response_compression_algorithm=compression,
    )
    fixes = localiser.locate(csi, 0.5)
    expected = {
        "position_m": fixes.position_m,
        "data_variance_m2": fixes.data_variance_m2,
        "model_variance_m2": fixes.model_variance_m2,
        "total_variance_m2": fixes.total_variance_m2,
        "region": np.column_stack(fixes.region[1:]),
    }
    for name, values in expected.items():
        assert result.as_numpy(name) == pytest.approx(values, rel=1e-3, abs=1e-4)
    assert result.as_numpy("status").tolist() == [b"ok"] * samples
    response = InferResponse(**result.get_response())
    assert (response.id, response.model_version) == ("7", localiser.version)


@pytest.mark.parametrize("binary", [True, False])
def test_chosen_outputs_come_in_their_order_and_form(triton_client, localiser, survey, binary):
    forms = {"reasons": binary, "position_m": not binary, "status": True}
    result = triton_client.infer(
        MODEL,
        inputs(np.stack([survey.csi[0], 0 * survey.csi[0]])),
        localiser.version,
        [triton.InferRequestedOutput(name, form) for name, form in forms.items()],
        parameters={"max_error_m": 1e-9},
    )
    given = [(output["name"], "data" not in output) for output in result.get_response()["outputs"]]
    assert given == list(forms.items())
    assert result.as_numpy("status").tolist() == [b"unreliable", b"no_signal"]
    assert result.as_numpy("reasons").astype(str).tolist() == ["region_too_large", ""]
    assert np.isnan(result.as_numpy("position_m")).tolist() == [[False, False], [True, True]]


def test_tritonclient_shows_our_errors(triton_client, survey):
    with pytest.raises(InferenceServerException, match=r"\(1, 8, 4, 1\).*\(4, 8, 1\)"):
        triton_client.infer(MODEL, inputs(survey.csi[:1].transpose(0, 2, 1, 3)))
    with pytest.raises(InferenceServerException, match="must be finite"):
        triton_client.infer(MODEL, inputs(survey.csi[:1] * np.nan))
    with pytest.raises(InferenceServerException, match="no localiser has that name"):
        triton_client.infer("nowhere", inputs(survey.csi[:1]))


def request(tail=b"", length=None, **tensor):
    tensor = {"name": "csi", "datatype": "FP32", "shape": [1, 32, 2], **tensor}
    text = json.dumps({"inputs": [tensor]}).encode()
    return {
        "content": text + tail,
        "headers": {"Inference-Header-Content-Length": length or str(len(text))},
    }


SIZE = {"binary_data_size": 256}
BAD_REQUESTS = {
    "either data or": request(),
    "datatype: Input should be 'FP32'": request(datatype="FP16", data=[1] * 64),
    "name: Input should be 'csi'": request(name="input", data=[1] * 64),
    "data has shape [63]": request(data=[1] * 63),
    "data has shape [2, 32]": request(data=[[1] * 32] * 2),
    "data is ragged": request(shape=[3, 2], data=[[1, 1], [1], [1, 1, 1]]),
    "must be finite": request(data=[1e39] * 64),
    "[1, 64] but the model takes [-1, 4, 8, 1, 2]": request(shape=[1, 64], data=[1] * 64),
    "shape.0": request(shape=[-1, 32, 2], data=[1] * 64),
    "is empty": request(shape=[0, 32, 2], parameters={"binary_data_size": 0}),
    "takes 512 bytes": request(bytes(256), shape=[2, 32, 2], parameters=SIZE),
    "252 bytes follow": request(bytes(252), parameters=SIZE),
    "260 bytes follow": request(bytes(260), parameters=SIZE),
    "Inference-Header-Content-Length": request(bytes(256), "-1", parameters=SIZE),
    "within the body": request(bytes(256), "9999", parameters=SIZE),
    "shared_memory_region: unknown field": request(parameters={"shared_memory_region": "a"}),
}


@pytest.mark.parametrize("cause", BAD_REQUESTS)
def test_a_bad_request_gets_the_protocols_error(client, cause):
    reply = client.post(INFER, **BAD_REQUESTS[cause])
    assert reply.status_code == 422
    assert cause in reply.json()["error"]
