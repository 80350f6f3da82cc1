#include "learner/recorder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/policy/policy_file.h"
#include "common/run_folder.h"

static bool write_failed(const hmp_recorder *recorder, const char *name, hmp_error *error) {
  return HMP_FAIL(error, "cannot write %s/%s: %s", recorder->folder, name, strerror(errno));
}

static bool create(const hmp_recorder *recorder, FILE **file, const char *name, hmp_error *error) {
  char *path = hmp_format("%s/%s", recorder->folder, name);
  *file = fopen(path, "wxe");
  const bool ok = *file || write_failed(recorder, name, error);
  free(path);
  return ok;
}

// Rows reach the file whole and at once, for those who watch it.
static bool flush(const hmp_recorder *recorder, FILE *file, const char *name, hmp_error *error) {
  return fflush(file) == 0 || write_failed(recorder, name, error);
}

bool hmp_recorder_open(hmp_recorder *recorder, const char *folder, const hmp_config *config,
                       const Hmp__TaskBundle *task, hmp_error *error) {
  *recorder = (hmp_recorder){.folder = folder,
                             .task = task,
                             .architecture = hmp_config_architecture(config),
                             .best_return = NAN};
  if (!create(recorder, &recorder->evaluations, HMP_EVAL_FILE, error) ||
      !create(recorder, &recorder->metrics, HMP_METRICS_FILE, error))
    return false;
  fputs("env_steps,updates,wall_s,return_mean,return_std,success,episodes\n",
        recorder->evaluations);
  hmp_metrics_write_header(&(hmp_metrics){.component_count = config->policy.count},
                           recorder->metrics);
  return flush(recorder, recorder->evaluations, HMP_EVAL_FILE, error) &&
         flush(recorder, recorder->metrics, HMP_METRICS_FILE, error);
}

void hmp_recorder_close(hmp_recorder *recorder) {
  if (recorder->evaluations) fclose(recorder->evaluations);
  if (recorder->metrics) fclose(recorder->metrics);
}

bool hmp_record_policy(hmp_recorder *recorder, const Hmp__Weights *weights, hmp_error *error) {
  char *path = hmp_format("%s/%s", recorder->folder, HMP_POLICY_FILE);
  const bool ok =
      hmp_policy_file_write(path, recorder->task, &recorder->architecture, weights, error);
  free(path);
  return ok;
}

bool hmp_record_evaluation(hmp_recorder *recorder, const Hmp__Evaluation *evaluation,
                           double wall_seconds, hmp_error *error) {
  if (evaluation->reached_goal || !(evaluation->return_mean <= recorder->best_return)) {
    if (!hmp_record_policy(recorder, evaluation->weights, error)) return false;
    recorder->best_return = evaluation->return_mean;
  }
  FILE *csv = recorder->evaluations;
  fprintf(csv, "%lu,%lu,%.3f,%.7g,%.7g,", evaluation->weights->env_steps,
          evaluation->weights->updates, wall_seconds, evaluation->return_mean,
          evaluation->return_std);
  if (evaluation->has_success) fprintf(csv, "%.7g", evaluation->success);
  fprintf(csv, ",%u\n", evaluation->episodes);
  return flush(recorder, csv, HMP_EVAL_FILE, error);
}

bool hmp_record_metrics(hmp_recorder *recorder, const hmp_metrics *metrics, hmp_error *error) {
  hmp_metrics_write_row(metrics, recorder->metrics);
  return flush(recorder, recorder->metrics, HMP_METRICS_FILE, error);
}

bool hmp_record_stats(hmp_recorder *recorder, const json_t *stats, hmp_error *error) {
  char *path = hmp_format("%s/%s", recorder->folder, HMP_STATS_FILE);
  char *text = hmp_json_text(stats);
  const bool ok = hmp_file_replace(path, text, strlen(text), error);
  free(text);
  free(path);
  return ok;
}
