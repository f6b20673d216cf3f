"""Random JSON Schemas and documents, judged by driftguard and by a real validator."""

import json
import random
from typing import Any

import jsonschema
import pytest

from cluster import Database

DRAFTS = {
    "http://json-schema.org/draft-04/schema#": jsonschema.Draft4Validator,
    "http://json-schema.org/draft-07/schema#": jsonschema.Draft7Validator,
    "https://json-schema.org/draft/2020-12/schema": jsonschema.Draft202012Validator,
}

# Some look like renames of each other, and some need quotes in a path.
KEYS = ["id", "ids", "user_id", "userId", "note", "notes", "a.b", "*", "[]", "", 'q"', "größe"]
SCALARS = {
    "null": [None],
    "boolean": [True, False],
    "string": ["", "x", "12", "2026-01-31", "2026-01-31T10:00:00Z"],
    "integer": [0, -7, 10**30, 3.0, 1e22],
    "number": [1, 2.5, 1e-7],
}
TYPES = [*SCALARS, "object", "array"]
DEFINITIONS = ["one", "two", "three"]
NULL = {"type": "null"}
SCHEMAS = 100


def random_object(rng: random.Random, depth: int) -> dict[str, Any]:
    keys = rng.sample(KEYS, rng.randint(0, 4))
    schema = {"type": "object", "properties": {key: random_schema(rng, depth + 1) for key in keys}}
    if required := [key for key in keys if rng.random() < 0.5]:
        schema["required"] = required
    if rng.random() < 0.5:
        schema["additionalProperties"] = rng.choice([False, random_schema(rng, depth + 1)])
    if rng.random() < 0.1:
        schema["patternProperties"] = {"^no": random_schema(rng, depth + 1)}
    return schema


def random_schema(rng: random.Random, depth: int) -> dict[str, Any]:
    def inner() -> dict[str, Any]:
        return random_schema(rng, depth + 1)

    def reference() -> dict[str, Any]:
        return {"$ref": "#/definitions/" + rng.choice(DEFINITIONS)}

    if depth > 3 or rng.random() < 0.3:
        return {"type": rng.choice(list(SCALARS))}
    return rng.choice([
        lambda: random_object(rng, depth),
        lambda: random_object(rng, depth),
        lambda: random_object(rng, depth) | {"type": ["object", rng.choice(TYPES[:-2])]},
        lambda: {k: v for k, v in random_object(rng, depth).items() if k != "type"},
        lambda: {"type": "array", "items": inner()},
        lambda: {"type": "array", "prefixItems": [inner()], "items": inner()},
        lambda: {"type": rng.sample(TYPES, 2)},
        lambda: {"enum": [random_value(rng, 3) for _ in range(2)]},
        lambda: {"allOf": [random_object(rng, depth), reference()]},
        lambda: {rng.choice(["anyOf", "oneOf"]): [inner(), rng.choice([inner(), NULL])]},
        lambda: reference() | rng.choice([{}, {"required": ["id"]}]),
        lambda: {"not": inner()},
    ])()


def random_value(rng: random.Random, depth: int) -> Any:
    kind = rng.choice(TYPES if depth < 4 else list(SCALARS))
    if kind == "object":
        return {key: random_value(rng, depth + 1) for key in rng.sample(KEYS, rng.randint(0, 2))}
    if kind == "array":
        return [random_value(rng, depth + 1) for _ in range(rng.randint(0, 2))]
    return rng.choice(SCALARS[kind])


def likely_value(rng: random.Random, schema: Any, root: dict[str, Any], depth: int = 0) -> Any:
    """Often valid under the schema, and often only just."""
    def of(part: Any) -> Any:
        return likely_value(rng, part, root, depth + 1)

    if not isinstance(schema, dict) or depth > 7 or (depth > 0 and rng.random() < 0.04):
        return random_value(rng, depth)
    if "$ref" in schema:
        return of(root["definitions"][schema["$ref"].rpartition("/")[2]])
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if choices := schema.get("anyOf", schema.get("oneOf")):
        return of(rng.choice(choices))
    if "allOf" in schema:
        parts = [of(part) for part in schema["allOf"]]
        return {key: part[key] for part in parts if isinstance(part, dict) for key in part}
    kind = schema.get("type", ["object", "object", rng.choice(TYPES)])
    kind = rng.choice(kind) if isinstance(kind, list) else kind
    if kind == "array":
        start = [of(part) for part in schema.get("prefixItems", [])]
        return start + [of(schema.get("items")) for _ in range(rng.randint(0, 3))]
    if kind != "object":
        return rng.choice(SCALARS[kind])
    listed = schema.get("properties", {})
    others = schema.get("additionalProperties")
    extra = rng.sample(KEYS, 0 if others is False else rng.randint(0, 3))
    return {key: of(others) for key in extra if key not in listed} | {
        key: of(part) for key, part in listed.items()
        if key in schema.get("required", []) or rng.random() < 0.5
    }


@pytest.mark.parametrize("draft", DRAFTS)
def test_a_valid_document_never_violates(db: Database, draft: str) -> None:
    rng = random.Random(draft)
    db.execute("SET client_min_messages = warning")
    valid = invalid = caught = 0
    for _ in range(SCHEMAS):
        schema = random_object(rng, 0)
        if rng.random() < 0.2:
            schema = {"type": "array", "items": random_schema(rng, 0)}
        definitions = {name: random_object(rng, 1) for name in DEFINITIONS}
        schema |= {"$schema": draft, "title": "random", "definitions": definitions}
        documents = [likely_value(rng, schema, schema) for _ in range(20)]
        db.execute("SELECT drift_import(%s)", [json.dumps(schema)])

        # Read with the contract's maps, and without.
        verdicts = db.execute("""
            SELECT drift_compare(shape, drift_infer(text, 'json', reading => shape -> 'reading')),
                   drift_compare(shape, drift_infer(text, 'json'))
            FROM driftguard.contracts, unnest(%s) WITH ORDINALITY AS document (text, place)
            ORDER BY place""", [[json.dumps(document) for document in documents]])

        for document, reports in zip(documents, verdicts, strict=True):
            violations = [report for report in reports if report["violated"]]
            if DRAFTS[draft](schema).is_valid(document):
                valid += 1
                assert violations == [], json.dumps([document, schema])
            else:
                invalid += 1
                caught += len(violations) == len(reports)

    # A contract that accepted everything would pass the test above.
    assert valid > 5 * SCHEMAS
    assert caught > invalid / 5


def test_a_reference_finds_a_dynamic_anchor(db: Database) -> None:
    schema = {"title": "box", "type": "object", "properties": {"size": {"$ref": "#count"}},
              "$defs": {"count": {"$dynamicAnchor": "count", "type": "integer"}}}
    db.execute("SELECT drift_import(%s)", [json.dumps(schema)])
    summary = db.value("SELECT summary FROM drift_check_file('box', %s)", ['{"size": "L"}'])
    assert summary == "type changed: size"
