"""Listening."""

import gc
import logging
import socket
import sys
from typing import cast

import uvicorn
from fastapi import FastAPI

from skillpick.errors import SkillpickError
from skillpick.service.app import create_app
from skillpick.service.heads import Protocol
from skillpick.service.logs import log_as_json
from skillpick.settings import Settings

log = logging.getLogger("skillpick")
_SECONDS_TO_FINISH = 20
# Longer than load balancers keep a connection, so that none is closed just as they send on it.
_KEEP_ALIVE = 75


def serve(settings: Settings) -> None:
    """Until SIGTERM or Ctrl-C, after which the requests under way are finished."""
    host, port = settings.service.host, settings.service.port
    log_as_json()
    app = create_app(settings)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SkillpickError(f"cannot listen on {host}:{port}: {error.strerror}. Change --host or --port.") from None
    # Connections inherit it. asyncio leaves it unset on this socket, and each answer's body would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    log.info(
        "Listening on %s", url, extra={"fields": {"url": url, "revision": app.state.service.live.release.revision}}
    )

    # A route gives up the interpreter dozens of times, and waits this long to get it back from a router being built.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        loop="asyncio",
        http=Protocol,
        ws="none",
        lifespan="on",
        timeout_keep_alive=_KEEP_ALIVE,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    _Server(config).run([listener])


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        cast(FastAPI, self.config.app).state.gateway.stop_listening()
        await super().shutdown(sockets)
