"""Routes that take a body. FastAPI describes them, and the gate calls them directly.

Such a route is `async def name(body: ItsSchema, service: ServiceDep, <path parameters>)`. It
returns a dict for JSON or a `Reply`, and its `response_model` is only a description.
"""

from collections.abc import Callable, Coroutine, Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, get_type_hints

from fastapi import APIRouter, Depends, Request
from fastapi.routing import APIRoute
from pydantic import BaseModel

from radiofix.api.parsing import parse
from radiofix.api.replies import Reply
from radiofix.api.service import Service

Handler = Callable[..., Coroutine[Any, Any, Reply | dict[str, Any]]]


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


ServiceDep = Annotated[Service, Depends(_service)]


class BodyRoute(APIRoute):
    tensors: ClassVar[frozenset[str]] = frozenset({"real", "imag"})
    endpoint: Handler

    @cached_property
    def schema(self) -> type[BaseModel]:
        schema: type[BaseModel] = get_type_hints(self.endpoint)["body"]
        return schema

    def decode(self, body: bytes, headers: Mapping[bytes, bytes]) -> Any:
        """The handler's `body`. It is read as JSON whatever the Content-Type says."""
        return parse(body, self.schema, self.tensors)


def body_router(**options: Any) -> APIRouter:
    """A router for POST routes that pass through the gate's limits and parsing."""
    return APIRouter(route_class=BodyRoute, **options)
