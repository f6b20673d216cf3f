# Two writers of one contract take turns, and the second builds on the first's version.

setup
{
	CREATE TABLE orders (id integer, amount numeric, note text);
	SELECT drift_capture('orders', mode => 'track');
}

teardown
{
	SELECT drift_drop(name) FROM driftguard.contracts;
	DROP TABLE orders;
	TRUNCATE driftguard.event, driftguard.review RESTART IDENTITY;
}

session a
setup					{ BEGIN; }
step a_relax_amount		{ SELECT drift_alter_column('orders', 'amount', jsonb_build_object('required', false)); }
step a_capture			{ SELECT drift_capture('orders', 'copy'); }
step a_define			{ SELECT drift_define('feed', drift_infer('id=1', 'kv')); }
step a_drop				{ SELECT drift_drop('orders'); }
step a_commit			{ COMMIT; }
step a_rollback			{ ROLLBACK; }

session b
step b_read_committed	{ BEGIN ISOLATION LEVEL READ COMMITTED; }
step b_repeatable_read	{ BEGIN ISOLATION LEVEL REPEATABLE READ; DO 'BEGIN PERFORM 1; END'; }
step b_relax_note		{ SELECT drift_alter_column('orders', 'note', jsonb_build_object('required', false)); }
step b_capture			{ SELECT drift_capture('orders', 'copy'); }
step b_define			{ SELECT drift_define('feed', drift_infer('id=1', 'kv')); }
step b_commit			{ COMMIT; }
teardown
{
	SELECT contract, version, reason,
		   jsonb_path_query_array(shape, '$.columns[*] ? (@.required == false).name') AS optional
	FROM driftguard.versions ORDER BY contract, version;
}

permutation b_read_committed a_relax_amount b_relax_note a_commit b_commit
permutation b_repeatable_read a_relax_amount b_relax_note a_commit b_commit
permutation b_repeatable_read a_relax_amount b_relax_note a_rollback b_commit
permutation b_repeatable_read a_drop b_relax_note a_commit b_commit

# Of two new contracts with one name, the second is told that it is taken.
permutation b_read_committed a_capture b_capture a_commit b_commit
permutation b_repeatable_read a_define b_define a_commit b_commit
