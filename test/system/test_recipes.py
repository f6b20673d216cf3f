"""The recipes of docs/migrations.md work as they are printed, with the tools that they are for.

Each tool gets a project with the recipe and a later migration, which drops the renamed column
and accepts nothing. The fixtures return the commands that run it forwards and take a step back.
"""

import json
import re
import shutil
import sys

import pytest

from cluster import PORT, TOP, run, tool_folder

pytestmark = pytest.mark.one_version

ORDERS = "CREATE TABLE orders (id bigint PRIMARY KEY, note text); SELECT drift_capture('orders')"
DROP = "ALTER TABLE orders DROP COLUMN remark"
SETUP = 'is not installed: run "scripts/setup migrations"'


def printed(heading):
    """The code blocks under a heading."""
    page = (TOP / "docs/migrations.md").read_text()
    section = page.split(f"\n### {heading}\n")[1].split("\n### ")[0]
    return re.findall(r"^```\w+\n(.*?)^```", section, re.M | re.S)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def node_program(name):
    program = tool_folder("migration-tools") / "node_modules/.bin" / name
    if not program.exists():
        pytest.skip(f"{name} {SETUP}")
    return program


def columns(db, table):
    return db.value(
        "SELECT array_agg(attname::text ORDER BY attnum) FROM pg_attribute"
        " WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped",
        [table],
    )


@pytest.fixture
def rails(tmp_path):
    if not shutil.which("ruby"):
        pytest.skip(f"Ruby {SETUP}")
    write(tmp_path, {
        "migrate/1_rename_note.rb": printed("Rails")[0],
        "migrate/2_later.rb": f"""
class Later < ActiveRecord::Migration[6.1]
  def up = execute("{DROP}")
end""",
        "run.rb": """
require "logger"
require "active_record"
ActiveRecord::Base.establish_connection(adapter: "postgresql", database: ENV["PGDATABASE"])
ActiveRecord::MigrationContext.new("migrate", ActiveRecord::SchemaMigration).send(ARGV[0])""",
    })
    return ["ruby", "run.rb", "migrate"], ["ruby", "run.rb", "rollback"]


@pytest.fixture
def django(db, tmp_path):
    pytest.importorskip("django", reason=f"Django {SETUP}")
    write(tmp_path, {
        "settings.py": f"""
SECRET_KEY = "test"
INSTALLED_APPS = ["shop", "django.contrib.contenttypes"]
DATABASES = {{"default": {{"ENGINE": "django.db.backends.postgresql", "NAME": "{db.name}"}}}}""",
        "shop/__init__.py": "",
        "shop/migrations/__init__.py": "",
        "shop/migrations/0001_initial.py": """
from django.db import migrations, models
class Migration(migrations.Migration):
    fields = [("id", models.BigIntegerField(primary_key=True)), ("note", models.TextField())]
    existing = migrations.CreateModel("Order", fields, {"db_table": "orders"})
    operations = [migrations.SeparateDatabaseAndState(state_operations=[existing])]""",
        "shop/migrations/0002_recipe.py": printed("Django")[0],
        "shop/migrations/0003_later.py": """
from django.db import migrations
class Migration(migrations.Migration):
    dependencies = [("shop", "0002_recipe")]
    operations = [migrations.RemoveField("order", "remark")]""",
    })
    migrate = [sys.executable, "-m", "django", "migrate", "--settings=settings", "shop"]
    return migrate, [*migrate, "0001"]


@pytest.fixture
def alembic(tmp_path):
    pytest.importorskip("alembic", reason=f"Alembic {SETUP}")
    configure, revision = printed("Alembic")
    write(tmp_path, {
        "alembic.ini": "[alembic]\nscript_location = .",
        "env.py": f"""
import sqlalchemy
from alembic import context
with sqlalchemy.create_engine("postgresql+psycopg2://").connect() as connection:
    {configure}
    with context.begin_transaction():
        context.run_migrations()""",
        "versions/recipe.py": f"revision, down_revision = 'recipe', None\n{revision}",
        "versions/later.py": f"""
from alembic import op
revision, down_revision = "later", "recipe"
def upgrade():
    op.execute("{DROP}")""",
    })
    program = [sys.executable, "-m", "alembic"]
    return [*program, "upgrade", "head"], [*program, "downgrade", "-1"]


@pytest.fixture
def knex(db, tmp_path):
    program = node_program("knex")
    connection = {"host": str(db.cluster.home), "port": PORT, "database": db.name}
    (tmp_path / "node_modules").symlink_to(program.parents[1])
    write(tmp_path, {
        "knexfile.js": "module.exports = " + json.dumps({"client": "pg", "connection": connection}),
        "migrations/1_recipe.js": printed("knex")[0],
        "migrations/2_later.js": f"exports.up = exports.down = (knex) => knex.raw('{DROP}');",
    })
    return [program, "migrate:latest"], [program, "migrate:down"]


@pytest.fixture
def sequelize(db, tmp_path):
    program = node_program("sequelize")
    config = {"dialect": "postgres", "host": str(db.cluster.home), "port": PORT,
              "database": db.name, "username": "postgres"}
    write(tmp_path, {
        "config/config.json": json.dumps(config),
        "migrations/1-recipe.js": printed("Sequelize")[0],
        "migrations/2-later.js": f"exports.up = (schema) => schema.sequelize.query('{DROP}');",
    })
    return [program, "db:migrate"], [program, "db:migrate:undo"]


@pytest.mark.parametrize("tool", ["rails", "django", "alembic", "knex", "sequelize"])
def test_a_recipe_works_both_ways_and_covers_no_later_migration(db, tmp_path, request, tool):
    forwards, backwards = request.getfixturevalue(tool)
    check = "SELECT version, severity::text FROM drift_check('orders')"
    db.execute(ORDERS)

    result = run(*forwards, cwd=tmp_path, env=db.env, check=False)
    assert "[orders] column 'remark' is missing" in result.stdout + result.stderr, result
    assert result.returncode != 0
    assert columns(db, "orders") == ["id", "remark"]
    assert db.execute(check) == [(2, "none")]

    run(*backwards, cwd=tmp_path, env=db.env)
    assert columns(db, "orders") == ["id", "note"]
    assert db.execute(check) == [(3, "none")]


@pytest.mark.usefixtures("django")
def test_a_third_party_migration_of_django(db, tmp_path):
    command = printed("Django")[1].strip()
    plain = command[command.index("django-admin"):]
    env = {**db.env, "DJANGO_SETTINGS_MODULE": "settings", "PYTHONPATH": str(tmp_path)}
    db.execute("SELECT drift_watch('public', 'enforce')")

    assert "Contract violation" in run("sh", "-c", plain, env=env, check=False).stderr
    run("sh", "-c", command, env=env)
    assert "name" not in columns(db, "django_content_type")
    run("sh", "-c", f"{command} 0001", env=env)
    assert "name" in columns(db, "django_content_type")
