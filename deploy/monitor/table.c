#include "deploy/monitor/table.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/file.h"

enum { LONGEST_LINE = 1 << 14, MOST_FIELDS = 512, ROWS_IN_A_PLACE = 4 };

typedef struct {
  FILE *file;
  char line[LONGEST_LINE];
  int fields;
  int column_of[MOST_FIELDS];  // -1 for a field that is not wanted
  char *names[MOST_FIELDS];
  int columns;
  double *rows;
  size_t count, damaged;
  bool cut_short;
} reader;

static bool matches(const char *name, const char *wanted) {
  const size_t length = strlen(wanted);
  return strncmp(name, wanted, length + (wanted[length - 1] != '_')) == 0;
}

// Without its ending. A last line that has none is still being written, or never will be.
static char *next_line(reader *r) {
  if (!fgets(r->line, sizeof r->line, r->file)) return NULL;
  r->cut_short = feof(r->file);
  char *rest = r->line;
  return r->cut_short ? NULL : strsep(&rest, "\r\n");
}

static bool read_header(reader *r, const hmp_table_request *request) {
  char *rest = next_line(r);
  if (rest) rest = hmp_skip_bom(rest);
  char *fields[MOST_FIELDS];
  int count = 0;
  for (; rest && count < MOST_FIELDS; r->column_of[count++] = -1)
    fields[count] = strsep(&rest, ",");
  r->fields = count;
  for (int wanted = 0; request->columns[wanted]; wanted++) {
    for (int field = 0; field < count; field++) {
      if (r->column_of[field] >= 0 || !matches(fields[field], request->columns[wanted])) continue;
      r->column_of[field] = r->columns;
      r->names[r->columns++] = hmp_format("%s", fields[field]);
    }
    if (r->columns == 0) return false;
  }
  return r->columns > 1;
}

static bool parse_row(const reader *r, char *rest, double *row) {
  int field = 0;
  for (; rest && field < r->fields; field++) {
    char *cell = strsep(&rest, ",");
    if (r->column_of[field] < 0) continue;
    row[r->column_of[field]] = *cell ? strtod(cell, &cell) : NAN;
    if (*cell) return false;
  }
  return !rest && field == r->fields && isfinite(row[0]);
}

static void read_rows(reader *r, size_t most) {
  for (char *line; most > 0 && (line = next_line(r)); most--) {
    if (!*line) continue;
    r->rows = hmp_grow(r->rows, r->count, sizeof(double) * r->columns);
    const bool sound = parse_row(r, line, r->rows + r->count * r->columns);
    r->count += sound;
    r->damaged += !sound;
  }
}

static void read_in_places(reader *r, off_t size) {
  for (int place = 1; place <= HMP_TABLE_POINTS; place++) {
    read_rows(r, ROWS_IN_A_PLACE);
    const off_t next =
        place < HMP_TABLE_POINTS ? size / HMP_TABLE_POINTS * place : size - LONGEST_LINE / 4;
    if (next > ftello(r->file) && fseeko(r->file, next, SEEK_SET) == 0) next_line(r);
  }
}

static json_t *mean_of(const reader *r, int column, size_t begin, size_t end) {
  double sum = 0;
  int known = 0;
  for (size_t row = begin; row < end; row++) {
    const double value = r->rows[row * r->columns + column];
    sum += isfinite(value) ? value : 0;
    known += isfinite(value) != 0;
  }
  return isfinite(sum / known) ? json_real(sum / known) : json_null();
}

static void thin(const reader *r, json_t *table) {
  const size_t earlier = r->count ? r->count - 1 : 0;
  const size_t points = HMP_MIN(earlier, HMP_TABLE_POINTS);
  for (int column = 0; column < r->columns; column++) {
    json_t *values = json_array();
    for (size_t point = 0; point < points; point++)
      json_array_append_new(
          values, mean_of(r, column, point * earlier / points, (point + 1) * earlier / points));
    if (r->count) json_array_append_new(values, mean_of(r, column, earlier, r->count));
    json_object_set_new(table, r->names[column], values);
  }
}

json_t *hmp_table_read(const char *folder, const char *name, const hmp_table_request *request,
                       double *peak, json_t *problems) {
  json_t *table = json_object();
  *peak = NAN;
  reader *r = HMP_NEW(reader, 1);
  const hmp_path path = hmp_path_in(folder, name);
  struct stat status;
  if (stat(path.text, &status) != 0 ||
      (S_ISREG(status.st_mode) && !(r->file = fopen(path.text, "re")))) {
    json_array_append_new(problems, json_sprintf("%s: %s", name, strerror(errno)));
  } else if (!r->file || !read_header(r, request)) {
    json_array_append_new(problems, json_sprintf("%s is damaged: it lacks its columns", name));
  } else {
    if ((size_t)status.st_size > request->most_bytes) read_in_places(r, status.st_size);
    if (!r->cut_short) read_rows(r, SIZE_MAX);
    thin(r, table);
    for (size_t row = 0; row < r->count; row++) *peak = fmax(*peak, r->rows[row * r->columns + 1]);
    if (r->cut_short)
      json_array_append_new(problems, json_sprintf("%s: skipped a half-written last row", name));
    if (r->damaged)
      json_array_append_new(problems,
                            json_sprintf("%s: skipped %zu damaged rows", name, r->damaged));
  }
  if (r->file) fclose(r->file);
  for (int column = 0; column < r->columns; column++) free(r->names[column]);
  free(r->rows);
  free(r);
  return table;
}

void hmp_table_append(json_t *table, const hmp_table_request *request, json_t *row) {
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach (row, name, value) {
    bool wanted = false;
    for (const char *const *column = request->columns; *column; column++)
      wanted |= matches(name, *column);
    if (!wanted) continue;
    if (!json_object_get(table, name)) json_object_set_new(table, name, json_array());
    json_t *values = json_object_get(table, name);
    if (json_array_size(values) >= HMP_TABLE_POINTS)
      for (size_t i = 1; i < json_array_size(values); i++) json_array_remove(values, i);
    json_array_append(values, value);
  }
}
