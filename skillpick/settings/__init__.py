"""What a team can configure. `Settings` holds it all; each other class is one of its tables."""

from skillpick.settings.endpoints import Embeddings, Endpoint, SecondOpinion
from skillpick.settings.gate import Floors, Gate
from skillpick.settings.project import SETTINGS_FILE, Mode, Settings
from skillpick.settings.running import Api, Running, SkillRunning, Tasks
from skillpick.settings.service import Proxy, Recording, Service, Token
from skillpick.settings.sources import Mcp, Source

__all__ = [
    "SETTINGS_FILE",
    "Api",
    "Embeddings",
    "Endpoint",
    "Floors",
    "Gate",
    "Mcp",
    "Mode",
    "Proxy",
    "Recording",
    "Running",
    "SecondOpinion",
    "Service",
    "Settings",
    "SkillRunning",
    "Source",
    "Tasks",
    "Token",
]
