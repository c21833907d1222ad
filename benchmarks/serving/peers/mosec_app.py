"""mosec, with a route for each encoding, with batching and without."""

import msgpack
import numpy as np
import orjson
from ensemble import Ensemble, as_lists
from mosec import Runtime, Server, Worker


class Json(Worker):
    def __init__(self):
        self.ensemble = Ensemble()

    def deserialize(self, data):
        return orjson.loads(data)["csi"]

    def serialize(self, data):
        return orjson.dumps(as_lists(data))

    def forward(self, data):
        return list(self.ensemble.each(data)) if self.max_batch_size > 1 else self.ensemble(data)


class Msgpack(Json):
    def deserialize(self, data):
        return np.frombuffer(msgpack.unpackb(data)["csi"], np.float32)

    def serialize(self, data):
        return msgpack.packb(as_lists(data))


if __name__ == "__main__":
    server, batching = Server(), {"max_batch_size": 32, "max_wait_time": 2}
    server.register_runtime(
        {
            "/json": [Runtime(Json)],
            "/binary": [Runtime(Msgpack)],
            "/json-batched": [Runtime(Json, **batching)],
            "/binary-batched": [Runtime(Msgpack, **batching)],
        }
    )
    server.run()
