from tests.eval.conftest import four_skills, naming

__all__ = ["four_skills", "naming"]
