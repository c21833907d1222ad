"""Plain FastAPI at its quickest: orjson both ways, no pydantic, and the model on the event loop."""

import numpy as np
import orjson
from ensemble import Ensemble, as_lists
from fastapi import FastAPI, Request, Response

app, ensemble = FastAPI(), Ensemble()


@app.post("/json")
async def from_json(request: Request):
    return Response(orjson.dumps(as_lists(ensemble(orjson.loads(await request.body())["csi"]))))


@app.post("/binary")
async def from_binary(request: Request):
    outputs = ensemble(np.frombuffer(await request.body(), np.float32))
    return Response(np.array(outputs).tobytes())
