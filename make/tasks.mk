# Tasks for trying and developing driftguard. None installs it into the system or touches an
# existing cluster. A new task joins TASKS, so that it runs without PGXS.

TASKS = setup demo demo-serve demo-console psql test bench sanitize lint format dist deb
DIST_DIR ?= build/dist
export PG_CONFIG

setup:
	@scripts/setup build

demo: setup
	@echo "Building driftguard and starting a throw-away server..."
	@test/with-server psql --no-psqlrc --quiet --pset pager=off --file test/demo.sql

demo-serve: setup
	@echo "Building driftguard and starting a throw-away server..."
	@test/with-server test/demo-serve

demo-console: setup
	@echo "Building driftguard and starting a throw-away server..."
	@test/with-server -c shared_preload_libraries=driftguard test/demo-console

psql: setup
	@test/with-server sh -c "psql --no-psqlrc -qc 'CREATE EXTENSION driftguard' && exec psql"

test:
	@scripts/setup build test service migrations
	@test/run

# The lock table grows with max_connections, and one migration locks 10,000 tables.
bench:
	@scripts/setup build bench
	@test/with-server -c shared_buffers=512MB -c max_wal_size=4GB -c autovacuum=off \
		-c max_connections=500 test/bench/run.py $(ONLY)

sanitize: setup
	@DG_BUILD=sanitize test/run regress

lint:
	@scripts/setup build lint
	@scripts/lint

format:
	@scripts/lint --format

dist:
	@packaging/build-archive $(EXTVERSION) '$(DIST_DIR)'

deb:
	@scripts/setup build deb
	@packaging/build-deb $(EXTVERSION) '$(DIST_DIR)'

include $(TOP)/make/unit.mk
include $(TOP)/make/fuzz.mk

.PHONY: $(TASKS)
