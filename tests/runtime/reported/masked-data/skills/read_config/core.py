from pathlib import Path


def read_config(path: str) -> dict:
    return {"text": Path(path).read_text()}
