import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])  # Python put this folder there, and we import it by name.
    from sets.command import main

    sys.exit(main())
