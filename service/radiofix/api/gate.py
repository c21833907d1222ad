"""The way in. Every request gets an id, a check of its key, a count and a line in the log.

Routes with a body are answered here, ahead of FastAPI, whose routing, dependencies and middleware
would cost more than a fix does. Everything else is passed on to it.
"""

import asyncio
import itertools
import re
import secrets
from collections.abc import Mapping
from functools import lru_cache
from time import perf_counter

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from starlette.types import Message, Receive, Scope, Send

from radiofix.api.access import check_key, is_open
from radiofix.api.intake import Queue, Ticket, decompress
from radiofix.api.monitoring.logs import RequestLog
from radiofix.api.replies import Headers, HttpError, Reply, refusal, to_json
from radiofix.api.request import More, Request
from radiofix.api.routing import BodyRoute
from radiofix.api.service import Service
from radiofix.errors import InputError

_SMALL_BODY = 2**19  # Bytes. These parse in about a millisecond, so on the event loop.
_BRIEF_BODY = 2**21  # These are brief work for the pool.
_REQUEST_ID = re.compile(rb"[\w.:-]{1,64}")
_OTHER = "other"  # The label of a request that matched no route
_OUR_FAULT = "the service failed; its log has the cause under this reply's X-Request-ID"
_REFUSAL_PAUSE_S = 0.1  # Callers that retry at once would otherwise leave no time for any answer.


class Gate:
    def __init__(self, app: FastAPI, service: Service) -> None:
        self.app = app
        self._service = service
        self._key = service.settings.bearer_token
        self._queue = Queue(service.settings, service.metrics)
        self._log = RequestLog(service.settings.log_rate)
        worker = secrets.token_hex(4).encode()
        self._ids = (b"%b-%x" % (worker, number) for number in itertools.count())
        routes = (context.original_route for context in iter_route_contexts(app.routes))
        self._body_routes = [
            route for route in routes if isinstance(route, BodyRoute) and route.methods == {"POST"}
        ]
        self._find = lru_cache(maxsize=256)(self._match)
        for route in self._body_routes:
            service.metrics.expect_requests(route.path)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """uvicorn starts and stops the app through here. Requests come to `reply`."""
        if scope["type"] != "lifespan":
            raise RuntimeError("this app needs its own connections; run it with `radiofix serve`")
        await self.app(scope, receive, send)

    async def reply(self, request: Request, more: More) -> Reply:
        """Never raises: whatever goes wrong becomes a refusal."""
        start_s, path, headers = perf_counter(), request.path, request.headers
        request_id = headers.get(b"x-request-id")
        if not (request_id and _REQUEST_ID.fullmatch(request_id)):
            request_id = next(self._ids)
        route, parameters = self._find(path) if request.method == "POST" else (None, {})
        scope: Scope = {}
        try:
            request.check()
            if self._key and not is_open(path):
                check_key(self._key, headers)
            if route:
                reply = await self._answer(route, parameters, request, more)
            else:
                reply = await self._pass_on(request, scope)
        except Exception as error:
            reply = refusal(path, self._explain(error, request_id))

        if route and reply.status == 503:
            await asyncio.sleep(_REFUSAL_PAUSE_S)

        # Counted before it is sent, so that a client finds all its requests in the next scrape.
        label = route.path if route else getattr(scope.get("route"), "path", _OTHER)
        elapsed_s = perf_counter() - start_s
        self._service.metrics.count_request(label, reply.status, elapsed_s)
        if route or reply.status >= 400:
            self._log.request(request_id, label, reply.status, start_s, elapsed_s)
        sent = [*reply.headers, (b"x-request-id", request_id)]
        if route or not any(name == b"content-length" for name, _ in sent):
            sent.append((b"content-length", b"%d" % len(reply.body)))
        return Reply(reply.body, sent, reply.status)

    def _explain(self, error: Exception, request_id: bytes) -> HttpError:
        """What the caller is told. An error of ours is logged, and its text withheld."""
        if not isinstance(error, HttpError | InputError):
            self._log.failure(request_id, error)
        # Its frames hold the request and a model, and often the error: a cycle that would linger.
        error.__traceback__ = None
        if isinstance(error, InputError):
            return HttpError(422, str(error))
        return error if isinstance(error, HttpError) else HttpError(500, _OUR_FAULT)

    def _match(self, path: str) -> tuple[BodyRoute | None, dict[str, str]]:
        for route in self._body_routes:
            if match := route.path_regex.fullmatch(path):
                return route, match.groupdict()
        return None, {}

    async def _answer(
        self, route: BodyRoute, parameters: Mapping[str, str], request: Request, more: More
    ) -> Reply:
        service, headers, ticket = self._service, request.headers, Ticket(self._queue)
        try:
            raw = await ticket.read(request, more)
            encoding = headers.get(b"content-encoding", b"identity").lower()
            if encoding != b"identity":
                raw = await service.pool.run(decompress, raw, encoding, self._queue.max_body_bytes)
                ticket.hold(len(raw))
            if len(raw) <= _SMALL_BODY:
                body = route.decode(raw, headers)
            else:
                run = service.pool.run_brief if len(raw) <= _BRIEF_BODY else service.pool.run
                body = await run(route.decode, raw, headers)
            del raw
            answer = await route.endpoint(body=body, service=service, **parameters)
            return answer if isinstance(answer, Reply) else Reply(to_json(answer))
        finally:
            ticket.release()

    async def _pass_on(self, request: Request, scope: Scope) -> Reply:
        """One ASGI call. FastAPI notes in `scope` the route that it chose, and reads no body."""
        scope.update(type="http", asgi={"version": "3.0", "spec_version": "2.4"}, root_path="")
        scope.update(method=request.method, path=request.path, query_string=request.query)
        scope.update(headers=list(request.headers.items()))
        messages: list[Message] = []

        async def receive() -> Message:
            return {"type": "http.request"}

        async def keep(message: Message) -> None:
            messages.append(message)

        await self.app(scope, receive, keep)
        start, *parts = messages
        headers: Headers = start["headers"]
        return Reply(b"".join(part.get("body", b"") for part in parts), headers, start["status"])
