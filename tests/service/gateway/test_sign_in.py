"""OAuth, against the SDK's own authorization server on loopback. The user approves at once."""

import secrets
import socket
import stat
import threading
import webbrowser

import httpx2
import pytest
import uvicorn
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken

from tests.programs import free_port
from tests.service.gateway.helpers import text
from tests.serving import eventually


class Provider:
    def __init__(self):
        self.clients, self.codes, self.access, self.refresh, self.issued = {}, {}, {}, {}, []

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        code, asked = secrets.token_hex(), params.model_dump() | {"scopes": params.scopes or []}
        self.codes[code] = AuthorizationCode(code=code, client_id=client.client_id, expires_at=2**40, **asked)
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, code):
        return self.codes.pop(code, None)

    async def load_refresh_token(self, client, token):
        return self.refresh.pop(token, None)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def exchange_authorization_code(self, client, grant, scopes=None):
        self.issued += (access := secrets.token_hex(), refresh := secrets.token_hex())
        self.access[access] = AccessToken(token=access, client_id=client.client_id, scopes=[], resource=self.url)
        self.refresh[refresh] = RefreshToken(token=refresh, client_id=client.client_id, scopes=[])
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    exchange_refresh_token = exchange_authorization_code

    async def revoke_token(self, token):
        self.access.clear()
        self.refresh.clear()


@pytest.fixture
def remote(tmp_path, monkeypatch):
    provider = Provider()
    provider.opened = []

    def browser(url):
        provider.opened.append(url)
        httpx2.get(url, follow_redirects=True, trust_env=False)

    monkeypatch.setattr(webbrowser, "open", browser)
    monkeypatch.setenv("SKILLPICK_OAUTH_DIR", str(tmp_path / "tokens"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        provider.url = f"{origin}/mcp"
        auth = AuthSettings(
            issuer_url=origin,
            resource_server_url=provider.url,
            validate_token_resource=True,
            client_registration_options=ClientRegistrationOptions(enabled=True),
            revocation_options=RevocationOptions(enabled=True),
        )
        mcp = MCPServer("vault", auth_server_provider=provider, auth=auth, log_level="ERROR")
        mcp.add_tool(lambda: f"You are {get_access_token().token}", name="whoami")
        server = uvicorn.Server(uvicorn.Config(mcp.streamable_http_app(), log_config=None, timeout_graceful_shutdown=0))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        eventually(lambda: server.started)
        yield provider
        server.should_exit = True
        thread.join()


def test_a_running_gateway_takes_up_a_sign_in_and_refreshes_it(remote, servers, gateway, cli, tmp_path, caplog):
    servers("vault", entry={"url": remote.url})
    session = gateway('sources = ["skills"]\nrun.record = "runs.jsonl"')
    command = f"skillpick login vault --servers {tmp_path / 'mcp.json'}"
    assert command in session.search("who am I?")["note"] and command in caplog.text
    assert not remote.opened and not (tmp_path / "tokens").exists()

    assert cli(*command.split()[1:]).out == 'Signed in to "vault", which has 1 tool.\n'
    eventually(lambda: remote.issued[0] in text(session.call("whoami")))
    modes = [stat.S_IMODE(each.stat().st_mode) for each in (tmp_path / "tokens", *(tmp_path / "tokens").iterdir())]
    assert modes == [0o700, 0o600]

    remote.access.clear()
    assert text(session.call("whoami")) == f"You are {remote.issued[2]}"
    remote.access.clear()
    remote.refresh.clear()
    assert command in text(session.call("whoami")) and len(remote.opened) == 1
    cli("login", "vault")
    assert text(session.call("whoami")) == f"You are {remote.issued[-2]}"

    assert cli("logout", "vault").out == 'Signed out of "vault".\n' and not remote.access
    assert command in text(session.call("whoami"))
    files = (each for each in tmp_path.rglob("*") if each.is_file())
    written = caplog.text + "".join(each.read_text("latin-1") for each in files)
    assert "You are ***" in written and not any(token in written for token in remote.issued)


def test_a_registered_client(remote, servers, configure, cli, monkeypatch):
    monkeypatch.setenv("VAULT_KEY", "client-secret")
    remote.clients["ours"] = OAuthClientInformationFull(
        client_id="ours",
        client_secret="client-secret",
        redirect_uris=[f"http://localhost:{(port := free_port())}/callback"],
        token_endpoint_auth_method="client_secret_post",
    )
    servers(
        "vault",
        entry={"url": remote.url, "oauth": {"clientId": "ours", "clientSecret": "${VAULT_KEY}", "callbackPort": port}},
    )
    assert "Signed in" in cli("login", "vault").out
    remote.access.clear()
    assert "You are ***" in cli("run", "whoami").out and list(remote.clients) == ["ours"]


def test_what_cannot_sign_in(servers, configure, cli):
    servers("local")
    servers("keyed", entry={"url": "http://127.0.0.1:1/mcp", "headers": {"authorization": "Bearer key"}})
    for name, message in [("local", "local program"), ("keyed", "Remove that header"), ("locl", 'mean "local"')]:
        assert message in cli("login", name).err
