#include "deploy/monitor/prometheus.h"

#include <stdlib.h>
#include <string.h>

#include "common/metrics/metrics.h"

// The format wants each metric's samples together, so they are gathered by name first.
typedef struct {
  json_t *families;  // by name: its help, then its lines
  const json_t *run;
} gathering;

static void write_label(FILE *out, const char *start, const json_t *value) {
  fprintf(out, "%s=\"", start);
  for (const char *c = json_is_string(value) ? json_string_value(value) : ""; *c; c++) {
    if (strchr("\\\"\n", *c)) fputc('\\', out);
    fputc(*c == '\n' ? 'n' : *c, out);
  }
  fputc('"', out);
}

static void add_sample(gathering *g, const hmp_metric *metric, const char *label,
                       const json_t *value) {
  if (!isfinite(metric->value)) return;
  if (!json_object_get(g->families, metric->name))
    json_object_set_new(g->families, metric->name, json_pack("[s]", metric->help));
  char *line = NULL;
  FILE *out = open_memstream(&line, &(size_t){});
  write_label(out, "{run", json_object_get(g->run, "name"));
  write_label(out, ",task", json_object_get(json_object_get(g->run, "settings"), "task"));
  if (metric->component >= 0) fprintf(out, ",component=\"%d\"", metric->component);
  if (label) write_label(out, label, value);
  fprintf(out, "} %.15g", metric->value);
  fclose(out);
  json_array_append_new(json_object_get(g->families, metric->name), json_string(line));
  free(line);
}

static void add_metric(void *context, const hmp_metric *metric) {
  gathering *g = context;
  add_sample(g, metric, metric->component < 0 ? NULL : ",distribution",
             json_array_get(json_object_get(g->run, "components"), metric->component));
}

// A run that does not answer has only `live`, so that its last values do not pass for current.
static void add_run(gathering *g) {
  const char *state = json_string_value(json_object_get(g->run, "state"));
  const json_t *stats = json_object_get(g->run, "stats");
  const bool live = !strcmp(state, "live");
  add_sample(g, &(hmp_metric){"live", "1 while the run's learner answers", -1, live}, NULL, NULL);
  if (!json_is_object(stats) || !(live || !strcmp(state, "ended"))) return;
  const hmp_metrics metrics = hmp_metrics_of_json(stats);
  hmp_metrics_each(&metrics, add_metric, g);
  if (live)
    add_sample(g, &(hmp_metric){"bottleneck", "1 for the role that limits the run", -1, 1}, ",role",
               json_object_get(stats, "bottleneck"));
}

char *hmp_prometheus_text(const json_t *runs) {
  gathering g = {.families = json_object()};
  size_t i = 0;
  json_array_foreach (runs, i, g.run) add_run(&g);
  char *text = NULL;
  FILE *out = open_memstream(&text, &(size_t){});
  const char *name = NULL;
  const json_t *family = NULL;
  json_object_foreach (g.families, name, family) {
    fprintf(out, "# HELP hmp_%1$s %2$s\n# TYPE hmp_%1$s gauge\n", name,
            json_string_value(json_array_get(family, 0)));
    for (i = 1; i < json_array_size(family); i++)
      fprintf(out, "hmp_%s%s\n", name, json_string_value(json_array_get(family, i)));
  }
  fclose(out);
  json_decref(g.families);
  return text;
}
