// Other work for SQLite than the reference workload's: windows, subqueries and text keys.
#include <stdio.h>

#include "sqlite3.h"

static int print(void *unused, int columns, char **values, char **names) {
  (void)unused, (void)columns, (void)names;
  return puts(values[0]) < 0;
}

int main(void) {
  sqlite3 *db;
  return sqlite3_open(":memory:", &db) ||
         sqlite3_exec(db,
                      "CREATE TABLE event(key TEXT PRIMARY KEY, day INT, size INT) WITHOUT ROWID;"
                      "WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n LIMIT 90000)"
                      "INSERT INTO event SELECT 'e' || (i * 48271 % 1000003), i % 365, i * i % 811 FROM n;"
                      "SELECT sum(s) FROM (SELECT sum(size) OVER (PARTITION BY day ORDER BY key) s FROM event);"
                      "SELECT count(*) FROM event WHERE 'e' || (size * 1021) IN (SELECT key FROM event);"
                      "SELECT count(DISTINCT substr(key, 2, 4) || (size & 7)) FROM event",
                      print, NULL, NULL);
}
