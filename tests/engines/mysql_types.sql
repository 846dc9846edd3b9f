-- Every MySQL type. Row 1 has the least values, 2 the greatest, 3 awkward ones, 4 the defaults and 5 NULLs.
CREATE TABLE kinds (
  id int PRIMARY KEY AUTO_INCREMENT COMMENT 'it''s the kéy',
  i8 tinyint DEFAULT -1, u8 tinyint unsigned, i16 smallint, u16 smallint unsigned,
  i24 mediumint, u24 mediumint unsigned, i32 int, u32 int unsigned,
  i64 bigint, u64 bigint unsigned DEFAULT 18446744073709551615, flag boolean DEFAULT true,
  bit1 bit(1) DEFAULT b'1', bit9 bit(9) DEFAULT b'101', bit64 bit(64),
  price decimal(10,2) DEFAULT 1.50, wide decimal(65,30), whole decimal(65,0),
  f32 float DEFAULT 0.1, f64 double DEFAULT 1e23,
  fixed char(8) DEFAULT 'a b', words varchar(300) DEFAULT 'it''s a \\ 水', latin varchar(20) CHARACTER SET latin1,
  tiny tinytext, prose longtext DEFAULT ('none'),
  padded binary(5) DEFAULT 'ab', bytes varbinary(40) DEFAULT x'00FF', lump longblob,
  choice enum('2','1','a b','z') DEFAULT 'a b', members set('x','y','z') DEFAULT 'x,z',
  doc json, spot point, shape geometry,
  yr year DEFAULT 2001, day date DEFAULT '2020-02-29', t0 time DEFAULT '01:02:03', t6 time(6),
  dt0 datetime DEFAULT '2020-01-02 03:04:05', dt3 datetime(3), dt6 datetime(6),
  ts timestamp(6) NULL DEFAULT '2020-01-02 03:04:05.5',
  touched timestamp NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  twice bigint AS (i16 * 2) STORED, `Odd "name` int,
  UNIQUE KEY pair (id, i32), KEY by_day (day DESC, t0), KEY by_words (words(20)),
  KEY by_prose (prose(20)), KEY by_sum ((i8 + 1)), FULLTEXT KEY by_text (tiny),
  CHECK (u8 < 256)
) COMMENT 'all of them';

INSERT INTO kinds VALUES
 (1, -128, 0, -32768, 0, -8388608, 0, -2147483648, 0, -9223372036854775808, 0, -128, 0, 0, 0,
  -99999999.99, -99999999999999999999999999999999999.999999999999999999999999999999, -1,
  -3.402823466e38, -1.7976931348623157e308, '', '', '', '', '', '', '', '', '2', '',
  'null', POINT(1, -0.1), ST_GeomFromText('POINT(10 20)', 4326),
  1901, '1000-01-01', '00:00:00', '00:00:00.000001', '1000-01-01', '1969-12-31 23:59:59.999',
  '1969-12-31 23:59:59.999999', '1970-01-01 00:00:01', '2001-01-01', DEFAULT, 1),
 (2, 127, 255, 32767, 65535, 8388607, 16777215, 2147483647, 4294967295, 9223372036854775807,
  18446744073709551615, 127, 1, 511, 18446744073709551615,
  99999999.99, 99999999999999999999999999999999999.999999999999999999999999999999, REPEAT('9', 65),
  3.402823466e38, 1.7976931348623157e308, REPEAT('🌊', 8), REPEAT('水', 300), 'é€ÿ', REPEAT('a', 255),
  REPEAT('é', 40000), x'FFFFFFFFFF', x'FBFF2000', REPEAT(x'FE0081', 30000), 'z', 'x,y,z',
  '[18446744073709551615, -9223372036854775808, 1e21]', POINT(1e308, 5e-324),
  ST_GeomFromText('GEOMETRYCOLLECTION(POINT(1 1),LINESTRING(0 1,2 3))', 3857),
  2155, '9999-12-31', '24:00:00', '23:59:59.999999', '9999-12-31 23:59:59', '9999-12-31 23:59:59.999',
  '9999-12-31 23:59:59.999999', '2038-01-19 03:14:07.999999', '2002-02-02', DEFAULT, 2),
 (3, 0, 128, -1, 32768, -1, 8388608, -1, 2147483648, 9007199254740993, 9223372036854775808, 1, 1, 256,
  9223372036854775808, -0.01, 0.000000000000000000000000000001, 1234, 1.4e-45, 5e-324,
  ' a', 'a\\''"\t\r\n{,} ', 'NULL', '\\N', 'null', x'00FF00', x'00', '\\x00', '1', 'y',
  '{"b": [1.5, "é\\"\\n", null], "aa": {}, "": 0.1}', POINT(0, 0), ST_GeomFromText('POLYGON((0 0,1 0,1 1,0 0))'),
  0, '1582-10-10', '12:00:00', '12:00:00.5', '1582-10-10 12:00:00', '1970-01-01', '2021-03-28 02:30:00.1',
  '2021-10-31 01:30:00', '2003-03-03', DEFAULT, 3);
INSERT INTO kinds (id) VALUES (4);
INSERT INTO kinds SET id = 5, i8 = NULL, u64 = NULL, flag = NULL, bit1 = NULL, bit9 = NULL, price = NULL,
  f32 = NULL, f64 = NULL, fixed = NULL, words = NULL, prose = NULL, padded = NULL, bytes = NULL,
  choice = NULL, members = NULL, yr = NULL, day = NULL, t0 = NULL, dt0 = NULL, ts = NULL, touched = NULL;

-- MySQL sorts these keys without regard to case or accents, and PostgreSQL does not.
CREATE TABLE names (name varchar(20) PRIMARY KEY, n int NOT NULL);
INSERT INTO names VALUES ('a', 1), ('B', 2), ('c', 3), ('D', 4), ('é', 5), ('F', 6), ('_', 7), ('Z', 8),
  ('10', 9), ('9', 10), ('水', 11), ('', 12), ('g ', 13);

-- An ENUM sorts by position, and becomes text.
CREATE TABLE keyed (
  choice enum('z','a'), bytes varbinary(8), moment datetime(3), big bigint unsigned, fixed char(4), n int,
  PRIMARY KEY (choice, bytes, moment, big, fixed));
INSERT INTO keyed VALUES ('z', x'00', '2020-01-01 00:00:00.5', 18446744073709551615, 'a', 1),
  ('z', x'FF', '2020-01-01', 0, 'B', 2), ('a', '', '1000-01-01', 1, '', 3), ('a', x'0000', '2020-01-01', 1, 'c', 4);
