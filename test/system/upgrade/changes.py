"""How this version differs from 0.1.0 on purpose. Each feature and correction adds to these."""

# Statements that 0.1.0's declarations let through, but that need the new store. Each must raise
# 55000 before the update and succeed after it. They run in this order in the shop of old_store.py.
NEEDS_THE_UPDATE: list[str] = [
    "SELECT drift_connection_create('rds', 'postgres', NULL, '{}', 'gAAAAAa')",
    """SELECT drift_alter('orders', rules => '{"allow_unused": "30 days"}')""",
]

# Statements that call new functions or pass new arguments. Each must succeed after the update.
NEW_CALLS: list[str] = [
    "SELECT * FROM drift_impact('orders', 'amount'), driftguard.uses, driftguard.standbys",
    "SELECT drift_import('models: []', list_kept => true)",
    "SELECT drift_import_model('new_model', 'SELECT 1 AS a', list_kept => true)",
    "SELECT drift_approve(max(id)) FROM driftguard.inbox WHERE blocked",
    "SELECT drift_deprecate('orders', 'note', 'tomorrow')",
    "SELECT drift_watch('marts', include => '{grants}', exclude => '{*_bak}')",
    "SELECT drift_capture('orders', 'indexed', include => '{indexes}')",
    "CREATE FUNCTION one() RETURNS integer RETURN 1; SELECT drift_capture_function('one()')",
    "SELECT drift_refresh(), drift_repair('orders'), drift_shape('orders', '{triggers}')",
    "SELECT * FROM drift_status(), driftguard.attempts, driftguard.audit",
    "SELECT drift_purge('1 year', retired_contracts => true)",
    """SELECT drift_alter('feed', reading => '{"allow_empty": true}', expect_every => '1 ms')""",
    "SELECT drift_check_arrivals()",
    "SELECT remote_relation FROM driftguard.contracts, driftguard.remote_relations",
    "SELECT driftguard.service_request(drift_token_create('ci'), 'default', 'GET',"
    """ '["events"]', '{}', '')""",
    "SELECT drift_check_file('feed', '')",
    """SELECT drift_infer('a~b', reading => '{"delimiter": "~"}'), drift_infer_rows('{}')""",
]

# Rows of old_store.verdicts() that only one of the versions gives. The changelog lists each.
CORRECTED_VERDICTS: set[tuple[object, ...]] = set()

# Statements of 0.1.0's regression scripts that now fail or no longer do, as (script, last line of
# the statement). The changelog lists each.
CORRECTED_OUTCOMES: set[tuple[str, str]] = set()
