-- drift_impact and the rule allow_unused, on a server that does not observe uses.
SET client_min_messages = error;
CREATE SCHEMA impact;
SET search_path = impact, public;
CREATE TYPE place AS (city text);
CREATE TABLE orders (id int PRIMARY KEY, amount int CHECK (amount > 0), note text, address place,
                     doubled int GENERATED ALWAYS AS (2 * amount) STORED);
CREATE TABLE lines (order_id int REFERENCES orders);
CREATE VIEW totals AS SELECT sum(amount) FROM orders;
CREATE MATERIALIZED VIEW report AS TABLE totals;
CREATE VIEW cities AS SELECT (address).city FROM orders;
CREATE INDEX by_amount ON orders (amount);
CREATE POLICY large ON orders USING (amount > 10);
CREATE FUNCTION round_up() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN NEW.amount := NEW.amount + 1; RETURN NEW; END';
CREATE TRIGGER rounding BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION round_up();
CREATE PUBLICATION impact_feed FOR TABLE orders (id, amount);
SELECT drift_capture('orders', 'impact_all'), drift_capture('orders', 'impact_ids', 'warn', columns => '{id}');

SELECT kind, name, detail FROM drift_impact('orders', 'amount');
SELECT kind, name FROM drift_impact('orders', 'note');
SELECT kind, name FROM drift_impact('orders', 'address.city');
SELECT kind, name FROM drift_impact('orders');
SELECT * FROM drift_impact('orders', 'nothing');
SELECT * FROM drift_impact('by_amount');

SELECT count(*), drift_observed_since() FROM driftguard.uses;
SELECT drift_capture_uses(current_user::regrole);
SELECT drift_standby_forget('nobody');

-- The rule takes a period, and lets nothing through here.
SELECT drift_alter('impact_all', rules => '{"allow_unused": true}');
SELECT drift_alter('impact_all', rules => '{"allow_unused": "a while"}');
SELECT drift_alter('impact_all', rules => '{"allow_unused": "-1 day"}');
SELECT drift_alter('impact_all', rules => '{"allow_unused": "30 days"}');
SELECT drift_alter('impact_all', rules => '{"allow_widening": true}');
SELECT shape -> 'rules' FROM driftguard.contracts WHERE name = 'impact_all';
SELECT violates, message FROM drift_try('ALTER TABLE orders DROP note');
SELECT drift_alter('impact_all', rules => '{"allow_unused": false}');
SELECT violates, message FROM drift_try('ALTER TABLE orders DROP note');

SELECT drift_drop('orders');
DROP PUBLICATION impact_feed;
DROP SCHEMA impact CASCADE;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
