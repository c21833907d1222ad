"""`POST /fuse` and `POST /track`."""

from radiofix.api.routing import body_router

router = body_router(tags=["Localisation"])
