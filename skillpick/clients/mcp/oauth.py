"""Signing in to a remote server with OAuth. The SDK runs the flow, and keeps and refreshes the tokens."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from mcp.client.oauth import (
    AuthorizationRequiredError,
    FileOAuthStore,
    OAuthApp,
    OAuthError,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    UserAuth,
    authorize_in_browser,
)
from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field

from skillpick.errors import SkillpickError

_Scopes = Annotated[tuple[str, ...], BeforeValidator(lambda given: given.split() if isinstance(given, str) else given)]


class OAuth(BaseModel):
    """An entry's "oauth", as Claude Code, Gemini CLI and Codex write it, or Cursor's "auth". Most servers need none."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    client_id: str = Field("", validation_alias=AliasChoices("clientId", "client_id", "CLIENT_ID"))
    client_secret: str = Field("", validation_alias=AliasChoices("clientSecret", "client_secret", "CLIENT_SECRET"))
    scopes: _Scopes | None = None
    resource: str | None = None
    redirect_uri: str | None = Field(None, validation_alias="redirectUri")
    port: int | None = Field(None, validation_alias=AliasChoices("callbackPort", "callback_port"), ge=1, le=65535)


def tokens_folder() -> Path:
    """Under the home folder, because a client starts the gateway with HOME but without XDG_DATA_HOME."""
    return Path(os.environ.get("SKILLPICK_OAUTH_DIR") or "~/.skillpick/oauth").expanduser()


def last_sign_in() -> int:
    """A value that changes with the tokens. It is 0 if nobody has signed in."""
    try:
        return max((file.stat().st_mtime_ns for file in tokens_folder().iterdir()), default=0)
    except (OSError, RuntimeError):
        return 0


class Account:
    """The owner's account with one server. Two entries with one URL are two accounts."""

    def __init__(self, server: str, url: str, oauth: OAuth) -> None:
        self._server, self._url, self._oauth = server, url, oauth

    async def auth(self) -> UserAuth | None:
        """For requests, if there are tokens. It has no way to ask a person, so it raises where it would have to."""
        tokens = await self._auth().get_tokens() if last_sign_in() else None
        return self._auth(tokens.authorization_server.issuer) if tokens else None

    async def sign_in(self) -> None:
        """Opens a browser, and waits for it."""
        issuer = (await self._auth().discover()).authorization_server.issuer if self._oauth.client_id else None
        await self._auth(issuer, in_browser=True).authorize()

    async def sign_out(self) -> bool:
        """Whether there were tokens. The authorization server is asked to revoke them."""
        if auth := await self.auth():
            await auth.delete_tokens()
        return auth is not None

    def _auth(self, issuer: str | None = None, *, in_browser: bool = False) -> UserAuth:
        """A registered client's secret goes only to the `issuer` that the owner signed in with."""
        oauth = self._oauth
        redirect = oauth.redirect_uri or (f"http://localhost:{oauth.port}/callback" if oauth.port else None)
        try:
            settings = ServerSettings(
                scopes=oauth.scopes,
                resource=oauth.resource,
                redirect_uri=redirect,
                allow_fixed_redirect_uri=redirect is not None,
            )
            if oauth.client_id and issuer:
                secret = oauth.client_secret or None
                client = RegisteredClient(issuer=issuer, client_id=oauth.client_id, client_secret=secret)
                settings = replace(settings, client=client)
        except ValueError as error:
            raise SkillpickError(f'its "oauth" cannot be used: {error}.') from None
        app = OAuthApp(
            "skillpick",
            store=FileOAuthStore(tokens_folder(), encryption_key=None),
            server_settings={self._url: settings},
            authorization_handler=authorize_in_browser if in_browser else None,
        )
        return app.auth(self._url, user_id="owner", account=self._server)


def refusal(error: OAuthError, login: str) -> str:
    """Why a server cannot be used, and the fix. `login` is the command that signs in to it."""
    match error:
        case AuthorizationRequiredError(challenge=challenge) if challenge and error.reason == "insufficient_scope":
            scopes = " ".join(challenge.scopes)
            return f'it needs more scopes. Add {scopes!r:.200} to "scopes" in its "oauth", and run `{login}`.'
        case AuthorizationRequiredError():
            return f'it needs a sign-in (HTTP 401). Run `{login}`, or put a valid token in "headers".'
        case PreRegistrationRequiredError():
            return (
                'it takes only registered clients. Register one with the redirect URI "http://localhost:PORT/callback",'
                ' and add "oauth": {"clientId": "ID", "callbackPort": PORT} to its entry.'
            )
    return f"its sign-in failed: {error!s:.300}."
