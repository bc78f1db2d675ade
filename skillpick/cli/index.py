"""skillpick index"""

from typing import Annotated

from typer import Option

from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.output import print_json
from skillpick.index.cache import cache_dir
from skillpick.router.router import Router
from skillpick.settings import Settings


@with_routing_options
def index(
    settings: Settings,
    multilingual: Annotated[
        bool, Option("--multilingual", help="Prepare for other languages even if the catalogue shows none.")
    ] = False,
    json: Json = False,
) -> None:
    """Download the models and build the index. Later runs then work offline."""
    router = Router.from_settings(settings)
    router.prepare(multilingual=multilingual)
    skills, examples = len(router.catalogue), len(router.training.examples)
    if json:
        print_json({"skills": skills, "examples": examples, "revision": router.revision, "cache": cache_dir()})
    else:
        print(f"Indexed {skills:,} skills and {examples:,} examples in {cache_dir()} (revision {router.revision}).")
