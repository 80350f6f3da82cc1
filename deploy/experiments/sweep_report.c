// A sweep's results: a row for each run, a summary of each variant, and a page with both.
#include <stdlib.h>
#include <string.h>

#include "common/csv.h"
#include "common/metrics/metrics.h"
#include "common/run_folder.h"
#include "deploy/experiments/statistics.h"
#include "deploy/experiments/sweep.h"
#include "deploy/monitor/client.h"
#include "deploy/monitor/page.h"
#include "deploy/monitor/phrases.h"
#include "deploy/monitor/table.h"

typedef struct {
  const hmp_sweep *sweep;
  const char *out;
  json_t *rows, *summary, *curves, *problems;  // lists; the first two of CSV rows
  double *returns;                             // [evaluations][cells]; NaN where there is none
} results;

static json_t *name_at(const json_t *list, size_t index) {
  return json_object_get(json_array_get(list, index), "name");
}

static json_t *or_null(const json_t *object, const char *key) {
  return hmp_json_number(hmp_number_at(object, key));
}

static void note_failure(const results *r, const hmp_cell *cell) {
  char last_line[400] = "it has not run";
  hmp_file_last_line(last_line, sizeof last_line, hmp_sweep_log(r->out, cell->folder, "log").text);
  char *text = hmp_format("%s, %s, seed %ld (%s): %s",
                          hmp_phrase_of(json_array_get(r->sweep->tasks, cell->task)).text,
                          hmp_phrase_of(name_at(r->sweep->variants, cell->variant)).text,
                          cell->seed, cell->folder, last_line);
  json_array_append_new(r->problems, hmp_json_string(text));
  fprintf(stderr, "No score for %s\n", text);
  free(text);
}

static void add_curve(const results *r, const hmp_cell *cell, const char *run) {
  static const char *const columns[] = {"env_steps", "return_mean", NULL};
  json_t *ignored = json_array();
  json_t *table = hmp_table_read(run, HMP_EVAL_FILE, &(hmp_table_request){columns, 1 << 20},
                                 &(double){}, ignored);
  json_array_append_new(r->curves, json_pack("{si si so}", "task", cell->task, "variant",
                                             cell->variant, "evaluations", table));
  json_decref(ignored);
}

// Returns whether it has its scores.
static bool add_cell(const results *r, int index) {
  const hmp_sweep *sweep = r->sweep;
  const hmp_cell *cell = &sweep->cells[index];
  const hmp_path run = hmp_sweep_run_folder(r->out, cell->folder);
  json_t *scores = hmp_sweep_scores(run.text, sweep->evaluations);
  json_t *stats = scores ? hmp_stats_of_ended_run(run.text, &(hmp_error){}) : NULL;
  for (size_t e = 0; e < json_array_size(sweep->evaluations); e++) {
    const json_t *score = json_array_get(scores, e);
    r->returns[e * sweep->cell_count + index] = hmp_number_at(score, "return_mean");
    json_array_append_new(
        r->rows, json_pack("{sO sO sO sI ss so so so so so so}", "task",
                           json_array_get(sweep->tasks, cell->task), "variant",
                           name_at(sweep->variants, cell->variant), "evaluation",
                           name_at(sweep->evaluations, e), "seed", (json_int_t)cell->seed, "status",
                           scores ? "done" : "unfinished", "return_mean",
                           or_null(score, "return_mean"), "success", or_null(score, "success"),
                           "last_return", or_null(stats, "return_mean"), "env_steps",
                           or_null(stats, "env_steps"), "wall_s", or_null(stats, "wall_s"), "run",
                           json_sprintf(HMP_SWEEP_RUNS "/%s", cell->folder)));
  }
  if (scores)
    add_curve(r, cell, run.text);
  else
    note_failure(r, cell);
  const bool done = scores != NULL;
  json_decref(stats);
  json_decref(scores);
  return done;
}

// The returns of a variant on a task, for each pair: [variants][tasks]. They are packed in
// `values`.
static hmp_stratum *stratify(const hmp_sweep *sweep, const double *returns, double *values) {
  const size_t tasks = json_array_size(sweep->tasks);
  hmp_stratum *strata = HMP_NEW(hmp_stratum, tasks * json_array_size(sweep->variants));
  for (int i = 0; i < sweep->cell_count; i++) {
    hmp_stratum *s = &strata[sweep->cells[i].variant * tasks + sweep->cells[i].task];
    if (isnan(returns[i])) continue;
    if (s->count++ == 0) s->values = values;  // a pair's cells follow each other
    *values++ = returns[i];
  }
  return strata;
}

static double mean_of(hmp_stratum s) {
  double sum = 0;
  for (int i = 0; i < s.count; i++) sum += s.values[i];
  return s.count ? sum / s.count : NAN;
}

// The single component with the highest mean, or the best variant if none is single; else -1.
static int find_reference(const hmp_sweep *sweep, const hmp_stratum *of_task, size_t stride) {
  int best = -1;
  for (int pass = 0; pass < 2 && best < 0; pass++)
    for (size_t v = 0; v < json_array_size(sweep->variants); v++)
      if ((pass || json_is_true(json_object_get(json_array_get(sweep->variants, v), "single"))) &&
          of_task[v * stride].count &&
          (best < 0 || mean_of(of_task[v * stride]) > mean_of(of_task[best * stride])))
        best = (int)v;
  return best;
}

static void add_summary(const results *r, json_t *task, size_t variant, size_t evaluation,
                        hmp_summary s, double ratio, json_t *reference) {
  if (s.count == 0) return;
  json_array_append_new(
      r->summary, json_pack("{sO sO sO si so so so so so sO?}", "task", task, "variant",
                            name_at(r->sweep->variants, variant), "evaluation",
                            name_at(r->sweep->evaluations, evaluation), "runs", s.count, "mean",
                            hmp_json_number(s.mean), "iqm", hmp_json_number(s.iqm), "iqm_low",
                            hmp_json_number(s.low), "iqm_high", hmp_json_number(s.high),
                            "over_reference", hmp_json_number(ratio), "reference", reference));
}

// Across tasks, each return counts as a share of its task's reference. A task whose reference is
// not positive has no such shares, and is left out of that.
static void summarize(const results *r, size_t evaluation) {
  const hmp_sweep *sweep = r->sweep;
  const size_t tasks = json_array_size(sweep->tasks);
  const size_t variants = json_array_size(sweep->variants);
  double *values = HMP_NEW(double, sweep->cell_count);
  hmp_stratum *strata = stratify(sweep, r->returns + evaluation * sweep->cell_count, values);
  for (size_t t = 0; t < tasks; t++) {
    const int best = find_reference(sweep, strata + t, tasks);
    const double unit = best < 0 ? NAN : mean_of(strata[best * tasks + t]);
    for (size_t v = 0; v < variants; v++) {
      hmp_stratum *s = &strata[v * tasks + t];
      add_summary(r, json_array_get(sweep->tasks, t), v, evaluation, hmp_summarize(s, 1),
                  unit > 0 ? mean_of(*s) / unit : NAN, name_at(sweep->variants, best));
      if (!(unit > 0)) s->count = 0;
      for (int i = 0; i < s->count; i++) values[s->values - values + i] /= unit;
    }
  }
  json_t *all = json_string("all");
  for (size_t v = 0; v < variants; v++) {
    const hmp_summary s = hmp_summarize(strata + v * tasks, (int)tasks);
    add_summary(r, all, v, evaluation, s, s.mean, NULL);
  }
  json_decref(all);
  free(strata);
  free(values);
}

// It takes over `text`, and prints the path.
static bool write_result(const results *r, const char *ending, char *text, hmp_error *error) {
  char *path = hmp_format("%s/%s%s", r->out, r->sweep->name, ending);
  const bool ok = hmp_file_replace(path, text, strlen(text), error);
  if (ok) puts(path);
  free(path);
  free(text);
  return ok;
}

static char *csv_of(const json_t *rows) {
  char *text = NULL;
  FILE *out = open_memstream(&text, &(size_t){});
  for (int i = -1; json_array_size(rows) > 0 && i < (int)json_array_size(rows);
       i++, fputc('\n', out)) {
    const char *before = "";
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (json_array_get(rows, HMP_MAX(i, 0)), key, value) {
      if (i < 0 || json_is_string(value))
        hmp_csv_text(out, before, i < 0 ? key : json_string_value(value));
      else
        hmp_csv_number(out, before, json_is_number(value) ? json_number_value(value) : NAN);
      before = ",";
    }
  }
  fclose(out);
  return text;
}

static void print_summary(const results *r) {
  const bool several = json_array_size(r->sweep->evaluations) > 1;
  printf("%-26s %-24s %4s %8s %8s %18s %13s\n", "task", "variant", "runs", "mean", "IQM",
         "its 95% interval", "of reference");
  size_t i = 0;
  const json_t *row = NULL;
  json_array_foreach (r->summary, i, row) {
    hmp_phrase cells[5];
    for (int k = 0; k < 5; k++)
      cells[k] = hmp_score_phrase(hmp_number_at(
          row, (const char *[]){"mean", "iqm", "iqm_low", "iqm_high", "over_reference"}[k]));
    printf("%-26s %-24s %4.0f %8s %8s %7s to %-7s %13s  %s\n", hmp_phrase_at(row, "task").text,
           hmp_phrase_at(row, "variant").text, hmp_number_at(row, "runs"), cells[0].text,
           cells[1].text, cells[2].text, cells[3].text, cells[4].text,
           several ? hmp_phrase_at(row, "evaluation").text : "");
  }
}

bool hmp_sweep_report(const hmp_sweep *sweep, const char *out, int *failed, hmp_error *error) {
  const size_t evaluations = json_array_size(sweep->evaluations);
  const results r = {sweep,
                     out,
                     json_array(),
                     json_array(),
                     json_array(),
                     json_array(),
                     HMP_NEW(double, evaluations * sweep->cell_count)};
  *failed = 0;
  for (int i = 0; i < sweep->cell_count; i++) *failed += !add_cell(&r, i);
  for (size_t e = 0; e < evaluations; e++) summarize(&r, e);
  print_summary(&r);
  json_t *data =
      json_pack("{so sO sO sO sO so so}", "name", hmp_json_string(sweep->name), "tasks",
                sweep->tasks, "variants", sweep->variants, "evaluations", sweep->evaluations,
                "summary", r.summary, "curves", r.curves, "problems", r.problems);
  const bool ok = write_result(&r, ".html", hmp_page(data, "showSweep"), error) &&
                  write_result(&r, ".csv", csv_of(r.rows), error) &&
                  write_result(&r, "-summary.csv", csv_of(r.summary), error);
  json_decref(r.rows);
  json_decref(r.summary);
  free(r.returns);
  return ok;
}
