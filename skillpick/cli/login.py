"""skillpick login, and skillpick logout"""

from typing import Annotated

from typer import Argument

from skillpick.cli.mcp import ServerFiles, SettingsFile, settings_with_servers

_Server = Annotated[str, Argument(metavar="SERVER", help="Its name in the servers' file.")]


def login(server: _Server, servers: ServerFiles = None, settings: SettingsFile = None) -> None:
    """Sign in to a remote MCP server that needs OAuth, in your browser."""
    from skillpick.runtime.servers.accounts import sign_in

    tools = sign_in(settings_with_servers(settings, servers), server)
    print(f'Signed in to "{server}", which has {tools:,} tool{"s" * (tools != 1)}.')


def logout(server: _Server, servers: ServerFiles = None, settings: SettingsFile = None) -> None:
    """Revoke and delete the tokens for a remote MCP server."""
    from skillpick.runtime.servers.accounts import sign_out

    was_signed_in = sign_out(settings_with_servers(settings, servers), server)
    print(f'Signed out of "{server}".' if was_signed_in else f'You were not signed in to "{server}".')
