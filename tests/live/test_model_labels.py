from skillpick import Router
from tests.live.helpers import status


def test_the_store_remembers_which_examples_a_model_wrote(app, write):
    row = {"request": "is it brolly weather", "expected": "get_weather"}
    write("written.jsonl", [row | {"labelled_by": "model"}])
    served = status(app('examples = ["written.jsonl"]\n'))["revision"]
    assert served == Router.load().revision != Router.load(examples=write("real.jsonl", [row])).revision
