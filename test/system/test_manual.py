"""The manual's examples work, its links lead somewhere, and its reference is complete.

A page's sql blocks run in order in a fresh database. In them, a comment that starts with "ERROR:"
gives an error that must be raised, and one that is indented by two spaces a line of the output.
"""

import re

import pytest

from cluster import TOP

DOCS = sorted((TOP / "docs").glob("*.md"))
PAGES = [TOP / "README.md", TOP / "CHANGELOG.md", *DOCS]


def examples(page):
    return "".join(re.findall(r"^```sql\n(.*?)^```", page.read_text(), re.M | re.S))


def words(line):
    return " ".join(line.split())


@pytest.fixture
def empty_database(cluster):
    roles = "SELECT quote_ident(rolname) FROM pg_roles"
    older_roles = cluster.database().execute(roles)
    yield cluster.create_database("manual", extension=False)
    cluster.drop_database("manual")
    for (role,) in set(cluster.database().execute(roles)) - set(older_roles):
        cluster.database().execute(f"DROP OWNED BY {role}; DROP ROLE {role}")


@pytest.mark.parametrize("page", filter(examples, PAGES), ids=lambda page: page.name)
def test_examples(empty_database, page):
    sql = examples(page)
    if not re.search("^CREATE EXTENSION driftguard", sql, re.M):
        empty_database.execute("CREATE EXTENSION driftguard")
    result = empty_database.run("psql", "--no-psqlrc", "--quiet", input=sql)

    raised = re.findall(r"ERROR:  (.*)", result.stderr)
    announced = re.findall(r"^-- ERROR:  (.*)", sql, re.M)
    assert len(raised) == len(announced), result.stderr
    for message, start in zip(raised, announced):
        assert message.startswith(start)

    printed = {words(line) for line in result.stdout.splitlines()}
    for line in re.findall(r"^--  (.*)", sql, re.M):
        assert words(line) in printed, result.stdout


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.one_version
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.one_version
def test_the_readme_lists_every_page():
    table = (TOP / "README.md").read_text().split("\n## Manual\n")[1]
    assert [page.name for page in DOCS if f"(docs/{page.name})" not in table] == []


@pytest.mark.one_version
def test_the_reference_has_every_argument_and_view_column(db):
    reference = (TOP / "docs/reference.md").read_text()
    documented = {
        (function, argument)
        for function, arguments in re.findall(r"`(drift_\w+)\((.*?)\)`", reference)
        for argument in re.findall(r"\w+", re.sub(r" = [^,]*", "", arguments))
    }
    declared = db.execute(
        r"""
        SELECT proname::text, unnest(proargnames[:pronargs]) FROM pg_proc
        WHERE proname LIKE 'drift\_%'
        """
    )
    assert documented == set(declared)

    views = db.execute(
        r"""
        SELECT relname::text, string_agg(attname, ', ' ORDER BY attnum)
        FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
        WHERE relnamespace = 'driftguard'::regnamespace AND relkind = 'v'
          AND relname NOT LIKE 'api\_%'
        GROUP BY relname
        """
    )
    rows = reference.split("\n## Views\n")[1].split("\n## ")[0]
    assert dict(re.findall(r"^\| `(\w+)` \|.*\| `(.*)` \|$", rows, re.M)) == dict(views)


def test_every_public_name_is_in_the_manual_and_has_a_comment(db):
    manual = "".join(page.read_text() for page in PAGES)
    public = db.execute(
        r"""
        SELECT proname, obj_description(oid, 'pg_proc') FROM pg_proc WHERE proname LIKE 'drift\_%'
        UNION ALL
        SELECT relname, obj_description(oid, 'pg_class') FROM pg_class
        WHERE relnamespace = 'driftguard'::regnamespace AND relkind = 'v'
        UNION ALL
        SELECT name, short_desc FROM pg_settings WHERE name LIKE 'driftguard.%'
        """
    )
    assert len(public) > 40
    assert [name for name, comment in public if not comment] == []
    assert [name for name, _ in public if name not in manual and not name.startswith("api_")] == []
