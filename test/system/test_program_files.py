"""How define, check and compare read files: --reading, packed files and unreadable ones."""

import gzip
import json

import pytest

from packing import zipped
from program import changes, driftguard, error_of, results, write

EXPORT = "HDR 2026-05-01\nid~prénom\n1~Zoë\n"
READING = {"format": "csv", "encoding": "WIN1252", "delimiter": "~", "skip_first": 1}


def reading_of(db):
    return db.value("SELECT shape -> 'reading' FROM driftguard.contracts WHERE name = 'feed'")


def events(db):
    return db.execute(
        "SELECT source, report #>> '{changed,0,code}' FROM driftguard.events ORDER BY id"
    )


def test_a_reading_is_kept_by_define_and_used_from_then_on(db, tmp_path):
    sample = write(tmp_path / "a.dat", EXPORT, "cp1252")
    wider = write(tmp_path / "b.dat", "HDR\nid~prénom~âge\n1~a~2\n", "cp1252")
    driftguard(db, "define", "feed", sample, "--reading", json.dumps(READING))
    assert reading_of(db) == READING
    assert changes(results(db, "check", "feed", "--file", wider)[0]) == [("column_added", "âge")]
    assert "3 columns" in driftguard(db, "define", "feed", "--learn", wider).stdout
    assert "2 columns" in driftguard(db, "define", "feed", sample).stdout
    assert reading_of(db) == READING

    # An option of check counts for that run alone.
    other = write(tmp_path / "c.dat", EXPORT.replace("~", "|"))
    options = ("--reading", '{"delimiter": "|"}', "--encoding", "UTF8")
    assert changes(results(db, "check", "feed", "--file", other, *options)[0]) == []
    assert reading_of(db) == READING

    plain = write(tmp_path / "d.dat", "id~prénom\n1~a\n", "cp1252")
    driftguard(db, "define", "feed", "--learn", plain, "--reading", '{"skip_first": null}')
    assert reading_of(db) == {key: READING[key] for key in ["format", "encoding", "delimiter"]}

    [compared] = results(db, "compare", sample, wider, "--reading", json.dumps(READING))
    assert changes(compared) == [("column_added", "âge")]


@pytest.mark.one_version
def test_a_wrong_reading_is_no_fault_of_the_file(db, tmp_path):
    sample = write(tmp_path / "a.csv", "id,name\n1,a\n")
    driftguard(db, "define", "feed", sample)
    for command in [["define", "feed", sample], ["check", "feed", "-f", sample],
                    ["compare", sample, sample]]:
        for reading in ["{", "[]", '{"delimeter": ";"}', '{"skip_first": "two"}']:
            assert error_of(db, *command, "--reading", reading).startswith("--reading: ")
        assert "klingon" in error_of(db, *command, "--encoding", "klingon")
    assert "go with --file" in error_of(db, "check", "--reading", "{}")
    assert events(db) == []


def test_an_unreadable_file_is_an_error_and_an_event(db, tmp_path):
    files = {"good.json": b'{"id": 1}', "cut.json": b'{"id": ', "drift.json": b'{"id": "x"}',
             "cut.json.gz": gzip.compress(b"{}")[:-1]}
    for name, contents in files.items():
        (tmp_path / name).write_bytes(contents)
    driftguard(db, "define", "feed", "good.json", cwd=tmp_path)
    check = ["check", "feed", *(f"--file={name}" for name in files)]
    assert error_of(db, *check, "--no-record", cwd=tmp_path).startswith("cut.json: malformed JSON")
    assert "absent.json" in error_of(db, *check, "--file=absent.json", cwd=tmp_path)
    assert events(db) == []
    assert error_of(db, *check, cwd=tmp_path).startswith("cut.json: malformed JSON")
    assert {source for source, in db.execute("SELECT source FROM driftguard.sightings")} == {
        "cut.json", "drift.json", "cut.json.gz"
    }
    assert events(db)[0] == ("cut.json", "unreadable")


def test_packed_files(db, tmp_path):
    (tmp_path / "both.zip").write_bytes(zipped({"a.csv": b"id,name\n1,a\n", "é.csv": b"id\n1\n"}))
    (tmp_path / "one.zip").write_bytes(zipped({"a.csv": b"id,name\n1,a\n"}))
    (tmp_path / "b.csv.gz").write_bytes(gzip.compress(b"id\n1\n"))
    here = {"cwd": tmp_path}
    driftguard(db, "define", "loose", "both.zip", **here)
    driftguard(db, "define", "strict", "one.zip", **here)
    files = ["-f", "both.zip", "-f", "b.csv.gz"]
    found = results(db, "check", "loose", "strict", *files, code=1, **here)
    assert [(each["file"], each["name"]) for each in found if each["failed"]] == [
        ("both.zip/é.csv", "strict"), ("b.csv.gz", "strict")
    ]
    assert len(found) == 6

    [compared] = results(db, "compare", "one.zip", "b.csv.gz", code=1, **here)
    assert changes(compared) == [("column_removed", "name")]
    assert "both.zip holds 2 files" in error_of(db, "compare", "both.zip", "one.zip", **here)
    (tmp_path / "cut.zip").write_bytes((tmp_path / "one.zip").read_bytes()[:40])
    assert "cut.zip: the archive is damaged" in error_of(db, "define", "x", "cut.zip", **here)
