/* A table, an index and a query in SQLite. */
#include <sqlite3.h>
#include <stdio.h>

static int print_row(void* unused, int count, char** values, char** names) {
  (void)unused;
  for (int index = 0; index < count; ++index) printf("%s=%s\n", names[index], values[index]);
  return 0;
}

int main(void) {
  sqlite3* database = NULL;
  /* Where an allocation lies must not change the path through the library. */
  sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0);
  sqlite3_open(":memory:", &database);
  const int status = sqlite3_exec(
      database,
      "create table t(n integer primary key, word text, x real);"
      "with recursive c(n) as (select 1 union all select n + 1 from c where n < 500)"
      "  insert into t select n, printf('w%03d', n * 7 % 101), n / 4.0 from c;"
      "create index by_word on t(word);"
      "select sum(n) as total, count(distinct word) as words, avg(x) as mean from t;"
      "select word, json_group_array(n) as list from t where word like 'w00%' group by word;",
      print_row, NULL, NULL);
  sqlite3_close(database);
  return status;
}
