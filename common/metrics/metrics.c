#include "common/metrics/metrics.h"

#include <stdlib.h>

#include "common/base.h"

typedef struct {
  const char *name, *help;
} description;

#define DESCRIBE(name, help) {#name, help},
static const description SCALARS[] = {HMP_METRICS(DESCRIBE)};
static const description PER_COMPONENT[] = {HMP_COMPONENT_METRICS(DESCRIBE)};

static bool is_whole(double value) {
  return fabs(value) < 1e15 && value == floor(value);
}

void hmp_metrics_write_header(const hmp_metrics *metrics, FILE *csv) {
  for (int i = 0; i < HMP_METRIC_COUNT; i++) fprintf(csv, "%s%s", i ? "," : "", SCALARS[i].name);
  for (int i = 0; i < HMP_COMPONENT_METRIC_COUNT; i++)
    for (int m = 0; m < metrics->component_count; m++)
      fprintf(csv, ",%s_%d", PER_COMPONENT[i].name, m);
  fputc('\n', csv);
}

static void write_cell(const char *separator, double value, FILE *csv) {
  fputs(separator, csv);
  if (isfinite(value)) fprintf(csv, "%.*g", is_whole(value) ? 15 : 7, value);
}

void hmp_metrics_write_row(const hmp_metrics *metrics, FILE *csv) {
  for (int i = 0; i < HMP_METRIC_COUNT; i++) write_cell(i ? "," : "", metrics->values[i], csv);
  for (int i = 0; i < HMP_COMPONENT_METRIC_COUNT; i++)
    for (int m = 0; m < metrics->component_count; m++)
      write_cell(",", metrics->components[i][m], csv);
  fputc('\n', csv);
}

static json_t *json_number(double value) {
  if (!isfinite(value)) return json_null();
  return is_whole(value) ? json_integer((json_int_t)value) : json_real(value);
}

json_t *hmp_metrics_to_json(const hmp_metrics *metrics) {
  json_t *object = json_object();
  for (int i = 0; i < HMP_METRIC_COUNT; i++)
    json_object_set_new(object, SCALARS[i].name, json_number(metrics->values[i]));
  for (int i = 0; i < HMP_COMPONENT_METRIC_COUNT; i++) {
    json_t *list = json_array();
    for (int m = 0; m < metrics->component_count; m++)
      json_array_append_new(list, json_number(metrics->components[i][m]));
    json_object_set_new(object, PER_COMPONENT[i].name, list);
  }
  return object;
}

json_t *hmp_describe_process(const char *role, const char *host, int64_t pid) {
  return json_pack("{ss ss sI}", "role", role, "host", host, "pid", (json_int_t)pid);
}

void hmp_metrics_describe(FILE *out) {
  fputs("| metric | meaning |\n| --- | --- |\n", out);
  for (int i = 0; i < HMP_METRIC_COUNT; i++)
    fprintf(out, "| `%s` | %s |\n", SCALARS[i].name, SCALARS[i].help);
  for (int i = 0; i < HMP_COMPONENT_METRIC_COUNT; i++)
    fprintf(out, "| `%s` | for each component: %s |\n", PER_COMPONENT[i].name,
            PER_COMPONENT[i].help);
}
