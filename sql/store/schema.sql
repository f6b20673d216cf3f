-- The stored things. Only the extension's C code and the views read these tables.
--
-- Everything is stored by name, since OIDs change on restore. There are no foreign keys: a refusal
-- is recorded from outside its transaction, and a parallel restore loads tables in any order.

CREATE SCHEMA driftguard;
COMMENT ON SCHEMA driftguard IS 'Schema contracts and their drift';

-- Called once the store is in use, and left out of dumps: until then a restore may be under way.
CREATE SEQUENCE driftguard.first_use;
