"""skillpick mcp"""

from pathlib import Path
from typing import Annotated

from typer import Option

from skillpick.cli.options import with_routing_options
from skillpick.cli.store_options import settings_optional
from skillpick.settings import SETTINGS_FILE, Settings

ServerFiles = Annotated[
    list[Path] | None,
    Option("--servers", metavar="FILE", help="Start the MCP servers in this mcpServers file. Repeatable."),
]
SettingsFile = Annotated[Path | None, Option(metavar="FILE", help="The default is skillpick.toml.")]


def with_servers(settings: Settings, files: list[Path] | None) -> Settings:
    return settings.under(mcp={"servers": tuple(files) if files else None})


def settings_with_servers(file: Path | None, servers: list[Path] | None) -> Settings:
    """For a command that routes nothing."""
    return with_servers(Settings.load(file or (SETTINGS_FILE if SETTINGS_FILE.exists() else None)), servers)


@settings_optional
@with_routing_options
def mcp(settings: Settings, servers: ServerFiles = None) -> None:
    """Be one MCP server in front of your servers and skills. It speaks on standard input and output."""
    from skillpick.service.gateway.stdio import serve_stdio

    serve_stdio(with_servers(settings, servers))
