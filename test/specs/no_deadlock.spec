# Writing contracts adds no deadlock, and a commit waits only briefly for a contract.

setup
{
	CREATE TYPE mood AS ENUM ('sad');
	CREATE TABLE a (id integer, mood mood, note text);
	CREATE TABLE b (id integer, mood mood, note text);
	CREATE SCHEMA shop;
	CREATE TABLE shop.first (id integer);
	CREATE TABLE shop.second (id integer);
	SELECT drift_capture('a', mode => 'track'), drift_capture('b', mode => 'track');
}

teardown
{
	SELECT drift_drop(name) FROM driftguard.contracts;
	DROP SCHEMA shop CASCADE;
	DROP TYPE mood CASCADE;
	DROP TABLE a, b;
	TRUNCATE driftguard.event, driftguard.review, driftguard.sighting RESTART IDENTITY;
}

session one
setup				{ BEGIN; }
step o_accept_b		{ SELECT drift_accept('b'); }
step o_capture		{ SELECT drift_capture('a', 'copy', 'off'); }
step o_alter_a		{ ALTER TABLE a ADD COLUMN vat numeric; }
step o_alter_b		{ ALTER TABLE b ADD COLUMN vat numeric; }
step o_alter_second	{ ALTER TABLE shop.second ADD COLUMN vat numeric; }
step o_alter_first	{ ALTER TABLE shop.first ADD COLUMN vat numeric; }
step o_commit		{ COMMIT; }

session two
step t_add_label	{ ALTER TYPE mood ADD VALUE 'glad'; }
step t_accept_b		{ SELECT drift_accept('b'); }
step t_define_b		{ SELECT drift_define('b', drift_shape('b'), 'b'); }
step t_age_b		{ UPDATE driftguard.contract SET shape = shape - 'shape_version' WHERE name = 'b'; }
step t_refresh		{ SELECT * FROM drift_refresh('b'); }
step t_capture		{ SELECT drift_capture('a', 'copy', 'off'); }
step t_capture_shop	{ SELECT drift_capture_schema('shop'); }
teardown
{
	SELECT name, version, (SELECT string_agg(summary, '; ') FROM driftguard.inbox WHERE contract = name) AS pending
	FROM driftguard.contracts ORDER BY name;
}

# The contract that is held is left behind, with an event. The other takes the label.
permutation o_accept_b t_add_label o_alter_a o_commit

# Who waits for a contract or a name holds no lock on the table meanwhile.
permutation o_accept_b t_accept_b o_alter_b o_commit
permutation o_accept_b t_define_b o_alter_b o_commit
permutation t_age_b o_accept_b t_refresh o_alter_b o_commit
permutation o_capture t_capture o_alter_a o_commit

# Nor does the capture of a schema hold one table while it waits for another.
permutation o_alter_second t_capture_shop o_alter_first o_commit
