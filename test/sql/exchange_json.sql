-- Our own format, and who may import and export.
\pset format unaligned
\pset tuples_only on
CREATE TYPE berth_size AS ENUM ('short', 'long');
CREATE TABLE berths (id int PRIMARY KEY, size berth_size DEFAULT 'short');
SELECT drift_capture('berths', mode => 'warn');
SELECT drift_alter('berths', tags => '{port}', vendor => 'Harbour', description => 'Where "boats" lie');
SELECT drift_export() AS file \gset
\echo :file

-- It puts back whatever was changed, and needs neither the relation nor its types.
SELECT drift_alter('berths', mode => 'off', rules => '{"allow_widening": true}', tags => '{}', vendor => 'Other');
DROP TABLE berths;
DROP TYPE berth_size;
SELECT drift_import(U&'\FEFF' || :'file', 'unused');
SELECT drift_export() = :'file';
SELECT drift_drop('berths');

\set VERBOSITY terse
SELECT drift_import(replace(:'file', '"driftguard_export": 1', '"driftguard_export": 2'));
SELECT drift_import(replace(:'file', '"mode"', '"mood"'));
SELECT drift_import(replace(:'file', '"warn"', '"loud"'));
SELECT drift_import(replace(:'file', '"port"', '1'));
SELECT drift_import(replace(:'file', '"not_null"', '"nullable"'));
SELECT drift_import(left(:'file', 100));
SELECT drift_export();
SELECT drift_export(format => 'dbt');

-- A viewer exports. An editor imports, and enforces only on what is theirs.
CREATE ROLE regress_exchange;
CREATE TABLE theirs (a int);
GRANT SELECT ON theirs TO regress_exchange;
\set loose 'models: [{name: theirs, columns: [{name: a}]}]'
\set strict 'models: [{name: other, columns: [{name: a}]}, {name: theirs, contract: {enforced: true}, columns: [{name: a}]}]'
SET ROLE regress_exchange;
SELECT drift_export();
RESET ROLE;
SELECT drift_grant('regress_exchange', 'viewer');
SET ROLE regress_exchange;
SELECT drift_export() IS NOT NULL;
SELECT drift_import(:'loose');
SELECT drift_import_model('theirs', 'SELECT a');
RESET ROLE;
SELECT drift_grant('regress_exchange', 'editor');
SET ROLE regress_exchange;
SELECT drift_import(:'loose');
SELECT drift_import(:'strict');
RESET ROLE;
SELECT name, mode FROM driftguard.contracts;

SELECT drift_drop('theirs');
SELECT drift_revoke('regress_exchange');
DROP TABLE theirs;
DROP ROLE regress_exchange;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
