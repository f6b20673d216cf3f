"""A cap on a backend's memory, for tests of inputs whose cost must not grow faster than they do."""

import re

import psycopg2.extensions

from cluster import SERVER_USER, Database, run


def capped_cursor(db: Database, megabytes: int, after: str = "") -> psycopg2.extensions.cursor:
    """A cursor in a new connection whose backend runs `after`, and can then grow by this much.

    The cap is on private memory, so shared buffers do not count. Past it, a statement fails with
    SQLSTATE 53200 and the server carries on.
    """
    cursor = db.connect().cursor()
    cursor.execute(f"SET jit = off; LOAD 'driftguard'; {after}")
    cursor.execute("SELECT pg_backend_pid(), pg_read_file('/proc/self/status')")
    pid, status = cursor.fetchone()
    kilobytes = int(re.findall(r"VmData:\s*(\d+)", status)[0]) + megabytes * 1024
    owner = {"user": SERVER_USER.pw_uid, "group": SERVER_USER.pw_gid} if SERVER_USER else {}
    run("prlimit", f"--pid={pid}", f"--data={kilobytes * 1024}", **owner)
    return cursor
