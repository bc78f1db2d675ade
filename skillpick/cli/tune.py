"""skillpick tune"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.output import print_json
from skillpick.settings import Settings
from skillpick.skills.sources import catalogue_of


@with_routing_options
def tune(
    settings: Settings,
    folder: Annotated[Path, Argument(help="Where to write the model.")],
    json: Json = False,
) -> None:
    """Fine-tune the model on the examples. It takes minutes and the torch extra; routing with it takes neither."""
    from skillpick.router.learn.fine_tuning import write_tuned_model

    tuned = write_tuned_model(catalogue_of(settings), settings, folder)
    if json:
        print_json({"model": folder, "original": tuned.original, "examples": len(tuned.requests)})
    else:
        print(f"Tuned {tuned.original} on {len(tuned.requests):,} examples, and wrote it to {folder}.")
        print(f"See whether it helps: skillpick compare CASES --against-model {folder}")
        print(f"To use it, keep the examples and add: --model {folder}")
