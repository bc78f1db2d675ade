from tests.platforms import accepted, platform

__all__ = ["accepted", "platform"]
