"""The console at `/`, its static files under `/console/`, and `GET /models/{name}/site`."""

from fastapi import APIRouter

router = APIRouter()
