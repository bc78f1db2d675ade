from pathlib import Path


def write_config(path: str, text: str) -> dict:
    return {"written": Path(path).write_text(text)}
