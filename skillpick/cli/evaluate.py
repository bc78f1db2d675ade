"""skillpick eval"""

from skillpick.cli.case_options import CaseFiles, cases_of
from skillpick.cli.options import Json, with_routing_options
from skillpick.cli.output import print_json
from skillpick.router.router import Router
from skillpick.settings import Settings


@with_routing_options
def evaluate(settings: Settings, files: CaseFiles = None, json: Json = False) -> None:
    """Measure the router on labelled requests, and see what goes wrong."""
    from skillpick.eval.evaluation import evaluate

    cases = cases_of(files, settings)
    evaluation = evaluate(Router.from_settings(settings), cases)
    print_json(evaluation.metrics | {"failures": [result.to_dict() for result in evaluation.failures]})
