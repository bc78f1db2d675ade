"""Runs a command of this checkout in .venv, which it first creates and fills if need be.

python3 scripts/dev.py skillpick route -c examples/workplace/skills "is the 3 pm room free tomorrow?"
python3 scripts/dev.py pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv"
PROGRAMS = HOME / ("Scripts" if os.name == "nt" else "bin")


def install(extras: str) -> None:
    done = HOME / f"installed-{hashlib.sha256((ROOT / 'pyproject.toml').read_bytes() + extras.encode()).hexdigest()}"
    if done.exists():
        return
    print(f"Setting up {HOME}. This takes a minute or two, once.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(HOME, with_pip=True)
    pip = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above.")
    done.touch()


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("skillpick needs Python 3.11 or later.")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    program, *arguments = sys.argv[1:]
    install("[run]" if program == "skillpick" else "[run,test,lint]")
    path = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    return subprocess.call([PROGRAMS / program, *arguments], env=os.environ | {"PATH": path})


if __name__ == "__main__":
    sys.exit(main())
