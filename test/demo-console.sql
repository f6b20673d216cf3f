-- A month in the life of a shop, for "make demo-console" and the manual's screenshot.
-- Some statements fail on purpose: the guard refuses them.
\set ON_ERROR_STOP on
SET client_min_messages = error;
CREATE EXTENSION driftguard;

CREATE ROLE driftguard_service LOGIN;
CREATE ROLE backend;
CREATE ROLE deploy LOGIN IN ROLE backend;
CREATE ROLE reporting LOGIN;
CREATE ROLE demo LOGIN IN ROLE backend PASSWORD :'password';
CREATE ROLE data_team LOGIN;
GRANT CREATE ON SCHEMA public TO backend;
SELECT drift_set_service_role('driftguard_service'), drift_org_create('finance');
SELECT drift_grant('demo', 'admin'), drift_grant('demo', 'viewer', 'finance'),
       drift_grant('deploy', 'editor'), drift_grant('data_team', 'editor'),
       drift_grant('reporting', 'viewer'), drift_set_quota(50, 10000);

SET ROLE backend;
CREATE TABLE customers (id bigint PRIMARY KEY, email text NOT NULL UNIQUE, name text, fax text,
                        created_at timestamptz NOT NULL DEFAULT now());
CREATE TABLE orders (id bigint PRIMARY KEY, customer_id bigint NOT NULL REFERENCES customers,
                     status text NOT NULL DEFAULT 'new', amount numeric(12, 2) NOT NULL,
                     coupon text, placed_at timestamptz NOT NULL DEFAULT now());
CREATE TABLE products (sku text PRIMARY KEY, title text NOT NULL, price numeric(10, 2), weight real);
CREATE TABLE shipments (id bigint PRIMARY KEY, order_id bigint NOT NULL, carrier text NOT NULL);
CREATE TABLE refunds (id bigint PRIMARY KEY, order_id bigint NOT NULL, amount numeric(12, 2));
GRANT SELECT ON ALL TABLES IN SCHEMA public TO reporting;

SET SESSION AUTHORIZATION deploy;
SELECT drift_capture('customers'), drift_capture('orders'),
       drift_capture('products', mode => 'track'), drift_capture('shipments', mode => 'warn');
SELECT drift_alter('orders', tags => '{core, revenue}', description => 'One row for each checkout.'),
       drift_alter('customers', tags => '{core}'), drift_alter('products', tags => '{catalogue}'),
       drift_alter_column('orders', 'status', '{"severity": "breaking"}'),
       drift_deprecate('customers', 'fax', current_date + 60, 'email');

SET SESSION AUTHORIZATION data_team;
SELECT drift_define('supplier_prices', drift_infer(E'sku,price,currency,valid_from\nA1,9.5,EUR,2026-01-01\n', 'csv')),
       drift_define('carrier_tracking', drift_infer('{"parcel": "P1", "status": "sent", "eta": "2026-01-02"}'));
SELECT drift_alter('supplier_prices', vendor => 'Example Supply', tags => '{catalogue}', expect_every => '7 days'),
       drift_alter('carrier_tracking', vendor => 'Example Freight');
SELECT drift_monitor_create('carrier_tracking') AS token \gset

SET SESSION AUTHORIZATION reporting;
SET application_name = metabase;
SELECT coupon, sum(amount) FROM orders WHERE placed_at > now() - interval '90 days' GROUP BY 1;
SELECT email, name FROM customers;

SET SESSION AUTHORIZATION deploy;
SET application_name = alembic;
ALTER TABLE products ADD barcode text;
ALTER TABLE products ALTER title TYPE varchar(200), DROP weight;
ALTER TABLE customers ADD locale text;
SELECT drift_resolve(max(id), true, 'Part of the German launch.') FROM driftguard.inbox;
ALTER TABLE shipments ALTER carrier DROP NOT NULL;
ALTER TABLE orders ADD gift_note text;
\set ON_ERROR_STOP off
\set refused 'ALTER TABLE orders DROP coupon, ALTER amount TYPE integer, ADD promotion_id bigint;'
ALTER TABLE customers RENAME email TO email_address;
:refused
SET SESSION AUTHORIZATION demo;
SET application_name = psql;
:refused
\set ON_ERROR_STOP on

RESET SESSION AUTHORIZATION;
SELECT drift_ingest(sha256(:'token'), convert_to(body, 'UTF8'), name)
FROM (VALUES ('{"parcel": "P2", "status": "sent", "eta": "2026-01-03"}', 'tracking-0412.json'),
             ('{"parcel": "P3", "status": "sent", "eta": "2026-01-03", "co2": 1.5}', 'tracking-0413.json'),
             ('{"parcel": "P4", "status": 3, "eta": "2026-01-04"}', 'tracking-0414.json'),
             ('{"parcel": "P5", "status": 4, "eta": "2026-01-05"}', 'tracking-0415.json')) f (body, name);

SET SESSION AUTHORIZATION data_team;
SELECT drift_ignore(id, 'We do not load it.') FROM driftguard.inbox WHERE summary LIKE '%co2%';
RESET SESSION AUTHORIZATION;

-- The server is made up, so the connection stays paused, and its files are handed in from here.
\! printf 'username=shop\npassword=example\n' | driftguard connection add -U data_team supplier-ftp ftp supplier_prices host=ftp.example.com 'file_pattern=*.csv'
SELECT drift_connection_alter('supplier-ftp', paused => true);
SELECT driftguard.service_take_file(n.id, f.name, length(body), now(), convert_to(body, 'UTF8'), NULL)
FROM driftguard.connection n,
     (VALUES (E'sku,price,currency,valid_from\nA1,9.5,EUR,2026-02-01\n', 'prices-week-14.csv'),
             (E'sku,unit_price,currency,valid_from\nA1,9.9,EUR,2026-03-01\n', 'prices-week-15.csv')) f (body, name);
UPDATE driftguard.connection SET last_polled_at = now() - interval '40 minutes';
\! echo https://hooks.example.com/demo | driftguard channel add -U data_team data-alerts slack --min-severity major

SET driftguard.org = finance;
SELECT drift_capture('orders', 'quarterly_revenue', 'warn', columns => '{id, amount, placed_at}');

-- Spread it all over the past days.
UPDATE driftguard.version SET created_at = created_at - interval '30 days';
UPDATE driftguard.contract SET created_at = created_at - interval '30 days';
UPDATE driftguard.event e SET created_at = created_at - age, last_seen_at = last_seen_at - age / 2
FROM (SELECT id, interval '1 hour' * (rank() OVER (ORDER BY id DESC)) ^ 2.4 FROM driftguard.event) a (id, age)
WHERE a.id = e.id;
UPDATE driftguard.sighting s SET seen_at = e.last_seen_at FROM driftguard.event e WHERE e.id = event_id;
