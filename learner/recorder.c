#include "learner/recorder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/file.h"
#include "common/metrics/events.h"
#include "common/run_folder.h"

void hmp_recorder_init(hmp_recorder *recorder, const char *folder, const hmp_config *config,
                       const Hmp__TaskBundle *task, size_t weight_count) {
  *recorder = (hmp_recorder){.folder = folder,
                             .task = task,
                             .architecture = hmp_config_architecture(config),
                             .evaluations.name = HMP_EVAL_FILE,
                             .metrics.name = HMP_METRICS_FILE,
                             .best = HMP__WEIGHTS__INIT,
                             .merit = {NAN, NAN}};
  recorder->best.n_values = weight_count;
  recorder->best.values = HMP_NEW(float, weight_count);
}

void hmp_recorder_archive(hmp_recorder *recorder, hmp_archive *archive) {
  for (int i = 0; i < 2; i++) {
    hmp_csv *csv = i ? &recorder->metrics : &recorder->evaluations;
    csv->lines = hmp_archive_count(archive, csv->name, csv->lines, HMP_LARGEST_COUNT);
  }
  HMP_ARCHIVE(archive, "best.merit", recorder->merit);
  HMP_ARCHIVE(archive, "best.version", recorder->best.version);
  HMP_ARCHIVE(archive, "best.env_steps", recorder->best.env_steps);
  HMP_ARCHIVE(archive, "best.updates", recorder->best.updates);
  hmp_archive_floats(archive, "best.weights", recorder->best.values, recorder->best.n_values);
}

static bool write_failed(const hmp_recorder *recorder, const hmp_csv *csv, hmp_error *error) {
  return HMP_FAIL(error, "cannot write %s/%s: %s", recorder->folder, csv->name, strerror(errno));
}

// Lines reach the file whole and at once, for those who watch it.
static bool end_line(const hmp_recorder *recorder, hmp_csv *csv, hmp_error *error) {
  if (fflush(csv->file) != 0) return write_failed(recorder, csv, error);
  csv->lines++;
  return true;
}

static bool reopen(const hmp_recorder *recorder, hmp_csv *csv, hmp_error *error) {
  csv->file = fopen(hmp_path_in(recorder->folder, csv->name).text, "a+e");
  if (!csv->file) return write_failed(recorder, csv, error);
  const int64_t wanted = csv->lines;
  off_t kept = 0;
  char *line = NULL;
  size_t room = 0;
  for (csv->lines = 0; csv->lines < wanted; csv->lines++) {
    const ssize_t length = getline(&line, &room, csv->file);
    if (length <= 0 || line[length - 1] != '\n') break;
    kept += length;
  }
  free(line);
  return (!ferror(csv->file) && ftruncate(fileno(csv->file), kept) == 0 &&
          fseek(csv->file, 0, SEEK_END) == 0) ||
         write_failed(recorder, csv, error);
}

// Success counts before the return, which in a shaped task can be high without it.
static bool is_better(hmp_merit a, hmp_merit b) {
  return a.success > b.success || (!(a.success < b.success) && !(a.return_mean <= b.return_mean));
}

static void keep_as_best(hmp_recorder *recorder, const Hmp__Weights *weights, hmp_merit merit) {
  memmove(recorder->best.values, weights->values, sizeof(float) * recorder->best.n_values);
  recorder->best.version = weights->version;
  recorder->best.env_steps = weights->env_steps;
  recorder->best.updates = weights->updates;
  recorder->merit = merit;
}

bool hmp_record_policy(hmp_recorder *recorder, const Hmp__Weights *weights, hmp_merit merit,
                       hmp_error *error) {
  if (!hmp_policy_file_write(hmp_path_in(recorder->folder, HMP_POLICY_FILE).text, recorder->task,
                             &recorder->architecture, weights, merit, error))
    return false;
  keep_as_best(recorder, weights, merit);
  return true;
}

static bool settle_policy(hmp_recorder *recorder, bool exactly, hmp_error *error) {
  Hmp__PolicyFile *saved =
      exactly ? NULL
              : hmp_policy_file_read(hmp_path_in(recorder->folder, HMP_POLICY_FILE).text,
                                     &(hmp_architecture){}, &(hmp_error){});
  const hmp_merit merit = {saved ? saved->return_mean : NAN,
                           saved && saved->has_success ? saved->success : NAN};
  const bool keep = saved && saved->has_return_mean &&
                    saved->weights->n_values == recorder->best.n_values &&
                    (isnan(recorder->merit.return_mean) || !is_better(recorder->merit, merit));
  if (keep) keep_as_best(recorder, saved->weights, merit);
  free(saved);
  return keep || isnan(recorder->merit.return_mean) ||
         hmp_record_policy(recorder, &recorder->best, recorder->merit, error);
}

bool hmp_recorder_open(hmp_recorder *recorder, bool exactly, hmp_error *error) {
  if (!reopen(recorder, &recorder->evaluations, error) ||
      !reopen(recorder, &recorder->metrics, error))
    return false;
  if (recorder->evaluations.lines == 0) {
    fputs("env_steps,updates,wall_s,return_mean,return_std,success,episodes",
          recorder->evaluations.file);
    for (size_t i = 0; i < recorder->task->n_terms; i++)
      fprintf(recorder->evaluations.file, ",%s", recorder->task->terms[i]);
    fputc('\n', recorder->evaluations.file);
    if (!end_line(recorder, &recorder->evaluations, error)) return false;
  }
  if (recorder->metrics.lines == 0) {
    hmp_metrics columns = {.component_count = recorder->architecture.head_count};
    hmp_metrics_add_terms(&columns, recorder->task, NULL);
    hmp_metrics_write_header(&columns, recorder->metrics.file);
    if (!end_line(recorder, &recorder->metrics, error)) return false;
  }
  return settle_policy(recorder, exactly, error);
}

static bool flush_events(const hmp_recorder *recorder, hmp_error *error) {
  return (recorder->events && fflush(recorder->events) == 0) ||
         HMP_FAIL(error, "cannot write TensorBoard's events in %s: %s", recorder->folder,
                  strerror(errno));
}

// TensorBoard reads a folder's files in the order of their names.
bool hmp_recorder_open_events(hmp_recorder *recorder, uint32_t epoch, int64_t env_steps,
                              hmp_error *error) {
  char name[64];
  snprintf(name, sizeof name, "events.out.tfevents.%ld.hmp.%06u", time(NULL), epoch);
  recorder->events = fopen(hmp_path_in(recorder->folder, name).text, "we");
  if (recorder->events) hmp_events_begin(recorder->events, env_steps);
  return flush_events(recorder, error);
}

void hmp_recorder_close(hmp_recorder *recorder) {
  if (recorder->events) fclose(recorder->events);
  if (recorder->evaluations.file) fclose(recorder->evaluations.file);
  if (recorder->metrics.file) fclose(recorder->metrics.file);
  free(recorder->best.values);
}

bool hmp_record_evaluation(hmp_recorder *recorder, const Hmp__Evaluation *evaluation,
                           double wall_seconds, hmp_error *error) {
  const hmp_merit merit = {evaluation->return_mean,
                           evaluation->has_success ? evaluation->success : NAN};
  if ((evaluation->reached_goal || is_better(merit, recorder->merit)) &&
      !hmp_record_policy(recorder, evaluation->weights, merit, error))
    return false;
  FILE *csv = recorder->evaluations.file;
  fprintf(csv, "%lu,%lu,%.3f,%.7g,%.7g,", evaluation->weights->env_steps,
          evaluation->weights->updates, wall_seconds, evaluation->return_mean,
          evaluation->return_std);
  if (evaluation->has_success) fprintf(csv, "%.7g", evaluation->success);
  fprintf(csv, ",%u", evaluation->episodes);
  for (size_t i = 0; i < evaluation->n_terms; i++) fprintf(csv, ",%.7g", evaluation->terms[i]);
  fputc('\n', csv);
  const int64_t step = (int64_t)evaluation->weights->env_steps;
  hmp_events_write_scalar(recorder->events, step, "eval/return_mean", evaluation->return_mean);
  hmp_events_write_scalar(recorder->events, step, "eval/return_std", evaluation->return_std);
  if (evaluation->has_success)
    hmp_events_write_scalar(recorder->events, step, "eval/success", evaluation->success);
  return end_line(recorder, &recorder->evaluations, error) && flush_events(recorder, error);
}

bool hmp_record_metrics(hmp_recorder *recorder, const hmp_metrics *metrics, hmp_error *error) {
  hmp_metrics_write_row(metrics, recorder->metrics.file);
  hmp_events_write_metrics(recorder->events, metrics);
  return end_line(recorder, &recorder->metrics, error) && flush_events(recorder, error);
}
