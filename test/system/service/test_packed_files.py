"""gzip, zip and tar, by webhook and from a bucket."""

import gzip
import random
import zipfile

import pytest

from packing import flipped, tarred, zipped
from serving import CLEAN, DRIFTING, with_new_column

pytestmark = pytest.mark.one_version

MB = 2**20
FORM = "multipart/form-data; boundary=cut"
XLSX = zipped({"xl/workbook.xml": b"<workbook/>", "[Content_Types].xml": b"<Types/>"})


def form(name: str, contents: bytes) -> bytes:
    header = f'--cut\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
    return header.encode() + contents + b"\r\n--cut--\r\n"


def sources(service) -> list[str]:
    sightings = "SELECT source FROM driftguard.sightings ORDER BY seen_at"
    return [source for source, in service.db.execute(sightings)]


def test_a_packed_file_gets_the_reply_of_a_plain_one(service):
    server, token = service.serve(), service.token
    server.post(token, DRIFTING)
    plain = server.post(f"{token}?filename=a.json", DRIFTING)
    packed = gzip.compress(DRIFTING)
    in_pieces = gzip.compress(DRIFTING[:5]) + gzip.compress(DRIFTING[5:]) + bytes(20)
    for query, body, headers in [
        ("?filename=b.json", packed, {"Content_Encoding": "gzip"}),
        ("?filename=c.json.gz", packed, {}),
        ("?filename=d.json.GZ", in_pieces, {"Content_Encoding": "x-gzip"}),
        ("", form("e.json.gz", packed), {"Content_Type": FORM}),
        ("", gzip.compress(form("f.json", DRIFTING)), {"Content_Type": FORM,
                                                       "Content_Encoding": "gzip"}),
    ]:
        assert server.post(token + query, body, **headers)[:2] == plain[:2]
    assert sources(service)[-6:] == [f"{letter}.json" for letter in "abcdef"]


@pytest.mark.parametrize("name, pack", [
    ("may.zip", zipped), ("may.tar.gz", lambda files: gzip.compress(tarred(files))),
])
def test_each_member_is_a_file(service, name, pack):
    server = service.serve()
    files = {"a.json": CLEAN, "données/b.json": DRIFTING.ljust(MB), "../c.json.gz":
             gzip.compress(with_new_column(1)), "__MACOSX/._a.json": b"\0\5", ".DS_Store": b"\0"}
    reply = server.post(f"{service.token}?filename={name}", pack(files))
    stem = name.removesuffix(".gz")
    assert (reply.status, reply.body["score"], reply.body["event_id"]) == (200, 70, 1)
    assert [(each["name"], each["score"]) for each in reply.body["files"]] == [
        (f"{stem}/a.json", 0), (f"{stem}/données/b.json", 70), (f"{stem}/../c.json", 5)
    ]
    assert service.db.value("SELECT sum(documents) FROM driftguard.usage") == 3

    reply = server.post(service.token, pack({"cut.json": b"{", "d.json": with_new_column(2)}))
    assert reply.refusal == (422, "malformed")
    assert [each["success"] for each in reply.body["files"]] == [False, True]
    assert sources(service)[-2:] == ["cut.json", "d.json"]
    assert list(service.temporary.iterdir()) == []


def test_what_cannot_be_unpacked_is_refused_and_recorded(service):
    server = service.serve("--max-size", "1")
    half, stored = CLEAN.ljust(MB // 2), zipped({"a.json": CLEAN}, zipfile.ZIP_STORED)
    assert server.post(service.token, gzip.compress(CLEAN.ljust(MB))).status == 200
    assert server.post(service.token, zipped({"a": half, "b": half})).status == 200
    encrypted = flipped(flipped(stored, 6), stored.index(b"PK\1\2") + 8)
    for number, (body, status, cause) in enumerate([
        (gzip.compress(CLEAN.ljust(MB + 1)), 413, "larger than 1 MB when unpacked"),
        (gzip.compress(gzip.compress(bytes(MB)) * 500), 413, "larger than 1 MB when unpacked"),
        (zipped({"a": half, "b": half, "c": CLEAN}), 413, "larger than 1 MB when unpacked"),
        (zipped({"a": half + b" ", "b.gz": gzip.compress(half)}), 413, "larger than 1 MB"),
        (zipped({f"{n}.json": CLEAN for n in range(1001)}), 413, "more than 1000 files"),
        (gzip.compress(CLEAN)[:-4], 422, "gzip file is damaged: it ends too soon"),
        (flipped(gzip.compress(CLEAN), -6), 422, "gzip file is damaged: incorrect data check"),
        (stored[:-30], 422, "the archive is damaged"),
        (stored.replace(b'"name"', b'"nome"'), 422, "the archive is damaged"),
        (encrypted, 422, "the archive is encrypted"),
        (zipped({}), 422, "holds no file"),
        (zipped({"folder/": b""}), 422, "holds no file"),
        (gzip.compress(gzip.compress(zipped({"a": gzip.compress(CLEAN)}))), 422, "3 layers"),
        (XLSX, 415, "xlsx"),
    ]):
        reply = server.post(f"{service.token}?filename={number}", body)
        assert reply.status == status and cause in reply.body["error"], (number, reply)
        assert sources(service)[-1] == str(number)
    assert service.db.value("SELECT sum(documents) FROM driftguard.usage") < 30


def test_damage_anywhere_gets_an_answer(service):
    server, chance = service.serve("--rate", "1000"), random.Random(14)
    files = {"a.json": CLEAN, "b.json.gz": gzip.compress(CLEAN)}
    for archive in [zipped(files), tarred(files)[:2048], gzip.compress(tarred(files))]:
        for _ in range(60):
            place = chance.randrange(len(archive))
            body = chance.choice([archive[:place], flipped(archive, place)])
            assert server.post(service.token, body).status in (200, 413, 415, 422)


def test_packed_files_in_a_bucket(service, minio):
    minio.put({
        "packed/a.json.gz": gzip.compress(DRIFTING),
        "packed/b.zip": zipped({"1.json": CLEAN, "2.json": with_new_column(1), "3.json": b"{"}),
        "packed/c.zip": b"PK\3\4 and no more",
        "packed/d.json.gz": gzip.compress(CLEAN.ljust(MB + 1)),
    })
    settings = {**minio.settings, "prefix": "packed/"}
    service.add_connection("in", "minio", settings, minio.credentials)
    service.db.execute("SELECT drift_set_quota(documents => 2)")
    assert "quota" in service.poll("in", "--max-file-size", "1", code=2)
    service.db.execute("SELECT drift_set_quota()")
    service.poll("in", "--max-file-size", "1")
    assert service.poll("in") == "in: 0 new files, 0 with drift, 0 unreadable"
    assert [(name.removeprefix("packed/"), has_event, bool(error))
            for name, has_event, error in service.files()] == [
        ("a.json", True, False), ("a.json.gz", False, False), ("b.zip", False, False),
        ("b.zip/1.json", False, False), ("b.zip/2.json", True, False), ("b.zip/3.json", True, True),
        ("c.zip", True, True), ("d.json.gz", True, True),
    ]
    assert len(sources(service)) == 5
