"""The process that a host starts for each prompt. The user waits for it, and any exit code but 0 can cost the prompt.

Nearly all of its time goes into starting. So it loads the model while the rest is imported, and skips what only a
longer life needs: collecting garbage, pools of threads, the other commands, and an orderly end.
"""

import gc
import logging
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import redirect_stderr, suppress
from io import StringIO
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from skillpick.integrations.coding_agents.hook import Options

DEADLINE_SECONDS = 8
_NOT_A_PROMPT = ("--show", "--install", "--prepare", "--help", "-h")


def is_for_a_prompt(arguments: Sequence[str]) -> bool:
    is_set_up = any(each.partition("=")[0] in _NOT_A_PROMPT for each in arguments)
    return bool(arguments) and arguments[0] == "hook" and not is_set_up and not (sys.stdin and sys.stdin.isatty())


def run_hook(arguments: Sequence[str]) -> NoReturn:
    is_ours_alone = "numpy" not in sys.modules  # Otherwise a program has called `main`, and goes on after it.
    try:
        _respond_to(arguments, _hurry() if is_ours_alone else None)
        sys.stdout.flush()
    except Exception as error:  # A mistake in the entry's options, which is worth a word.
        print(f"skillpick hook: {error}", file=sys.stderr, flush=True)
    finally:
        if is_ours_alone:
            os._exit(0)
    sys.exit(0)


def respond(options: "Options", loading: threading.Thread | None, *, verbose: bool) -> None:
    """Gemini CLI shows standard error to the user when there is no output, so nothing is written there unasked."""
    from skillpick.integrations.coding_agents.hook import answer
    from skillpick.integrations.coding_agents.prompts import LARGEST_INPUT, read_prompt

    logging.disable(logging.NOTSET if verbose else logging.CRITICAL)
    with redirect_stderr(sys.stderr if verbose else StringIO()):
        try:
            output = answer(options, read_prompt(sys.stdin.read(LARGEST_INPUT), options.host), loading)
            print(output) if output else print("silent: no skill seems to fit.", file=sys.stderr)
        except Exception as error:
            print(f"silent: {error}", file=sys.stderr)
        finally:
            logging.disable(logging.NOTSET)


def _hurry() -> threading.Thread:
    """Gives the thread that loads the model."""
    (deadline := threading.Timer(DEADLINE_SECONDS, os._exit, [0])).daemon = True
    deadline.start()
    gc.disable()
    sys.setswitchinterval(0.0001)  # The thread that loads the model waits this long after each read.
    before = dict(os.environ)
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "NUMPY_MADVISE_HUGEPAGE": "0", "PYDANTIC_DISABLE_PLUGINS": "1"}
    from skillpick.index.cache import building_only
    from skillpick.index.encoders import ENGLISH, fast, fast_encoder, session
    from skillpick.index.ngrams import ngrams

    fast.CORES = 1  # A second thread of onnxruntime would spin on the core that the imports need.
    session.RUNS_OFTEN = False

    if "OPENBLAS_NUM_THREADS" not in before:  # It has been read, and indexing in the background needs the threads.
        del os.environ["OPENBLAS_NUM_THREADS"]

    def load() -> None:
        with suppress(Exception), building_only():
            fast_encoder(ENGLISH)
            ngrams()

    (loading := threading.Thread(target=load, daemon=True)).start()
    return loading


def _respond_to(arguments: Sequence[str], loading: threading.Thread | None) -> None:
    if options := _usual(arguments[1:]):
        respond(options, loading, verbose=False)
        return

    from typer import Typer

    from skillpick.cli.hook import hook

    app = Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(hook)
    app(arguments[1:], prog_name="skillpick hook", standalone_mode=False, obj=loading)


def _usual(arguments: Sequence[str]) -> "Options | None":
    """The options of most entries are read without typer, which would add a tenth to the time."""
    from skillpick.integrations.coding_agents.hook import Options
    from skillpick.integrations.coding_agents.hosts import HOSTS

    options, hosts = Options(), {str(name): name for name in HOSTS}
    for option, value in zip_longest(arguments[::2], arguments[1::2], fillvalue=""):
        if option == "--host" and value in hosts:
            options = options._replace(host=hosts[value])
        elif option == "-c" and value:
            options = options._replace(sources=(*options.sources, Path(value)))
        elif option == "--examples" and value:
            options = options._replace(examples=(*options.examples, Path(value)))
        else:
            return None
    return options
