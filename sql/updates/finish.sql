-- What every update does last.

DROP PROCEDURE driftguard.add_arguments;

-- A fingerprint in an older format matches no relation, so checks would take the slow way.
UPDATE driftguard.contract SET shape = shape
WHERE fingerprint IS DISTINCT FROM driftguard.fingerprint(shape);

\ir ../privileges.sql
\ir ../replication_triggers.sql

-- A subscriber under 0.1.0 took its publisher's rows, and left its own sequences behind them.
CALL driftguard.advance_sequences(NULL);
