-- Fills, indexes, joins and groups two tables in memory, with integers and text only.
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, region INTEGER);
CREATE TABLE sale (id INTEGER PRIMARY KEY, customer INTEGER, cents INTEGER);

WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 4999)
INSERT INTO customer SELECT i, printf('customer-%05d', i * 7919 % 5000), i % 17 FROM n;

WITH RECURSIVE n(i, seed) AS (
  SELECT 1, 1 UNION ALL SELECT i + 1, seed * 48271 % 2147483647 FROM n WHERE i < 75000)
INSERT INTO sale SELECT i, seed % 5000, seed / 5000 % 10000 FROM n;

CREATE INDEX sale_by_customer ON sale (customer, cents);

SELECT region, count(*), sum(cents) FROM sale JOIN customer ON customer.id = sale.customer
GROUP BY region ORDER BY region;

SELECT name, sum(cents) AS total FROM customer JOIN sale ON customer.id = sale.customer
GROUP BY name ORDER BY total DESC, name LIMIT 10;
