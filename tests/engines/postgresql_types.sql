-- PostgreSQL's own types, with values that MySQL can hold too.
CREATE TYPE mood AS ENUM ('sad', 'it''s ok', 'glad');
CREATE DOMAIN percent AS numeric(5,2) CHECK (VALUE <= 100);
CREATE TABLE kinds (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n integer DEFAULT -1 CHECK (n < 1000),
  flag boolean DEFAULT true, token uuid DEFAULT gen_random_uuid(), doc json, tree jsonb DEFAULT '{"a": 1}',
  feeling mood DEFAULT 'it''s ok', share percent, amount numeric DEFAULT 1.50,
  f32 real, f64 double precision, span interval DEFAULT '1 day', host inet, net cidr, mac macaddr,
  bit1 bit(1), bit9 bit(9) DEFAULT B'000000101', cash money DEFAULT 1.5, bytes bytea DEFAULT '\x00ff',
  words text DEFAULT 'it''s a \ 水', fixed char(4), day date, clock time, zoned_clock timetz,
  moment timestamp, brief timestamp(3), instant timestamptz DEFAULT now(), during int4range, markup xml,
  numbers integer[] DEFAULT '{}', texts text[], tokens uuid[], flags boolean[],
  twice integer GENERATED ALWAYS AS (n * 2) STORED);
COMMENT ON TABLE kinds IS 'all of them';
COMMENT ON COLUMN kinds.n IS 'it''s a nümber';
CREATE UNIQUE INDEX only_flagged ON kinds (id, n) WHERE flag;
CREATE UNIQUE INDEX lowered ON kinds (lower(fixed), id);
CREATE INDEX by_tree ON kinds USING gin (tree);
CREATE INDEX by_words ON kinds (words, day DESC);

INSERT INTO kinds (n, flag, token, doc, tree, feeling, share, amount, f32, f64, span, host, net,
  mac, bit1, bit9, cash, bytes, words, fixed, day, clock, zoned_clock, moment, brief, instant, during,
  markup, numbers, texts, tokens, flags) VALUES
 (1, false, '00000000-0000-0000-0000-000000000000', 'null', '"null"', 'sad', -999.99, 0,
  1.4e-45, 5e-324, '0', '10.0.0.1', '10.0.0.0/8', '08:00:2b:01:02:03', B'0', B'000000000',
  -92233720368547758.08, '', '', '', '0001-01-01', '00:00', '00:00+00', '0001-01-01',
  '1969-12-31 23:59:59.999', '0001-01-01 00:00+00', 'empty', '<a/>', '{}', '{}', '{}', '{}'),
 (2, true, 'FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF', '{"b": 1,  "a": [1.50, "é\"\n"]}', '{"b": 1e3, "aa": {}}',
  'glad', 100, 99999999999999999999999999999999999.999999999999999999999999999999,
  3.4028235e38, 1.7976931348623157e308, '1 year 2 months 3 days 04:05:06.789', '::ffff:1.2.3.4/120',
  '2001:db8::/32', 'ff:ff:ff:ff:ff:ff', B'1', B'111111111', 92233720368547758.07, '\x00ff5c27',
  E'a\\''"\t\r\n{,} 🌊', 'a b', '9999-12-31', '24:00', '23:59:59.999999+00', '9999-12-31 23:59:59.999999',
  '9999-12-31 23:59:59.999', '9999-12-31 23:59:59.999999+00', '[1,5)', '<a b="c">é</a>',
  '{-2147483648,NULL,2147483647}', ARRAY['', NULL, 'NULL', E'a\\"\n{,}水'],
  '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,NULL}', '{t,f,NULL}'),
 (3, true, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '12', '[]', 'it''s ok', 0.5, -0.00100, 0.1, 0.1,
  '-1 month +2 days -00:00:00.000001', '10.0.0.1/8', '10.0.0.1/32', '00:00:00:00:00:00', B'1', B'100000000',
  -0.01, '\x00', 'null', ' a', '1582-10-10', '12:00:00.5', '12:00:00.5+00', '1582-10-10 12:00',
  '2021-03-28 02:30:00.1', '2021-10-31 01:30+05:45', '(,3)', 'text', '{0}', '{" "}', '{NULL}', '{t}');
INSERT INTO kinds DEFAULT VALUES;
INSERT INTO kinds (n, flag, token, tree, feeling, amount, span, bit9, cash, bytes, words, instant, numbers)
  VALUES (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

CREATE TABLE keyed (token uuid, feeling mood, flag boolean, name text, n integer,
  PRIMARY KEY (feeling, token, flag, name));
INSERT INTO keyed VALUES ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'sad', true, 'a', 1),
  ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'sad', true, 'A', 2),
  ('00000000-0000-0000-0000-000000000000', 'glad', false, '', 3);

-- For a delete, Debezium makes up a value for each of these.
CREATE TABLE required (id integer PRIMARY KEY, token uuid NOT NULL UNIQUE, tree jsonb NOT NULL,
  feeling mood NOT NULL, amount numeric NOT NULL, span interval NOT NULL, host inet NOT NULL,
  bit9 bit(9) NOT NULL, bytes bytea NOT NULL, day date NOT NULL, clock time(0) NOT NULL,
  instant timestamptz NOT NULL, numbers integer[] NOT NULL);
INSERT INTO required SELECT id, token, tree, feeling, amount, span, host, bit9, bytes, day, clock,
  instant, numbers FROM kinds WHERE id <= 2;
