"""The FastAPI app."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from skillpick.errors import SkillpickError
from skillpick.live.servers import open_with
from skillpick.runtime.servers.configured import servers_of
from skillpick.service import errors, web
from skillpick.service.api import (
    analysis,
    edits,
    evaluations,
    feedback,
    history,
    operations,
    profiles,
    reference,
    route,
    run,
    skills,
    tasks,
)
from skillpick.service.gateway.http import HttpGateway
from skillpick.service.guard import Guard, is_loopback
from skillpick.service.observer import Observer
from skillpick.service.proxy.endpoints import Proxy
from skillpick.service.proxy.upstream import Upstream
from skillpick.service.runs import Runs
from skillpick.service.state import Service
from skillpick.service.tokens import Tokens
from skillpick.settings import Settings


class App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return reference.completed(super().openapi(), with_proxy=self.state.has_proxy)


def create_app(settings: Settings) -> FastAPI:
    """Opens the store and builds the router, so the app is ready when this returns."""
    tokens = Tokens(settings.service.tokens)
    # Another name in allowed_hosts means a reverse proxy, which opens loopback to whoever reaches it.
    exposed = [host for host in (settings.service.host, *settings.service.allowed_hosts) if not is_loopback(host)]
    if exposed and not tokens:
        raise SkillpickError(
            f"anyone who can reach {exposed[0]} could change the catalogue. "
            "Set SKILLPICK_TOKEN for routing or SKILLPICK_ADMIN_TOKEN for changes, or keep to 127.0.0.1."
        )
    upstream = Upstream.configured(settings, tokens)
    servers = servers_of(settings)
    service = Service(open_with(servers, settings))
    runs = Runs(service, servers, wanted=tokens.any_runs)
    worker = tasks.Worker(service, runs, wanted=tokens.any_runs)
    gateway = HttpGateway(service, servers, runs)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(service.running())
            await stack.enter_async_context(gateway.running())
            await stack.enter_async_context(runs.running())
            await stack.enter_async_context(worker.running())
            if upstream:
                await stack.enter_async_context(upstream.running())
            yield

    # FastAPI's own pages of documentation come from a CDN. Ours is part of the web page.
    app = App(title="skillpick", version=version("skillpick"), lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.service, app.state.runs, app.state.worker = service, runs, worker
    app.state.has_proxy = bool(upstream)
    gateway.add_to(app)
    if upstream:
        Proxy(service, upstream).add_to(app)
    for part in (route, run, tasks, skills, profiles, edits, history, feedback, analysis, evaluations, operations, web):
        app.include_router(part.api)
    app.include_router(operations.probes)
    for kind in errors.HANDLED:
        app.add_exception_handler(kind, errors.handle)
    app.add_middleware(Guard, settings=settings.service, tokens=tokens)
    app.add_middleware(Observer, service=service)
    return app
