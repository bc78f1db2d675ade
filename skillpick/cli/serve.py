"""skillpick serve"""

from typing import Annotated

from typer import Option

from skillpick.cli.mcp import ServerFiles, with_servers
from skillpick.cli.options import with_routing_options
from skillpick.cli.store_options import Address, settings_optional
from skillpick.settings import Settings


@settings_optional
@with_routing_options
def serve(
    settings: Settings,
    host: Annotated[str | None, Option(metavar="ADDRESS", help="Any but 127.0.0.1 (default) needs a token.")] = None,
    port: Annotated[int | None, Option(metavar="N", min=0, max=65535, help="Default 8000; 0 picks a free one.")] = None,
    store: Address = None,
    record: Annotated[bool, Option("--record", help="Keep requests, for label and --traffic.")] = False,
    upstream: Annotated[
        str | None, Option(metavar="URL", help="Be a proxy for this OpenAI or Anthropic style API, and trim tools.")
    ] = None,
    shadow: Annotated[bool, Option("--shadow", help="Trim nothing, and report what trimming would miss.")] = False,
    servers: ServerFiles = None,
) -> None:
    """Serve the HTTP API, the web page, the proxy and MCP."""
    from skillpick.service.server import serve

    typed = with_servers(settings, servers).under(
        store=store or None,
        service={"host": host, "port": port},
        proxy={"upstream": upstream or None, "shadow": shadow or None},
        recording={"enabled": record or None},
    )
    serve(typed)
