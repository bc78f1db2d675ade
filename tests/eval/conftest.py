from itertools import count

import pytest

SKILLS = {
    "get_weather": "Tell the weather forecast for a city: rain, sun and temperature.",
    "send_email": "Write and send an email to a colleague.",
    "book_room": "Reserve a meeting room in the office.",
    "play_music": "Play a song, an album or a playlist.",
}


@pytest.fixture
def four_skills(write):
    return write("skills.json", [{"name": name, "description": text} for name, text in SKILLS.items()])


@pytest.fixture
def naming():
    """Distinct cases that call a skill by name. It then comes first, however the router is tuned."""
    numbers = count()

    def naming(name, times=1, **fields):
        return [{"request": f"run {name} for job {next(numbers)}", "expected": name} | fields for _ in range(times)]

    return naming
