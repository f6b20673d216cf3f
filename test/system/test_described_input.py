"""A description is untrusted: whatever it holds gives shapes or a plain error."""

import os
import random
import re

import psycopg2
import pytest

from describing import (
    FUNCTIONS, KINDS, STANDARD_BODIES, create_everything, describe, shapes_in, stranger,
)

MUTATIONS = int(os.environ.get("DG_MUTATIONS", 1000))
SEED = int(os.environ.get("DG_RANDOM_SEED", 0))

FIELD = re.compile(r'(?<=[(,])(?:"(?:[^"]|"")*"|[^,()"]*)(?=[,)])')
ODD_FIELDS = [
    "", '""', "0", "1", "-1", "32767", "4294967295", "t", "f", "d", "c", "x", "n", "v", "{}", "{0}",
    "{NULL}", "{{1}}", "[5:5]={1}", '"{1,2,3,4}"', '"0 0 0"', '"("', '"\'"', '"(a, b) (c)"',
    '"{CONST :consttype 25 :constlen -1 :constvalue 4 [ 0 0 0 9 ]}"', '"BEGIN ATOMIC\n"', "<>",
]

TABLE = [
    "(relation,20000,f)",
    "(spelling,23,-1,integer)",
    "(pg_namespace,2200,public)",
    "(pg_class,20000,t,2200,10,r,p,f,t,d,f,f,2,,)",
]


def column(number, type_id=23, name=None, modifier=-1):
    return f'(pg_attribute,20000,{number},{name or f"c{number}"},{type_id},{modifier},0,f,f,"","",)'


def user_type(oid, kind, base=0):
    return f"(pg_type,{oid},t{oid},2200,{kind},0,0,{base},-1,f,)"


def description(*lines):
    return "".join(f"{line}\n" for line in ["(format,1)", *TABLE, *lines, "(end)"])


SOUND = description(column(1))
LABELS = [user_type(30000, "e"), *(f"(pg_enum,30000,l{n})" for n in range(20_000))]

MALFORMED = {
    "not of the format": SOUND.replace("format,1", "format,2"),
    "cut short": SOUND.removesuffix("(end)\n"),
    "no known kind": SOUND.replace("(end)", "(torn)"),
    "not a row": description("(pg_am" + ",1" * 99 + ")"),
    "quotation does not end": description('(pg_am,1,"x)'),
    "has 2 fields, and should have 3": description("(pg_am,1)"),
    "amname is null": description("(pg_am,1,)"),
    "invalid input syntax for type oid": description("(pg_am,x,x)"),
    "pg_attribute contradicts": description(column(2), column(1)),
    "Type 25 has no name": description(column(1, 25)),
    "is selected, and not described": description("(relation,7,t)"),
    "same name": description("(relation,20000,t)"),
    "more than once|twice|duplicate": description(column(1, name="a"), column(2, name="a")),
    "neither a column nor an expression": description(
        column(1), "(pg_index,1,20000,1,1,t,f,f,t,t,f,f,0,0,0,0,,true)"
    ),
    "definition can have at most": description(f"(pg_am,1,{'x' * 9_000_000})"),
    "stack depth": description(column(1, 30000), user_type(30000, "d", base=30000)),
    "shape can take at most": description(*LABELS, *(column(n, 30000) for n in range(1, 999))),
    "MB of memory": description(
        *LABELS,
        *(f"(spelling,30000,{n},x)\n" + column(n, 30000, modifier=n) for n in range(1, 999)),
    ),
}


def test_what_is_wrong_is_named(db):
    assert [c["type"] for c in shapes_in(db, SOUND)["public.t"]["columns"]] == ["integer"]
    for complaint, text in MALFORMED.items():
        with pytest.raises(psycopg2.Error, match=complaint) as raised:
            shapes_in(db, text)
        assert raised.value.pgcode[:2] in ("22", "54"), complaint


def test_a_parse_tree_stays_text(db):
    tree = "{FUNCEXPR :funcid 1} \\ <> ()"
    field = tree.replace("\\", "\\\\")
    text = description(column(1).replace(",f,f,", ",f,t,"), f'(pg_attrdef,20000,1,"{field}")')

    assert shapes_in(db, text)["public.t"]["columns"][0]["default"] == tree


def test_a_described_type_does_not_outlast_the_call(db):
    db.execute("CREATE TABLE t (a integer)")
    shapes_in(db, SOUND.replace("integer", "forged"))

    assert db.value("SELECT drift_shape('t') #>> '{columns,0,type}'") == "integer"


def mutated(rows, sections, rng):
    """Each kind of row is as likely as any other to lose a field, or to get another one's."""
    rows = list(rows)
    for _ in range(rng.choice([1, 1, 2, 5])):
        section = rng.choice(sections)
        at = rng.choice(section)
        fields = FIELD.findall(rows[at])
        if len(fields) < 2 or rng.random() < 0.1:
            rows[at] = ""
            continue
        position = rng.randrange(1, len(fields))
        others = FIELD.findall(rows[rng.choice(section)]) or ["0"]
        cut = fields[position][: rng.randrange(len(fields[position]) + 1)] + '"'
        fields[position] = rng.choice([*rng.sample(ODD_FIELDS, 3), rng.choice(others), cut])
        rows[at] = f"({','.join(fields)})\n"
    return "".join(rows)


def test_no_mutation_crashes_or_is_an_internal_error(db):
    create_everything(db)
    db.execute(FUNCTIONS + STANDARD_BODIES)
    reader = stranger(db)
    names = [f"public.{name}()" for name in ["f", "listing", "add", "find", "change"]]
    text = describe(
        reader, include=KINDS, schemas=["public", "A b", "hidden"], names=[*names, "hidden.leaf"]
    )
    rows = re.findall(r'(?:"[^"]*"|[^"\n])*\n', text)
    sections = {}
    for at, row in enumerate(rows[1:-1], 1):
        sections.setdefault(row.split(",")[0], []).append(at)
    rng = random.Random(SEED)
    cursor = reader.cursor()
    refused = 0
    for _ in range(MUTATIONS):
        try:
            cursor.execute(
                "SELECT count(*) FROM driftguard.described_shapes(%s)",
                [mutated(rows, list(sections.values()), rng)],
            )
        except psycopg2.Error as error:
            assert error.pgcode and error.pgcode[:2] in ("22", "42", "54"), error
            refused += 1

    assert MUTATIONS / 10 < refused < MUTATIONS * 9 / 10
