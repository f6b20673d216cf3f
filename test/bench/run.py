#!/usr/bin/python3
"""Runs the benchmarks, or those that are named, and prints a line for each comparison.

"make bench" runs this on a throw-away server. It creates and drops databases, and reads the
backends' figures from /proc, so it needs a superuser and a server on this machine.
"""

import argparse
import importlib

from measure import connect, value

BENCHMARKS = [
    "checks", "expressions", "guard", "migrations", "growth", "documents", "files", "webhook",
    "observing", "comparing",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or BENCHMARKS
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark named {unknown.pop()}")

    print(value(connect("postgres"), "SELECT version()"))
    for name in names:
        print(f"\n{name}", flush=True)
        for result in importlib.import_module(name).run():
            print(f"  {result}", flush=True)


if __name__ == "__main__":
    main()
