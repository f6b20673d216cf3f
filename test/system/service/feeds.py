"""Four invented partners: how each one's files are read, and what it sends in a month."""

import gzip
import json
from collections.abc import Callable
from typing import Any, NamedTuple

from packing import zipped

# What a day's file becomes: its new bytes, or those and a new suffix. None is no file at all.
Change = Callable[[bytes], bytes | tuple[bytes, str] | None]


class Feed(NamedTuple):
    name: str
    suffix: str
    usual: Callable[[int], bytes]
    reading: dict[str, Any]
    harmless: dict[int, Change]
    breaking: dict[int, Change]


def swap(old: str, new: str, encoding: str = "utf-8") -> Change:
    def change(file: bytes) -> bytes:
        assert old.encode(encoding) in file
        return file.replace(old.encode(encoding), new.encode(encoding))

    return change


def both(first: Any, second: Any) -> Change:
    return lambda file: second(first(file))


def gzipped(suffix: str) -> Change:
    return lambda file: (gzip.compress(file), suffix + ".gz")


def cut_off(file: bytes) -> bytes:
    return file[: len(file) * 3 // 4]


def missing(file: bytes) -> None:
    return None


PAYMENTS_TABLE = """
CREATE TABLE payments (id integer PRIMARY KEY, payer varchar(20) NOT NULL, amount numeric(8,2),
                       fee numeric(8,2), paid_on date)
"""


def payments(day: int) -> bytes:
    return (
        f"HDR;NORTHBANK;{day}\nid;payer;amount;fee;paid_on\n"
        f"{day}01;Müller;12.50;0.30;2026-06-{day:02}\n"
        f"{day}02;Ærø Færge;7.25;NULL;2026-06-{day:02}\n"
        "TRL;2\n"
    ).encode("cp1252")


def stock(day: int) -> bytes:
    levels = {f"SKU-{day}-{n}": {"quantity": n, "price": 10} for n in range(3)}
    at = f"2026-06-{day:02}T04:00:00Z"
    return json.dumps({"depot": "north", "taken_at": at, "stock": levels}).encode()


def invoice(day: int) -> bytes:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<invoice xmlns="urn:example:invoice:1">'
        f"<number>{day}</number><issued>2026-06-{day:02}</issued><buyer>Zoë</buyer>"
        '<line sku="A-1"><quantity>2</quantity></line><line sku="B-2"><quantity>5</quantity></line>'
        "</invoice>"
    ).encode()


def purchase_order(day: int) -> bytes:
    segments = [
        f"ISA*00*{'':10}*00*{'':10}*ZZ*{'ACME':15}*ZZ*{'SHOP':15}*2606{day:02}*0400*U*00401*"
        f"{day:09}*0*P*>",
        f"GS*PO*ACME*SHOP*202606{day:02}*0400*{day}*X*004010", "ST*850*0001",
        f"BEG*00*SA*PO-{day}**202606{day:02}", "N1*ST*North depot", "PO1*1*4*EA*9.5**VP*A-1",
        "CTT*1", "SE*6*0001", f"GE*1*{day}", f"IEA*1*{day:09}",
    ]
    return "".join(f"{segment}~" for segment in segments).encode()


FEEDS = [
    Feed(
        "payments", ".csv", payments,
        {"format": "csv", "encoding": "WIN1252", "delimiter": ";", "skip_first": 1, "skip_last": 1,
         "null_values": ["NULL"], "allow_empty": True},
        harmless={
            2: swap("\n", "\r\n"),
            5: swap("Müller", '"Müller; Söhne"', "cp1252"),
            8: both(swap("12.50", "12"), swap("7.25", "7")),
            10: swap("0.30", "NULL"),
            13: lambda file: b"HDR;NORTHBANK;13\nid;payer;amount;fee;paid_on\nTRL;0\n",
            16: gzipped(".csv"),
            19: lambda file: (zipped({"payments.csv": file}), ".zip"),
            23: lambda file: b"",
            26: lambda file: (file, ".txt"),
        },
        breaking={
            3: swap("amount;fee", "fee;amount"),
            6: swap("12.50", "12,50"),
            9: swap("Müller", "", "cp1252"),
            11: lambda file: (b"PAR1\x15" + bytes(32) + b"PAR1", ".parquet"),
            15: swap("Müller", "Müller und Söhne Handelsgesellschaft", "cp1252"),
            17: swap("2026-06-17", "17/06/2026"),
            20: missing,
            22: swap("2201;", "22010000000;"),
            24: swap(";", ","),
            29: swap("paid_on", "booked"),
        },
    ),
    Feed(
        "stock", ".json", stock, {"maps": ["stock"]},
        harmless={
            2: swap('"price": 10', '"price": 9.95'),
            4: lambda file: json.dumps(json.loads(file), indent=2, sort_keys=True).encode(),
            9: lambda file: b"\xef\xbb\xbf" + file,
            12: swap('"depot"', '"note": "recount", "depot"'),
            16: lambda file: json.dumps({**json.loads(file), "stock": {}}).encode(),
            18: gzipped(".json"),
            25: lambda file: file.decode().encode("utf-16"),
        },
        breaking={
            3: swap('"quantity": 1', '"quantity": "one"'),
            6: cut_off,
            10: lambda file: b"[" + file + b"]",
            13: swap('"price": 10', '"price": NaN'),
            17: swap('"depot": "north", ', ""),
            20: missing,
            23: swap('"2026-06-23T04:00:00Z"', "1782187200"),
            27: lambda file: b"<html><body>502 Bad Gateway<br></body></html>",
        },
    ),
    Feed(
        "invoices", ".xml", invoice, {},
        harmless={
            3: swap('<line sku="B-2"><quantity>5</quantity></line>', ""),
            7: swap("><", ">\n  <"),
            11: lambda file: file.decode().replace("UTF-8", "ISO-8859-1").encode("latin1"),
            14: swap("<number>", "<!-- resent --><number>"),
            18: swap("Zoë", "<![CDATA[Zoë & Co]]>"),
            24: swap("</buyer>", "</buyer><remark>Thanks</remark>"),
        },
        breaking={
            2: swap("invoice:1", "invoice:2"),
            5: swap("Zoë", "Zoë & Co"),
            9: swap("<buyer>Zoë</buyer>", ""),
            12: lambda file: (zipped({"[Content_Types].xml": b"", "xl/book.xml": b""}), ".xlsx"),
            16: swap("2026-06-16", "16.06.2026"),
            20: missing,
            22: swap("<quantity>5<", "<quantity>five<"),
            26: lambda file: (gzip.compress(file)[:-9], ".xml.gz"),
            30: lambda file: (b'{"invoice": {"number": 30}}', ".json"),
        },
    ),
    Feed(
        "purchase_orders", ".edi", purchase_order, {},
        harmless={
            4: swap("~", "~\r\n"),
            8: both(swap("CTT*1", "PO1*2*1*EA*3**VP*B-2~CTT*2"), swap("SE*6", "SE*7")),
            15: swap("North depot", "12345"),
            21: lambda file: file + file,
            25: both(swap("CTT*1", "REF*DP*7~CTT*1"), swap("SE*6", "SE*7")),
        },
        breaking={
            2: both(swap("N1*ST*North depot~", ""), swap("SE*6", "SE*5")),
            6: cut_off,
            10: swap("*EA*9.5*", "*EA**"),
            13: lambda file: b"UNA:+.? 'UNB+UNOC:3+ACME+SHOP+260613:0400+13'UNZ+0+13'",
            17: swap("ST*850", "ST*860"),
            20: missing,
            27: lambda file: b"",
        },
    ),
]
