"""An MLServer runtime. Its REST interface has no binary form."""

from ensemble import OUTPUTS, Ensemble
from mlserver import MLModel
from mlserver.codecs import NumpyCodec
from mlserver.types import InferenceResponse


class Model(MLModel):
    async def load(self):
        self.ensemble = Ensemble()
        return True

    async def predict(self, payload):
        outputs = self.ensemble(NumpyCodec.decode_input(payload.inputs[0]))
        tensors = list(map(NumpyCodec.encode_output, OUTPUTS, outputs))
        return InferenceResponse(model_name=self.name, outputs=tensors)
