-- A lending library in an in-memory H2 database: loads it, then lends books and reports on them.
CREATE TABLE book(id INT PRIMARY KEY, shelf INT, title VARCHAR, loans INT) AS
  SELECT x, MOD(x * 7, 400), CONCAT('Volume ', x, ' of ', REPEAT('the ', MOD(x, 24)), 'works'), 0
  FROM SYSTEM_RANGE(1, 70000);
CREATE INDEX book_by_shelf ON book(shelf);

UPDATE book SET loans = loans + 1 WHERE shelf < 30;
SELECT COUNT(*) FROM book, SYSTEM_RANGE(1, 2) WHERE REPEAT(title, 10 * x) LIKE 'Volume 7%';
SELECT shelf, SUM(loans), MIN(LOWER(title)) FROM book GROUP BY shelf ORDER BY 2 DESC LIMIT 5;

UPDATE book SET loans = loans + 1 WHERE shelf >= 100 AND shelf < 130;
SELECT COUNT(*) FROM book, SYSTEM_RANGE(1, 2) WHERE REPLACE(title, 'the', x) LIKE '%3 3%';
SELECT loans, COUNT(DISTINCT LEFT(title, 10)) FROM book GROUP BY loans;

UPDATE book SET title = CONCAT(title, ', revised') WHERE shelf >= 370;
SELECT COUNT(*) FROM book, SYSTEM_RANGE(1, 2) WHERE REPEAT(title, 10 * x) LIKE 'volume 9%';
SELECT MAX(CONCAT(a.title, b.title)) FROM book a JOIN book b ON b.id = a.shelf + 1;
