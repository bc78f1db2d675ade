from tests.postgres import postgres, postgres_url
from tests.serving import app, team

__all__ = ["app", "postgres", "postgres_url", "team"]
