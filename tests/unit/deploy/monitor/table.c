#include "deploy/monitor/table.h"

#include "tests/test.h"

static const char *const COLUMNS[] = {"x", "y_", NULL};

static double cell(const json_t *table, const char *column, size_t row) {
  return json_number_value(json_array_get(json_object_get(table, column), row));
}

TEST(a_table_reads_as_a_spreadsheet_saves_it_and_tells_what_it_skipped) {
  const char text[] =
      "\xEF\xBB\xBFy_0,other,x\r\n5,a,1\r\n\r\n,b,2\r\nnine,c,3\r\n1,2\r\n1e1,d,4\r\n7,e,5";
  test_write("t.csv", text, strlen(text));
  json_t *problems = json_array();
  double peak = 0;
  json_t *table =
      hmp_table_read(".", "t.csv", &(hmp_table_request){COLUMNS, 1 << 20}, &peak, problems);
  json_array_append_new(problems, table);
  char *all = json_dumps(problems, JSON_COMPACT);
  ck_assert_str_eq(all,
                   "[\"t.csv: skipped a half-written last row\",\"t.csv: skipped 2 damaged rows\","
                   "{\"x\":[1.0,2.0,4.0],\"y_0\":[5.0,null,10.0]}]");
  ck_assert_double_eq(peak, 10);
  free(all);
  json_decref(problems);
}

// Read whole, and in places.
TEST_EACH(a_long_table_is_thinned_evenly_and_keeps_its_last_row, 2) {
  FILE *file = fopen("t.csv", "we");
  ck_assert_ptr_nonnull(file);
  fputs("x,y_0\n", file);
  for (int x = 100000; x < 200000; x++) fprintf(file, "%d,%d\n", x, 2 * x);
  fclose(file);
  json_t *problems = json_array();
  json_t *table =
      hmp_table_read(".", "t.csv", &(hmp_table_request){COLUMNS, test_case ? 1000 : 1 << 30},
                     &(double){}, problems);
  ck_assert_uint_eq(json_array_size(problems), 0);
  ck_assert_uint_eq(json_array_size(json_object_get(table, "x")), HMP_TABLE_POINTS + 1);
  for (size_t row = 1; row <= HMP_TABLE_POINTS; row++) {
    const double step = cell(table, "x", row) - cell(table, "x", row - 1);
    ck_assert(step > 0 && step < 600);
    assert_near(cell(table, "y_0", row), 2 * cell(table, "x", row), 1e-6);
  }
  ck_assert_double_eq(cell(table, "x", HMP_TABLE_POINTS), 199999);
  json_decref(table);
  json_decref(problems);
}
