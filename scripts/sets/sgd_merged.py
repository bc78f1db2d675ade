"""Schema-Guided Dialogue (Google; CC BY-SA 4.0): turns of conversations, which crowd workers paraphrased from outlines.

A skill is an intent of a service, and a case is a user's turn with the six turns before it. Services that do the same
thing are merged, since no router could tell them apart. `skills_v1` to `skills_v5` have SGD-X's paraphrases of the
descriptions, under the original names.
"""

import random
from collections.abc import Iterator

from sets.rows import Files, Row, case, held_out
from sets.sources import Clones, Commit, Source

SOURCE = Source("google-research-datasets/dstc8-schema-guided-dialogue", "e852981ae34990f4358979625854259302feaa78")
CASES, HISTORY = 3000, 6
LEFT_OUT = {"dev": (15, 17, 18), "test": (12, 16, 19, 22, 23, 26, 27, 28, 29, 31)}
"""The files over 4 MiB. They hold dialogues with several services, so the set has fewer of those than the source."""

APART = ("Services_1", "Services_2", "Services_3", "Services_4", "Hotels_2", "Movies_1")
"""Services that differ from the others of their domain: kinds of provider, houses and cinemas."""
SYNONYMS = {
    ("Music", "LookupSong"): ("Music", "LookupMusic"),
    ("Music", "PlaySong"): ("Music", "PlayMedia"),
    ("Media", "RentMovie"): ("Media", "PlayMovie"),
    ("Movies", "FindMovies"): ("Media", "FindMovies"),
    ("Homes", "FindApartment"): ("Homes", "FindHomeByArea"),
    ("Payment", "MakePayment"): ("Banks", "TransferMoney"),
}


def build(clones: Clones) -> Files:
    source = clones.open(SOURCE)
    services = _services(source, "")
    merged = _merged(services)
    catalogues = {"skills": services} | {f"skills_v{n}": _services(source, f"sgd_x/data/v{n}/") for n in range(1, 6)}
    files = {part: _skills(services, worded, set(merged.values())) for part, worded in catalogues.items()}
    val, test = (random.Random(0).sample(list(_cases(source, split, merged)), CASES) for split in ("dev", "test"))
    return files | held_out(test, val=val)


def _services(source: Commit, folder: str) -> list[Row]:
    return [service for split in ("train", "dev", "test") for service in source.json(f"{folder}{split}/schema.json")]


def _merged(services: list[Row]) -> dict[str, str]:
    """For each `Service_Intent`, the alphabetically first that does the same thing."""
    first, merged = dict[tuple[str, str], str](), dict[str, str]()
    for service, intent in sorted((each["service_name"], it["name"]) for each in services for it in each["intents"]):
        job = service if service in APART else service.partition("_")[0], intent
        merged[f"{service}_{intent}"] = first.setdefault(SYNONYMS.get(job, job), f"{service}_{intent}")
    return merged


def _skills(services: list[Row], worded: list[Row], kept: set[str]) -> list[Row]:
    """SGD-X renames everything, so its descriptions are matched to the original names by position."""
    skills: dict[str, Row] = {}
    for service, wording in zip(services, worded, strict=True):
        slots = {
            slot["name"]: {"type": "string", "description": other["description"]}
            | ({"enum": slot["possible_values"]} if slot["is_categorical"] else {})
            for slot, other in zip(service["slots"], wording["slots"], strict=True)
        }
        for intent, other in zip(service["intents"], wording["intents"], strict=True):
            name, required = f"{service['service_name']}_{intent['name']}", intent["required_slots"]
            properties = {slot: slots[slot] for slot in required} | {
                slot: slots[slot] | ({} if default == "dontcare" else {"default": default})
                for slot, default in intent["optional_slots"].items()
            }
            schema = {"type": "object", "properties": properties, "required": required}
            skills.setdefault(name, {"name": name, "description": other["description"], "input_schema": schema})
    return [skills[name] for name in skills if name in kept]


def _cases(source: Commit, split: str, merged: dict[str, str]) -> Iterator[Row]:
    left_out = {f"{split}/dialogues_{number:03}.json" for number in LEFT_OUT[split]}
    for path in source.paths(split):
        if "dialogues_" in path and path not in left_out:
            for dialogue in source.json(path):
                yield from _turns(dialogue["turns"], f"{split}/{dialogue['dialogue_id']}", merged)


def _turns(turns: list[Row], dialogue: str, merged: dict[str, str]) -> Iterator[Row]:
    """The user's turns that have an intent. `first_turn` marks those that state a new one."""
    roles = {"USER": "user", "SYSTEM": "assistant"}
    messages = [{"role": roles[turn["speaker"]], "content": turn["utterance"]} for turn in turns]
    previous = None
    for number, turn in enumerate(turns):
        if turn["speaker"] != "USER":
            continue
        frames = [frame for frame in turn["frames"] if frame["state"]["active_intent"] != "NONE"]
        if not frames:
            previous = None
            continue
        frame = max(frames, key=lambda each: "INFORM_INTENT" in _acts(each))
        intent, acts = f"{frame['service']}_{frame['state']['active_intent']}", _acts(frame)
        yield case(
            turn["utterance"],
            merged[intent],
            history=messages[max(number - HISTORY, 0) : number],
            first_turn=intent != previous and "INFORM_INTENT" in acts,
            intent_changed=intent != previous,
            acts=acts,
            id=f"{dialogue}/{number}",
        )
        previous = intent


def _acts(frame: Row) -> list[str]:
    return sorted({action["act"] for action in frame["actions"]})
