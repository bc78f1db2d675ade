from tests.serving import app, team

__all__ = ["app", "team"]
