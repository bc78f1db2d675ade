"""Programs that some tests need, and that pip does not install."""

import os
import shutil
import socket

import pytest


def program(name, *folders):
    """Its path. A user who lacks it skips the test, but CI may not."""
    if found := shutil.which(name, path=os.pathsep.join([*map(str, folders), *os.get_exec_path()])):
        return found
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
