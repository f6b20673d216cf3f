"""Who gets what from the API: every route by everyone, logins, tokens, and how access ends."""

import json
import ssl
from urllib.request import Request, urlopen

import pytest

from people import LEVELS, PASSWORD, TEMPORARY, Client, Console
from serving import ROLE
from shop import fails, stored

SHAPE = {"columns": [{"name": "id"}]}
FTP = {"options": {"host": "ftp.invalid"}, "credentials": {"username": "u", "password": "p"}}
SLACK = {"kind": "slack", "credentials": {"url": "https://hooks.invalid/x"}}

# Each route, the level that it takes, and a request that works for one who has it, in this order.
# No host but the loopback is allowed, so the two tests end as 502 without contacting anything.
WALK = [
    ("GET /me", "none", "me", None),
    ("POST /tokens", "none", "tokens", {"name": "walk"}),
    ("GET /tokens", "none", "tokens", None),
    ("DELETE /tokens/{name}", "none", "tokens/walk", None),
    *((f"GET /{path}", "viewer", path, None) for path in (
        "events contracts relations labels monitors connection-kinds connections channels audit"
        " status metrics").split()),
    ("GET /events/{event}", "viewer", "events/1", None),
    ("GET /events/{event_id}/attempts", "viewer", "events/2/attempts", None),
    ("GET /events/{event_id}/files", "viewer", "events/3/files", None),
    ("GET /events/{event_id}/reviews", "viewer", "events/4/reviews", None),
    ("POST /events/{event}/options", "viewer", "events/1/options", None),
    ("GET /contracts/{contract}", "viewer", "contracts/orders", None),
    *((f"GET /contracts/{{contract}}/{part}", "viewer", f"contracts/orders/{part}", None)
      for part in ("versions", "repair", "export", "uses")),
    ("GET /contracts/{contract}/versions/{version}", "viewer", "contracts/orders/versions/1", None),
    ("GET /impact", "viewer", "impact?relation=public.orders", None),
    ("POST /contracts/{contract}/check", "viewer", "contracts/orders/check", None),
    ("POST /contracts/{contract}/files", "viewer", "contracts/feed/files", b'{"id":1,"name":"a"}'),
    ("POST /shapes", "viewer", "shapes?source=a.csv", b"a,b\n1,2\n"),
    ("POST /comparisons", "viewer", "comparisons", {"source": SHAPE, "target": SHAPE}),
    ("POST /events/{event}/resolve", "editor", "events/1/resolve", {"update_contract": True}),
    ("POST /events/{event}/approve", "editor", "events/2/approve", None),
    ("POST /events/{event}/ignore", "editor", "events/3/ignore", None),
    ("POST /events/{event}/reopen", "admin", "events/3/reopen", None),
    ("POST /events/{event}/reject", "admin", "events/3/reject", None),
    ("POST /reviews", "editor", "reviews", {"events": [4], "action": "ignore"}),
    ("POST /contracts", "editor", "contracts", {"name": "new", "shapes": [SHAPE]}),
    ("PUT /contracts/{name}", "editor", "contracts/new", {"shape": {"columns": [{"name": "a"}]}}),
    ("POST /contracts/{contract}/revert", "editor", "contracts/new/revert", {"version": 1}),
    ("PATCH /contracts/{contract}", "editor", "contracts/new", {"tags": ["a"]}),
    ("PATCH /contracts/{contract}/columns/{path}", "editor", "contracts/new/columns/id",
     {"settings": {"severity": "breaking"}}),
    ("PUT /contracts/{contract}/columns/{path}/deprecation", "editor",
     "contracts/orders/columns/customer/deprecation", {"until": "2100-01-01"}),
    ("DELETE /contracts/{contract}", "admin", "contracts/new", None),
    ("POST /captures", "editor", "captures", {"relation": "public.refunds"}),
    ("POST /imports", "editor", "imports",
     {"document": "version: 2\nmodels:\n- name: m\n  columns:\n  - name: id\n"}),
    ("POST /monitors", "editor", "monitors", {"contract": "feed", "name": "m"}),
    *((f"POST /monitors/{{name}}/{verb}", "editor", f"monitors/m/{verb}", None)
      for verb in ("rotate", "pause", "resume")),
    ("DELETE /monitors/{name}", "admin", "monitors/m", None),
    ("POST /connections", "editor", "connections",
     {"name": "c", "kind": "ftp", "contract": "feed", **FTP}),
    ("PATCH /connections/{name}", "editor", "connections/c", {"file_pattern": "*.csv"}),
    ("GET /connections/{connection}/files", "viewer", "connections/c/files", None),
    ("GET /connections/{connection}/relations", "viewer", "connections/c/relations", None),
    ("POST /connections/{name}/test", "editor", "connections/c/test", None),
    ("POST /connections/{name}/poll", "editor", "connections/c/poll", None),
    ("DELETE /connections/{name}", "admin", "connections/c", None),
    ("POST /channels", "editor", "channels", {"name": "h", **SLACK}),
    ("PATCH /channels/{name}", "editor", "channels/h", {"min_severity": "major"}),
    ("POST /channels/{name}/test", "editor", "channels/h/test", None),
    ("DELETE /channels/{name}", "admin", "channels/h", None),
    ("GET /members", "admin", "members", None),
    ("PUT /members/{role}", "admin", "members/pg_checkpoint", {"level": "viewer"}),
    ("DELETE /members/{role}", "admin", "members/pg_checkpoint", None),
    ("GET /usage", "admin", "usage", None),
    ("PUT /quota", "admin", "quota", {"contracts": 100}),
    ("DELETE /login", "none", "login", None),
]
RANKS = {"none": 0, None: 0, "viewer": 1, "editor": 2, "admin": 3}


def test_the_walk_has_every_route(console):
    paths = console.stranger.ok("GET", "openapi.json")["paths"]
    routes = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert routes == {route for route, *_ in WALK} | {"POST /login"}


@pytest.mark.parametrize("role", LEVELS)
def test_every_route_by_every_level(console, role):
    client = console.log_in(role)
    for route, level, path, body in WALK:
        reply = client.send(route.split()[0], path, body)
        if RANKS[LEVELS[role]] < RANKS[level]:
            assert reply.refusal == (403, "forbidden"), route
        else:
            assert reply.status == (502 if path.endswith("/test") else 200), (route, reply.body)
    assert not client.is_known


def test_every_route_with_no_identity(console):
    before = stored(console.db)
    wrong = Client(console.port, Authorization="Bearer dg_0")
    for route, _, path, body in WALK:
        for client in (console.stranger, wrong):
            assert client.send(route.split()[0], path, body).refusal == (401, "unauthorized"), route
    assert console.stranger.fetch("GET", "/metrics")[0].status == 401
    assert console.stranger.send("POST", "shapes", b" " * 100_000).status == 401
    assert stored(console.db) == before
    assert console.server.request("GET", "/api/v1/openapi.json").status == 404


def test_every_route_by_an_admin_in_another_organisation(console):
    ada, olga = console.bearer("ada"), console.log_in("olga")
    views = ["events", "contracts", "contracts/orders", "monitors", "members", "usage"]
    before = [ada.ok("GET", view) for view in views]
    for route, _, path, body in WALK:
        reply = olga.send(route.split()[0], f"{path}{'&' if '?' in path else '?'}org=other", body)
        if reply.status == 200:
            assert not any(word in json.dumps(reply.body) for word in ("Acme", "may.json", "eddy"))
        if path.startswith(("events/", "contracts/orders", "contracts/feed")):
            assert reply.status == 404 or reply.body["items"] == [], route
    assert [ada.ok("GET", view) for view in views] == before


def test_binding_takes_what_it_takes_in_psql(console):
    eddy = console.bearer("eddy")
    listed = {r["relation"]: r["can_enforce"] for r in eddy.ok("GET", "relations")["items"]}
    assert listed == {"public.orders": True, "public.refunds": True, "public.ledger": False}
    for relation, mode, status in [
        ("payroll", "warn", 403), ("ledger", "enforce", 403), ("ledger", "warn", 200),
    ]:
        body = {"relation": f"public.{relation}", "mode": mode}
        assert eddy.send("POST", "captures", body).status == status
    assert eddy.send("PATCH", "contracts/ledger", {"mode": "enforce"}).status == 403
    assert eddy.send("POST", "reviews", {"events": [1], "action": "reject"}).status == 403
    assert eddy.ok("GET", "contracts/ledger/versions/1")["created_by"] == "eddy"


def test_the_service_role_acts_as_nobody_and_keeps_no_identity(console):
    token = console.bearer("ada").headers["Authorization"].split()[1]
    cursor = console.db.connect(ROLE).cursor()

    def ask(secret, *path):
        cursor.execute(
            "SELECT driftguard.service_request(%s, 'default', 'GET', %s, '{}', '')",
            [secret, json.dumps(path)],
        )
        return cursor.fetchone()[0]

    cursor.execute("BEGIN")
    assert ask(token, "contracts").startswith("200")
    assert ask(token, "events", "x").startswith("422")
    cursor.execute(
        "SELECT current_user, current_setting('transaction_read_only'),"
        " (SELECT count(*) FROM driftguard.contracts),"
        " left(driftguard.api_answer('GET', '[\"contracts\"]', '{}', '', true), 3)"
    )
    assert cursor.fetchall() == [(ROLE, "off", 0, "403")]
    cursor.execute("COMMIT")

    assert ask(console.db.value("SELECT secret_sha256::text FROM driftguard.token"), "me") is None
    cursor.execute("SELECT driftguard.api_log_in('1 hour')")
    assert ask(cursor.fetchone()[0], "contracts").startswith("403")
    assert token not in str(stored(console.db))


def test_access_ends_at_once(console):
    db = console.db
    create = f"CREATE ROLE {TEMPORARY} LOGIN PASSWORD %(p)s"
    for change, token_lasts in [
        (f"ALTER ROLE {TEMPORARY} NOLOGIN", False),
        (f"ALTER ROLE {TEMPORARY} VALID UNTIL 'yesterday'", False),
        (f"DROP ROLE {TEMPORARY}; {create}", False),
        (f"ALTER ROLE {TEMPORARY} RENAME TO former; {create}", False),
        (f"ALTER ROLE {TEMPORARY} PASSWORD 'new'", True),
        ("UPDATE driftguard.token SET expires_at = now()", False),
        (f"REVOKE CONNECT ON DATABASE {db.name} FROM PUBLIC;"
         f" GRANT CONNECT ON DATABASE {db.name} TO {ROLE}", False),
    ]:
        db.execute(f"{create}; SELECT drift_grant('{TEMPORARY}', 'viewer')", {"p": PASSWORD})
        login, token = console.log_in(TEMPORARY), console.bearer(TEMPORARY)
        assert login.ids("") and token.ids("")
        db.execute(change, {"p": PASSWORD})
        assert (login.is_known, token.is_known) == (False, token_lasts), change
        db.execute(f"DROP ROLE IF EXISTS {TEMPORARY}, former")


def test_revoking(console):
    vera = console.bearer("vera")
    console.db.execute("SELECT drift_revoke('vera')")
    assert vera.send("GET", "events").status == 403
    assert vera.send("POST", "tokens", {"name": "longer"}).status == 403
    assert console.db.execute("SET LOCAL ROLE eddy; TABLE driftguard.tokens") == []
    with fails("42501"):
        console.db.execute("SET LOCAL ROLE eddy; SELECT drift_token_revoke('test', 'vera')")
    with fails("42710"):
        console.bearer("vera")
    with fails("22023"):
        console.db.execute("SELECT drift_token_create('old', '-1 day')")
    console.db.execute("SELECT drift_token_revoke('test', 'vera')")
    assert not vera.is_known


def test_a_restored_database_takes_no_token(db, cluster):
    token = db.value("SELECT drift_token_create('kept')")
    ask = "SELECT driftguard.service_request(%s, 'default', 'GET', '[\"me\"]', '{}', '')"
    assert db.value(ask, [token]).startswith("200")
    db.run("psql", "--set=ON_ERROR_STOP=on", input=db.run("pg_dump", "--clean").stdout)
    assert db.value("SELECT count(*) FROM driftguard.token") == 1
    assert db.value(ask, [token]) is None and db.execute("TABLE driftguard.tokens") == []
    assert db.value(ask, [db.value("SELECT drift_token_create('kept')")]).startswith("200")


def test_a_login_takes_a_password_that_the_server_checked(service, people):
    service.env["PGPASSWORD"] = PASSWORD
    console = Console(service, "-d", f"dbname={service.db.name} user={ROLE} password=other")
    for role, password in [("ada", "wrong"), ("ada", ""), ("", "x"), ("ada user=eddy", PASSWORD)]:
        assert console.try_login(role, password).refusal == (401, "unauthorized")
    assert "without checking its password" in console.try_login("postgres").body["error"]
    assert service.db.execute("TABLE driftguard.token") == []

    service.db.execute(f"ALTER ROLE ada IN DATABASE {service.db.name} SET role = pg_monitor")
    assert console.log_in("ada").ok("GET", "me")["role"] == "ada"
    assert PASSWORD not in str(stored(service.db)) + console.server.log


def test_processes_share_logins_and_their_limit(console):
    second = Console(console.service)
    login = console.log_in("ada")
    there = Client(second.port, **login.headers)
    there.ok("DELETE", "login")
    assert not login.is_known

    statuses = [c.try_login("eddy", "wrong").status for c in [console, second] * 5]
    limited = console.try_login("eddy")
    assert (statuses, limited.refusal) == ([401] * 10, (429, "rate_limited"))
    assert 0 < int(limited.headers["Retry-After"]) <= 300
    assert console.log_in("vera").is_known
    console.db.execute("UPDATE driftguard.login_attempt SET attempted_at = 'yesterday'")
    assert console.log_in("eddy").is_known


def test_what_a_browser_is_told(console, certificate):
    cookie = console.try_login("ada").headers["Set-Cookie"]
    assert cookie.split("; ")[1:] == ["Path=/", "Max-Age=43200", "HttpOnly", "SameSite=Strict"]
    form = Client(console.port, Cookie=cookie.split(";")[0], Content_Type="text/plain")
    assert form.is_known
    assert form.send("POST", "events/1/ignore", {}).refusal == (403, "cross_site")
    login = {"role": "ada", "password": PASSWORD}
    assert console.stranger.send("POST", "login", login).refusal == (403, "cross_site")
    policy = console.stranger.fetch("GET", "/")[0].headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy

    secure = Console(console.service, "--tls-cert", certificate, "--tls-key", certificate)
    request = Request(f"{secure.url}/api/v1/login", json.dumps(login).encode(),
                      {"Content-Type": "application/json"})
    with urlopen(request, context=ssl.create_default_context(cafile=certificate)) as response:
        assert response.headers["Set-Cookie"].startswith("__Host-")
        assert response.headers["Set-Cookie"].endswith("; Secure")
