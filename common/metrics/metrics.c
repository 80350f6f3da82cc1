#include "common/metrics/metrics.h"

#include <stdlib.h>

#include "common/csv.h"

typedef struct {
  const char *name, *help;
} description;

#define DESCRIBE(name, help) {#name, help},
static const description SCALARS[] = {HMP_METRICS(DESCRIBE)};
static const description PER_COMPONENT[] = {HMP_COMPONENT_METRICS(DESCRIBE)};

static bool is_whole(double value) {
  return fabs(value) < 1e15 && value == floor(value);
}

void hmp_metrics_each(const hmp_metrics *metrics,
                      void (*visit)(void *context, const hmp_metric *metric), void *context) {
  for (int i = 0; i < HMP_METRIC_COUNT; i++)
    visit(context, &(hmp_metric){SCALARS[i].name, SCALARS[i].help, -1, metrics->values[i]});
  for (int i = 0; i < HMP_COMPONENT_METRIC_COUNT; i++)
    for (int m = 0; m < metrics->component_count; m++)
      visit(context, &(hmp_metric){PER_COMPONENT[i].name, PER_COMPONENT[i].help, m,
                                   metrics->components[i][m]});
  for (int i = 0; i < metrics->term_count; i++)
    visit(context,
          &(hmp_metric){metrics->term_names[i], "a term of the task, in the latest evaluation", -1,
                        metrics->terms[i]});
}

void hmp_metrics_add_terms(hmp_metrics *metrics, const Hmp__TaskBundle *task,
                           const double *values) {
  metrics->term_count = (int)task->n_terms;
  for (int i = 0; i < metrics->term_count; i++) {
    metrics->term_names[i] = task->terms[i];
    metrics->terms[i] = values ? values[i] : NAN;
  }
}

hmp_column hmp_metric_column(const hmp_metric *metric) {
  hmp_column column;
  snprintf(column.text, sizeof column.text, metric->component < 0 ? "%s" : "%s_%d", metric->name,
           metric->component);
  return column;
}

static void write_name(void *csv, const hmp_metric *metric) {
  if (metric->name != SCALARS[0].name) fputc(',', csv);
  fputs(hmp_metric_column(metric).text, csv);
}

static void write_cell(void *csv, const hmp_metric *metric) {
  hmp_csv_number(csv, metric->name == SCALARS[0].name ? "" : ",", metric->value);
}

void hmp_metrics_write_header(const hmp_metrics *metrics, FILE *csv) {
  hmp_metrics_each(metrics, write_name, csv);
  fputc('\n', csv);
}

void hmp_metrics_write_row(const hmp_metrics *metrics, FILE *csv) {
  hmp_metrics_each(metrics, write_cell, csv);
  fputc('\n', csv);
}

json_t *hmp_json_number(double value) {
  if (!isfinite(value)) return json_null();
  return is_whole(value) ? json_integer((json_int_t)value) : json_real(value);
}

static void add_to_json(void *object, const hmp_metric *metric) {
  json_t *value = hmp_json_number(metric->value);
  if (metric->component <= 0)
    json_object_set_new(object, metric->name, metric->component < 0 ? value : json_array());
  if (metric->component >= 0) json_array_append_new(json_object_get(object, metric->name), value);
}

json_t *hmp_metrics_to_json(const hmp_metrics *metrics) {
  json_t *object = json_object();
  hmp_metrics_each(metrics, add_to_json, object);
  return object;
}

static double value_of(const json_t *number) {
  return json_is_number(number) ? json_number_value(number) : NAN;
}

hmp_metrics hmp_metrics_of_json(const json_t *object) {
  const size_t count = json_array_size(json_object_get(object, PER_COMPONENT[0].name));
  hmp_metrics metrics = {.component_count = (int)HMP_MIN(count, HMP_MAX_COMPONENTS)};
  for (int i = 0; i < HMP_METRIC_COUNT; i++)
    metrics.values[i] = value_of(json_object_get(object, SCALARS[i].name));
  for (int i = 0; i < HMP_COMPONENT_METRIC_COUNT; i++)
    for (int m = 0; m < metrics.component_count; m++)
      metrics.components[i][m] =
          value_of(json_array_get(json_object_get(object, PER_COMPONENT[i].name), m));
  const char *key = NULL;
  const json_t *value = NULL;
  json_object_foreach ((json_t *)object, key, value) {
    if (!hmp_is_term_name(key) || metrics.term_count == HMP_MAX_TERMS) continue;
    metrics.term_names[metrics.term_count] = key;
    metrics.terms[metrics.term_count++] = value_of(value);
  }
  return metrics;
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
