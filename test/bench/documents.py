"""drift_infer against the server's own parsers, and whether it scales. Times are processor time."""

import json
from collections.abc import Iterator
from functools import partial

from measure import Result, connect, create_database, in_turns, proc_file, value

DATABASE = "documents"
MB = 1024 * 1024
SMALL, LARGE = 20 * MB, 200 * MB
RUNS = 5
MOST_PREFIXES = 9_999  # with one namespace, they reach the limit on names

JSON_RECORD = (
    '{"id":10482,"placed":"2026-01-31T10:00:00Z","paid":true,"note":null,'
    '"customer":{"name":"Ada Lovelace","email":"ada@example.org","city":"London"},'
    '"items":[{"sku":"A-100","quantity":2,"price":9.95},{"sku":"B-7","quantity":1,"price":120.5}]}'
)
XML_RECORD = (
    '<Order id="10482">\n <Placed>2026-01-31T10:00:00Z</Placed>\n <Customer>\n'
    "  <Name>Ada Lovelace</Name>\n  <City>London</City>\n </Customer>\n"
    ' <Line><Sku>A-100</Sku><Quantity>2</Quantity><Price currency="EUR">9.95</Price></Line>\n'
    "</Order>\n"
)

# What comes before the records, a record, and what comes after them.
DOCUMENTS = {
    "json": ("[", JSON_RECORD + ",\n", JSON_RECORD + "]"),
    "jsonl": ("", JSON_RECORD + "\n", ""),
    "xml": ("<Orders>\n", XML_RECORD, "</Orders>"),
    "x12": (
        "ISA*00**00**ZZ*A*ZZ*B*260101*1200*U*00401*1*0*T*>~GS*PO*A*B*20260101*1200*1*X*004010~",
        "ST*850*0001~BEG*00*SA*10482**20260131~N1*ST*Ada Lovelace*92*7~N4*London**N1~"
        "PO1*1*2*EA*9.95**VP*A-100~MEA*PD*WT*3*LB>2~SE*7*0001~\n",
        "GE*1*1~IEA*1*1~",
    ),
    "csv": (
        "id,placed,paid,name,city,quantity,price\n",
        '10482,2026-01-31T10:00:00Z,true,"Lovelace, Ada",London,2,9.95\n',
        "",
    ),
    "kv": ("", '[server]\nhost = db.example.org\nport = 5432\n# why\nname = "orders"\n', ""),
}


def medians(cursor, *queries: str, runs: int = RUNS) -> list[float]:
    def processor_milliseconds(query: str) -> float:
        before = int(proc_file(cursor, "schedstat").split()[0])
        cursor.execute(query)
        return (int(proc_file(cursor, "schedstat").split()[0]) - before) / 1e6

    return in_turns(*(partial(processor_milliseconds, query) for query in queries), runs=runs)


def store(cursor, name: str, size: int) -> str:
    """Stores a document, uncompressed, and returns SQL for it."""
    head, record, tail = DOCUMENTS[name]
    cursor.execute("DELETE FROM bench_documents WHERE size = %s", [size])
    cursor.execute(
        "INSERT INTO bench_documents VALUES (%s, %s || repeat(%s, %s) || %s)",
        [size, head, record, size // len(record), tail],
    )
    return f"(SELECT body FROM bench_documents WHERE size = {size})"


def with_peak_megabytes(query: str) -> tuple[object, float]:
    """The query's value, and the peak memory of a new backend that runs it."""
    cursor = connect(DATABASE)
    result = value(cursor, query)
    return result, int(proc_file(cursor, "status").split("VmPeak:")[1].split()[0]) / 1024


def measure_format(cursor, name: str) -> Iterator[Result]:
    small, large = (store(cursor, name, size) for size in (SMALL, LARGE))
    infer_small, infer_large = (f"SELECT drift_infer({d}, '{name}')" for d in (small, large))
    shape, peak = with_peak_megabytes(infer_large)
    assert value(cursor, infer_small) == shape

    rival = {
        "json": ("a cast to jsonb", f"SELECT {small}::jsonb IS NULL", 0.6),
        "xml": ("xml_is_well_formed_document", f"SELECT xml_is_well_formed_document({small})", 1),
    }.get(name)
    if rival:
        against, query, target = rival
        yield Result(f"{name}, 20 MB", against, *medians(cursor, infer_small, query), "ms", target)

    # Fetching is left out: malloc reuses 20 MB, but maps 200 MB afresh each time.
    fetch_small, fetch_large = (f"SELECT strpos({d}, '')" for d in (small, large))
    times = medians(
        cursor, f"{infer_small};" * 10, infer_large, f"{fetch_small};" * 10, fetch_large, runs=3
    )
    small_time, large_time = times[0] - times[2], times[1] - times[3]
    yield Result(f"{name}, 200 MB", "10 times 20 MB", large_time, small_time, "ms", 1.2)

    _, holding = with_peak_megabytes(f"SELECT drift_infer('[]'), strpos({large}, '')")
    yield Result(f"{name}, memory beyond 200 MB", "32 MB", max(0, peak - holding), 32, "MB", 1)


def measure_renames(cursor) -> Result:
    def shape(pattern: str) -> str:
        document = json.dumps({pattern.format(i): i for i in range(10000)})
        return cursor.mogrify("drift_infer(%s)", [document]).decode()

    cursor.execute(
        "CREATE TEMP TABLE bench_shapes AS "
        f"SELECT {shape('customer_field_{}')} AS old, {shape('customerField{}')} AS new"
    )
    query = "SELECT jsonb_array_length(drift_compare(old, new)->'renamed') FROM bench_shapes"
    assert value(cursor, query) == 10000
    return Result("10,000 renamed columns", "a second", *medians(cursor, query), 1000, "ms", 1)


def measure_growth(cursor) -> Iterator[Result]:
    """Documents whose cost once grew with the square of their size."""

    def dotted_key(size: int) -> str:
        shapes = (f"drift_infer(repeat('a.', {size}) || '{last}=1', 'kv')" for last in "bc")
        return f"SELECT drift_compare({', '.join(shapes)}) IS NULL"

    def declarations(prefixes: int, size: int) -> str:
        items = "".join(f'<p{n % prefixes}:a xmlns:p{n % prefixes}="u"/>' for n in range(size))
        cursor.execute("INSERT INTO bench_documents VALUES (%s, %s)", [size, f"<o>{items}</o>"])
        return f"PERFORM drift_infer(body) FROM bench_documents WHERE size = {size};"

    def accepted(size: int) -> str:
        return f"DO $$ BEGIN {declarations(min(size, MOST_PREFIXES), size)} END $$"

    def refused(size: int) -> str:
        return (f"DO $$ BEGIN {declarations(size, size)} RAISE 'it was accepted';"
                " EXCEPTION WHEN program_limit_exceeded THEN END $$")

    for work, query, size in [
        ("dots in one key", dotted_key, 40_000),
        ("dots in one key", dotted_key, 400_000),
        ("distinct XML prefixes", accepted, MOST_PREFIXES),
        ("namespace declarations", accepted, 200_000),
        ("distinct XML prefixes, refused", refused, 200_000),
    ]:
        cursor.execute("TRUNCATE bench_documents")
        times = medians(cursor, query(size), f"{query(size // 10)};" * 10, runs=9)
        yield Result(f"{size:,} {work}", f"10 times {size // 10:,}", *times, "ms", 1.2)


def measure_checked_values(cursor) -> Result:
    document = store(cursor, "csv", SMALL)
    cursor.execute(
        "CREATE UNLOGGED TABLE bench_orders (id integer, placed timestamptz, paid boolean,"
        " name varchar(40), city text, quantity smallint, price numeric(8, 2))"
    )
    cursor.execute("""SELECT drift_capture('bench_orders', rules => '{"check_values": true}')""")
    check = f"SELECT severity FROM drift_check_file('bench_orders', {document}::bytea, 'a.csv')"
    assert value(cursor, check) == "none"

    file = value(cursor, "SHOW data_directory") + "/bench_orders.csv"
    stored = value(cursor, f"SELECT lo_from_bytea(0, {document}::bytea)")
    cursor.execute("SELECT lo_export(%s, %s)", [stored, file])
    copy = f"TRUNCATE bench_orders; COPY bench_orders FROM '{file}' (FORMAT csv, HEADER)"
    return Result("check_values, 20 MB of CSV", "COPY", *medians(cursor, check, copy), "ms", 1)


def run() -> Iterator[Result]:
    cursor = connect(create_database(DATABASE))
    cursor.execute("CREATE EXTENSION driftguard")
    cursor.execute("CREATE UNLOGGED TABLE bench_documents (size integer, body text)")
    cursor.execute("ALTER TABLE bench_documents ALTER body SET STORAGE external")
    for name in DOCUMENTS:
        cursor.execute("TRUNCATE bench_documents")
        yield from measure_format(cursor, name)
    yield measure_renames(cursor)
    yield from measure_growth(cursor)
    yield measure_checked_values(cursor)
