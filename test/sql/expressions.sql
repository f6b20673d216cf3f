-- Whether two expressions mean the same. Each query lists the wrong answers, and counts all.
SET client_min_messages = warning;
CREATE SCHEMA expressions;
SET search_path = expressions, public;
CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');
CREATE DOMAIN code AS varchar(5) CHECK (VALUE <> '');
CREATE TYPE address AS (city text, zip integer);
CREATE SEQUENCE ids;
CREATE FUNCTION positive(integer) RETURNS boolean IMMUTABLE RETURN $1 > 0;
CREATE FUNCTION known(code) RETURNS boolean IMMUTABLE RETURN true;
CREATE FUNCTION length(text) RETURNS integer IMMUTABLE RETURN 1;
CREATE TABLE model (
    a integer, b integer, c integer, "A" integer, small smallint, big bigint, n numeric,
    price numeric(10, 2), r real, f double precision, cash money, ok boolean, v varchar(20),
    w varchar(20), s text, ch char(3), "null" text, "user" text, d date, t timestamp,
    at timestamptz, starts time, wait interval, during tstzrange, doc jsonb, id uuid, ip inet,
    bytes bytea, bits bit(4), tags text[], sizes integer[], days boolean[], m mood, moods mood[],
    k code, home address);

CREATE FUNCTION with_check(expression text) RETURNS jsonb
RETURN drift_shape('model') || jsonb_build_object(
    'constraints', jsonb_build_array(jsonb_build_object('kind', 'check', 'expression', expression)));

CREATE FUNCTION differ(source jsonb, target jsonb) RETURNS boolean
RETURN drift_compare(source, target) @? '$.*[*].code';

-- The check or default of the table that some DDL makes, as the server prints it.
CREATE FUNCTION shape_after(VARIADIC alterations text[]) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    alteration text;
    shape jsonb;
BEGIN
    FOREACH alteration IN ARRAY alterations LOOP
        EXECUTE 'ALTER TABLE model ' || alteration;
    END LOOP;
    shape := drift_shape('model');
    RAISE SQLSTATE 'U0000';
EXCEPTION WHEN SQLSTATE 'U0000' THEN
    RETURN shape;
END $$;

CREATE FUNCTION printed(expression text) RETURNS text
RETURN shape_after(format(E'ADD CHECK (%s\n)', expression))#>>'{constraints,0,expression}';

-- A declared check is met by its own DDL, and by what a restore and a second restore make of that.
CREATE TABLE checks AS SELECT string_to_table($list$A>0 -- positive
a>-1
a != 1e3
n < .50
n / a < 500
a / b < 500
a / 2.5 > 1
sqrt(a) > 1
round(price, 1) = price
abs(small) < 100 and small % 2 = 0
big in (1, 2, 3000000000)
r between 0 and 1.5
f >= 0 and f <> 'NaN'
cash >= '0'
cash >= 0::money
2 ^ a < 1000
a & 4 = 0 or a << 2 > 8
-a < +b
a > 0 and (b > 0 and c > 0)
a in (1)
a in (b, 1, 2)
a not in (1, 2)
a between 1 and 5 and ok
ok and a between 1 and 5
a not between 1 and 5
a between symmetric b and 5
(a, b) < (1, 2)
(a, b) in ((1, 2), (3, 4))
(a is null) = (b is null)
a is not distinct from b
a is distinct from null
ok is not false
ok = 'yes'
not ok
true
num_nonnulls(a, v, d) = 1
coalesce(n, a, 0) >= 0
nullif(v, '') is not null
greatest(a, big, 1) < 10
case when ok then 'x' end = s
case v when 'a' then 1 when 'b' then 2.5 else null end > 0
cast(v as int) > 0
v::varchar(2) = 'ab'
v in ('a', 'b')
v not in ('a', 'b') or v is null
lower(v) in ('a', 'b')
v = any (array['a', 'b'])
v = any ('{a, b}')
ch in ('a', 'b')
ch = upper(ch)
v <> E'it\'s' and s <> $q$it's$q$ and s <> U&'\0041'
v not ilike 'x%'
v like 'x!%' escape '!'
v similar to 'x+'
s ~* '^[a-z]+\d$'
s collate "C" < 'z'
trim(v) <> ''
trim(leading '0' from s) = s
position('@' in v) > 1
substring(v from 1 for 2) = 'ab'
overlay(s placing 'x' from 1) = s
char_length(v) between 1 and 10
length(s) <= 3
expressions.length(s) <= 3
v || '-' || a <> s
concat(v, '-', null, a) <> ''
s is nfc normalized
to_tsvector('english', s) @@ 'cat'
d > '2020-1-1'
d > date('2020-01-01')
d <= current_date + 7
d < 'infinity'
extract(year from d) >= 2000
date_trunc('month', t) = t
t > '2020-01-01'
t + interval '90 Minutes' < at
t + interval '18 months' > d
t + interval '1' day > d
at > '2020-01-01'
at between '2020-01-01' and '2020-07-01 12:00'
at > '2020-01-01T00:00:00+05:30'
at at time zone 'utc' > t
at <= pg_catalog.now() + '1 day'
at <= current_timestamp(0)
(t, wait) overlaps (t, t)
starts >= '07:30'
wait between '1 min' and 'P1D'
not isempty(during) and during <@ '[2020-01-01 00:00Z,)'
doc @> '{"b":1,"a":[1,2]}'
doc ? 'a' and doc->>'a' <> '' and doc#>'{a, b}' is null
doc @? '$.a ? (@>1)'
jsonb_typeof(doc['a']) = 'array'
id <> '00000000000000000000000000000000'
ip << '10/8'::cidr
bytes <> 'abc'
bits <> b'0000' and bits <> x'f'
cardinality(days::boolean[]) = 7
tags <> '{}' and tags <@ array['a', 'b']
tags <> array[]::text[]
sizes[1] > 0 and sizes[1:2] <> '{1, 2}'
0 < all (sizes)
array_position(array['a', 'b']::varchar[], v) > 0
m <> 'sad'
m in ('fine', 'glad')
moods <@ '{fine, glad}'
case when ok then m end > 'sad'
k in ('a', 'b')
k like 'a%'
known('abc')
positive(a)
(home).zip > 0 and (home).city <> ''
home <> row('a', 1)::address
model.a > 0
tableoid <> 0
"A" > a and "null" <> "user"$list$, E'\n') AS typed;
CREATE TABLE printed_checks AS
SELECT typed, once, printed(once) AS twice FROM (SELECT typed, printed(typed) AS once FROM checks) c;

SELECT count(*) AS checks, string_agg(typed, E'\n') FILTER (
    WHERE differ(with_check(typed), with_check(once)) OR differ(with_check(typed), with_check(twice))
        OR differ(with_check(once), with_check(twice)) OR differ(with_check(twice), with_check(once))
    ) AS wrong
FROM printed_checks;

-- The answers are the same under other settings, for a role that cannot use the schema, in a
-- read-only transaction and in a parallel query.
CREATE TABLE public.expression_pairs AS
SELECT typed, with_check(typed) AS source, with_check(once) AS target FROM printed_checks;
INSERT INTO expression_pairs
VALUES ('does not resolve', with_check('F(a)>0'), with_check('(f(a) > 0)')),
    ('bad literal', with_check('a>''x'''), with_check('(a > ''x'')')),
    ('differs, and is not SQL', with_check('a >'), with_check('a <'));
CREATE ROLE regress_expressions;
GRANT SELECT ON expression_pairs TO regress_expressions;
BEGIN READ ONLY;
SET LOCAL ROLE regress_expressions;
SET LOCAL search_path = '';
SET LOCAL TimeZone = 'Asia/Kathmandu';
SET LOCAL DateStyle = 'SQL, DMY';
SET LOCAL IntervalStyle = sql_standard;
SET LOCAL standard_conforming_strings = off;
SET LOCAL transform_null_equals = on;
SET LOCAL quote_all_identifiers = on;
SELECT typed FROM public.expression_pairs WHERE public.drift_compare(source, target) @? '$.*[*].code';
SELECT count(set_config(name, 'on', true)) FROM pg_settings
WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
SELECT typed FROM public.expression_pairs WHERE public.drift_compare(source, target) @? '$.*[*].code';
SELECT current_user, current_setting('TimeZone') AS zone, current_setting('lock_timeout') AS timeout;
COMMIT;
DROP TABLE expression_pairs;
DROP ROLE regress_expressions;

-- A declared default is met by its own DDL, and after a restore.
CREATE FUNCTION with_default(name text, expression text) RETURNS jsonb
RETURN jsonb_build_object(
    'columns', jsonb_build_array(jsonb_build_object('name', name, 'default', expression)));

CREATE FUNCTION meets_default(name text, declared text, written text) RETURNS boolean
RETURN NOT jsonb_path_exists(
    drift_compare(with_default(name, declared),
        shape_after(format('ALTER %I SET DEFAULT %s', name, written))),
    '$.changed[*] ? (@.code == "default_changed")');

CREATE TABLE defaults AS
SELECT split_part(line, ' ', 1) AS name, substr(line, strpos(line, ' ') + 1) AS typed
FROM string_to_table($list$a 0
a '0'
a -1
a 1.5
a 60 * 60
a null
a nextval('ids')
big nextval('expressions.ids'::regclass)
big 1e3
small +1
n 0
n '1.50'
price 0.0
r 0.5
f '1e-3'
f random()
cash 0
cash '1.5'
ok TRUE
ok 'f'
v 'a'
v ''
v NULL
v 0
v E'it\'s'
v current_user
v md5(random()::text)
v 'a'::varchar(5)
s 'a' || 1
s gen_random_uuid()
ch 'a'
d '2020-1-1'
d now()
d current_date + 1
t now() at time zone 'utc'
t 'epoch'
t localtimestamp
at '2020-01-01'
at CURRENT_TIMESTAMP
at now() + '45 minutes'
at '-infinity'
starts '7:30'
wait '90 min'
wait interval '1' year
during 'empty'
doc '{"b":1,"a":2}'
doc jsonb_build_object('a', 1)
id 'A0EEBC999C0B4EF8BB6D6BB9BD380A11'
ip '127.0.0.1/32'
bytes 'abc'
bits '0101'
tags '{a, "b"}'
tags array[]::text[]
tags array['a']::varchar[]
sizes array[[1, 2], [3, 4]]
m 'fine'
moods '{fine, glad}'
k 'abc'
home row('a', 1)
home '(a,1)'$list$, E'\n') AS line;

SELECT count(*) AS defaults, string_agg(name || ' ' || typed, E'\n') FILTER (
    WHERE NOT meets_default(name, typed, typed)
        OR NOT meets_default(name, typed, coalesce(once, 'NULL'))) AS wrong
FROM defaults, LATERAL (
    SELECT jsonb_path_query_first(shape_after(format('ALTER %I SET DEFAULT %s', name, typed)),
        '$.columns[*] ? (@.name == $name).default', jsonb_build_object('name', name))#>>'{}') p (once);

SELECT count(*) AS pairs, string_agg(declared, E'\n') FILTER (
    WHERE meets_default(name, declared, written) <> same) AS wrong
FROM (VALUES
    ('a', '''0''', '0', true),
    ('ok', '''true''', 'true', true),
    ('s', '0', '''0''', true),
    ('s', '''a''::varchar', '''a''', true),
    ('s', 'user', 'current_role', true),
    ('at', 'now()', 'current_timestamp', true),
    ('at', 'transaction_timestamp()', 'now()', true),
    ('a', '0', '1', false),
    ('a', '0', 'null', false),
    ('a', 'null', '0', false),
    ('n', '1::numeric / 2', '1 / 2', false),
    ('s', '''01''', '1', false),
    ('s', '''null''', 'null', false),
    ('s', 'current_user', 'session_user', false),
    ('at', 'now()', 'clock_timestamp()', false),
    ('at', 'current_timestamp(0)', 'current_timestamp', false),
    ('t', '(''now''::text)::date', '(''now''::text)::timestamp', false),
    ('wait', '''24 hours''', '''1 day''', false),
    ('m', '''sad''', '''glad''', false)) pair (name, declared, written, same);

-- Checks that are written differently and mean the same.
SELECT count(*) AS pairs, string_agg(one, E'\n') FILTER (
    WHERE differ(with_check(one), with_check(other))) AS wrong
FROM (VALUES
    ('a in (1, 2)', 'a in (2, 1, 2)'),
    ('a in (1, 2)', 'a = 2 or a = 1'),
    ('a not in (1, 2)', 'a <> 1 and a <> 2'),
    ('m in (''sad'', ''glad'')', 'm in (''glad'', ''sad'')'),
    ('a > 0 and b > 0 and c > 0', 'c > 0 and (b > 0 and a > 0)'),
    ('big > 0', 'big > 0::bigint'),
    ('trim(v) = v', 'btrim(v) = v'),
    ('at < now()', 'at < current_timestamp'),
    ('t < now() at time zone ''utc''', 't < timezone(''utc'', now())'),
    ('at > ''2020-01-01 01:00+01''', 'at > ''2020-01-01 00:00Z'''),
    -- These do not resolve.
    ('Unknown(A)>0', '(unknown(a) > 0)'),
    ('unknown((v)::text = ANY ((ARRAY[''a''::varchar, ''b''::varchar])::text[]))',
        'unknown((v)::text = ANY (ARRAY[(''a''::varchar)::text, (''b''::varchar)::text]))'),
    ('a in (select 1)', '(a IN ( SELECT 1 AS "?column?"))')) pair (one, other);

-- Checks that look alike and do not.
SELECT count(*) AS pairs, string_agg(one, E'\n') FILTER (
    WHERE NOT differ(with_check(one), with_check(other))
        OR NOT differ(with_check(other), with_check(one))) AS wrong
FROM (VALUES
    ('a > 0', 'a >= 0'),
    ('a > 0', 'b > 0'),
    ('a > 1', 'a > -1'),
    ('a > 10', 'a > 1.0'),
    ('n <= 1', 'n::float8 <= 1'),
    ('r > 0.1', 'r > 0.1::real'),
    ('a * 2 > 0', 'a * 2::bigint > 0'),
    ('v = ''a''', 'v = ''A'''),
    ('v = ''w''', 'v = w'),
    ('v = ''01''', 'v = ''1'''),
    ('"A" > 0', 'A > 0'),
    ('s = "null"', 's = null'),
    ('s = ''null''', 's = null'),
    ('"user" = ''x''', 'user = ''x'''),
    ('(a + b) * c > 0', 'a + b * c > 0'),
    ('a - (b - c) > 0', 'a - b - c > 0'),
    ('(a > 0 or b > 0) and ok', 'a > 0 or b > 0 and ok'),
    ('not (ok and a > 0)', 'not ok and a > 0'),
    ('a in (1, 2)', 'a not in (1, 2)'),
    ('a in (1, 2)', 'a in (1, 2, null)'),
    ('a in (1, 2)', 'a in (1, 3)'),
    ('a = any (array[1, 2])', 'a = all (array[1, 2])'),
    ('v in (''a'''',''''b'')', 'v in (''a'', ''b'')'),
    ('a between 1 and 2', 'a between 2 and 1'),
    ('v like ''a''', 'v ilike ''a'''),
    ('a is null', 'a is not null'),
    ('n::integer > 0', 'n > 0'),
    ('n > 1.5::integer', 'n > 1.5'),
    ('v::varchar(2) = ''a''', 'v = ''a'''),
    ('v::varchar(2) = ''a''', 'v::varchar(3) = ''a'''),
    ('v::char = ''a''', 'v = ''a'''),
    ('v::bpchar = ''a''', 'v = ''a'''),
    ('v::numeric > ''5''', 'v > ''5'''),
    ('v::numeric > w::numeric', 'v > w'),
    ('a::text > ''5''', 'a > ''5'''),
    ('m::text > ''sad''', 'm > ''sad'''),
    ('m = ''sad''', 'm = ''glad'''),
    ('s collate "C" < ''z''', 's < ''z'''),
    ('a::numeric / b > 1', 'a / b > 1'),
    ('wait < ''24 hours''', 'wait < ''1 day'''),
    ('v = ''2020-01-01''', 'v = ''2020-01-01 00:00:00'''),
    ('at > ''2020-01-01''', 'at > ''2020-01-02'''),
    ('at > ''2020-01-01''', 'at > ''2020-01-01 01:00'''),
    ('at > ''2020-01-01''', 'at > ''2020-01-02 00:00Z'''),
    ('at > ''2020-01-01 00:00Z''', 'at > ''2020-01-01 00:00+01'''),
    ('ltrim(v) = v', 'trim(v) = v'),
    ('substring(v from 2) = w', 'substring(v for 2) = w'),
    ('length(s) <= 3', 'expressions.length(s) <= 3'),
    ('bits = x''1''', 'bits = b''1'''),
    ('(home).city is null', '(home).zip is null'),
    ('old.a > 0', 'new.a > 0'),
    ('other.f(a)', 'f(a)'),
    ('a > 0', 'a > 0 from model'),
    ('a > 0', 'a > 0; select 1'),
    ('a > 0', 'a > 0, b > 0'),
    ('a > 0', 'a > 0)'),
    ('a > 0', 'a > $1'),
    ('a > 0', 'a > 0 /* open'),
    ('a > > (', 'a > > )')) pair (one, other);

-- A check outlasts the widening of its column, whether it was declared or captured.
SELECT count(*) AS checks, string_agg(typed, E'\n') FILTER (
    WHERE jsonb_path_exists(
        jsonb_build_array(drift_compare(with_check(typed), widened),
            drift_compare(with_check(printed(typed)), widened)),
        '$[*].changed[*] ? (@.code == "constraint_dropped")')) AS wrong
FROM (VALUES
    ('a % 2 = 0', 'a', '{bigint}'::text[]),
    ('a % 2 = 0', 'a', '{bigint, numeric}'),
    ('a in (1, 2)', 'a', '{bigint}'),
    ('a in (1, 2)', 'a', '{bigint, numeric}'),
    ('small between 1 and 5', 'small', '{integer, bigint}'),
    ('coalesce(a, 0) >= 0', 'a', '{bigint}'),
    ('a * n > 0', 'a', '{numeric}'),
    ('a / 2.5 > 1', 'a', '{numeric}'),
    ('r in (1, 2)', 'r', '{float8}'),
    ('price > 0', 'price', '{"numeric(12, 2)", numeric}'),
    ('v in (''a'', ''b'')', 'v', '{varchar(30), text}'),
    ('char_length(v) > 0 and v like ''a%''', 'v', '{text}')) c (typed, name, types),
    shape_after(VARIADIC format('ADD CHECK (%s)', typed) || ARRAY(
        SELECT format('ALTER %I TYPE %s', name, type) FROM unnest(types) type)) widened;

-- A time with no zone is met wherever the DDL ran.
CREATE FUNCTION printed_in(zone text, expression text) RETURNS text LANGUAGE plpgsql
SET TimeZone = 'UTC' AS $$
BEGIN
    PERFORM set_config('TimeZone', zone, true);
    RETURN printed(expression);
END $$;
SELECT zone, printed_in(zone, typed), differ(with_check(typed), with_check(printed_in(zone, typed)))
FROM unnest('{America/Los_Angeles, Asia/Kathmandu}'::text[]) zone,
    unnest(ARRAY['at in (''2020-01-01'', ''2020-07-01'')']) typed;

-- Deep and explosive expressions are answered.
SELECT count(*) FILTER (WHERE differ(with_check(expression), with_check('a > 0'))) AS differ
FROM (VALUES
    (repeat('(', 20000) || 'ok' || repeat(')', 20000)),
    ('a' || repeat(' + 1', 100000) || ' > 0'),
    (repeat('(', 100) || 'ok' || repeat(' in (ok, not ok))', 100)),
    (repeat('(', 100) || 'ok' || repeat(' in (true, false))', 100)),
    (repeat('(', 100) || 'ok' || repeat(' = any (array[true, false]))', 100)),
    (repeat('(', 100) || 'ok' || repeat(' between ok and true)', 100)),
    (repeat('(ok between symmetric true and ', 100) || 'ok' || repeat(')', 100))) e (expression);

-- The columns of a check are its change's path.
SELECT expression, drift_compare(with_check(expression), drift_shape('model'))#>>'{changed,0,path}' AS columns
FROM (VALUES
    ('A > 0 and "A" < a'),
    ('length(v::character varying) > 0 and v <> ''w'''),
    ('extract(year from d) > 0 and starts > time ''10:00'''),
    ('(home).city collate "C" > s.f(days => model.n)'),
    ('position(w in v) > 0'),
    ('exists (select from t join u x using (c) where t.a = x.b and t.n = model.big)'),
    ('current_date is null')) e (expression);

-- A tolerated rename changes the columns in a contract's check, all at once, and nothing else.
CREATE TABLE renamed (a integer, length text CHECK (length(length) > 0), ok boolean CHECK (NOT ok),
    b integer, CHECK (a < b OR length = 'a'));
SELECT drift_define('renamed', $${
    "columns": [{"name": "a"}, {"name": "length"}, {"name": "ok"}, {"name": "b"}],
    "constraints": [{"kind": "check", "expression": "A<renamed . \"b\" or length = 'a' /* a */"},
        {"kind": "check", "expression": "length(length) > 0"},
        {"kind": "check", "expression": "not\"ok\""}],
    "rules": {"treat_renames_as_breaking": false}}$$, 'renamed');
BEGIN;
ALTER TABLE renamed RENAME a TO "Say ""a""";
ALTER TABLE renamed RENAME b TO bé;
ALTER TABLE renamed RENAME length TO "order";
ALTER TABLE renamed RENAME ok TO done;
COMMIT;
SELECT jsonb_path_query(shape, '$.constraints[*].expression')#>>'{}' AS expression
FROM driftguard.contracts WHERE name = 'renamed';
SELECT drift_drop('renamed');

-- NOT NULL meets a check that says no more.
SELECT expression,
    jsonb_path_exists(drift_compare(with_check(expression), shape_after('ALTER a SET NOT NULL')),
        '$.changed[*] ? (@.code == "constraint_dropped")') AS dropped
FROM (VALUES ('A notnull'), ('a is not null and a > 0'), ('b is not null')) e (expression);

-- Under allow_widening, a longer list of values is as an enum's new label.
SELECT before, after, (
    SELECT string_agg(concat_ws(' ', item->>'code', item->>'path', item->>'actual'), '; ')
    FROM jsonb_path_query(drift_compare(with_check(before), with_check(printed(after)),
        '{"allow_widening": true}'), '$.*[*] ? (exists (@.code))') item) AS changes
FROM (VALUES
    ('v in (''a'', ''b'')', 'v in (''d'', ''b'', ''a'', ''c'')'),
    ('a = 1', 'a in (1, 2)'),
    ('m in (''sad'', ''fine'')', 'm in (''sad'', ''fine'', ''glad'')'),
    ('s is null or lower(s) in (''a'')', 's is null or lower(s) in (''a'', ''b'')'),
    ('a in (1, 2)', 'a in (1, 3, 4)'),
    ('a in (1, 2)', 'a in (1)'),
    ('a in (1, 2)', 'a in (1, 2, null)'),
    ('a in (1, 2)', 'a in (1, 2, b)'),
    ('a in (1, 2)', 'a in (1, 2) or b = 3'),
    ('a not in (1, 2)', 'a not in (1, 2, 3)')) pair (before, after);

CREATE TABLE orders (status text CONSTRAINT known CHECK (status IN ('new', 'paid')));
SELECT drift_capture('orders', 'orders');
\set VERBOSITY sqlstate
ALTER TABLE orders DROP CONSTRAINT known, ADD CONSTRAINT known CHECK (status IN ('new', 'paid', 'sent'));
SELECT drift_alter('orders', rules => '{"allow_widening": true}');
ALTER TABLE orders DROP CONSTRAINT known, ADD CONSTRAINT known CHECK (status IN ('new', 'paid', 'sent'));
SELECT code, path, actual, violates FROM drift_diff('orders');
SELECT drift_accept('orders');
SELECT jsonb_path_query(shape, '$.constraints[*].expression')#>>'{}' AS expression
FROM driftguard.contracts WHERE name = 'orders';
ALTER TABLE orders DROP CONSTRAINT known, ADD CONSTRAINT known CHECK (status IN ('new', 'paid'));
\set VERBOSITY default
SELECT drift_drop('orders');

-- No function of a user runs. Left to itself, the server would count a call for most of these.
CREATE SEQUENCE calls;
CREATE FUNCTION counted(integer) RETURNS boolean IMMUTABLE LANGUAGE sql
AS $$ SELECT nextval('expressions.calls') > 0 $$;
CREATE DOMAIN watched AS integer CHECK (counted(VALUE));
CREATE TYPE watched_row AS (x watched);
CREATE TYPE watched_range AS RANGE (subtype = watched);
CREATE FUNCTION to_date(integer) RETURNS date IMMUTABLE
RETURN CASE WHEN counted($1) THEN date '2020-01-01' END;
CREATE CAST (integer AS date) WITH FUNCTION to_date(integer);
CREATE TYPE own;
CREATE FUNCTION own_in(cstring) RETURNS own IMMUTABLE STRICT LANGUAGE internal AS 'int4in';
CREATE FUNCTION own_out(own) RETURNS cstring IMMUTABLE STRICT LANGUAGE internal AS 'int4out';
CREATE FUNCTION own_modifier(cstring[]) RETURNS integer IMMUTABLE LANGUAGE sql
AS $$ SELECT expressions.counted(1)::integer $$;
CREATE TYPE own (input = own_in, output = own_out, typmod_in = own_modifier, like = integer);
SELECT count(*) AS checks, string_agg(expression, E'\n') FILTER (
    WHERE differ(jsonb_set(with_check(expression), '{columns,1,type}', '"expressions.own(3)"'),
        jsonb_set(with_check('(' || expression || ')'), '{columns,1,type}', '"expressions.own(3)"'))
    ) AS wrong
FROM (VALUES
    ('counted(1)'),
    ('a = 1::watched'),
    ('a = ''1''::watched'),
    ('a = any (''{1}''::watched[])'),
    ('_watched(''{1}'') is null'),
    ('array[1::watched] = ''{1}'''),
    ('''(1)''::watched_row is null'),
    ('row(''1'')::watched_row is null'),
    ('''[1,2]''::watched_range is null'),
    ('''{[1,2]}''::watched_multirange is null'),
    ('d > 1::date'),
    ('b is null'),
    ('null::own(3) is null'),
    ('''expressions.own(3)''::regtype is null'),
    ('''{expressions.own(3)}''::regtype[] is null'),
    ('''abs(expressions.own(3))''::regprocedure is null'),
    ('exists (select ''{1}''::watched[])')) e (expression);
SELECT is_called FROM calls;

-- The type's input function would have refused this literal, and left the two texts to differ.
SELECT differ(with_check('''x''::own is null and a in (1, 2)'),
    with_check('''x''::own is null and a in (2, 1)'));

DROP CAST (integer AS date);
RESET search_path;
DROP SCHEMA expressions CASCADE;
DROP EXTENSION driftguard;
CREATE EXTENSION driftguard;
