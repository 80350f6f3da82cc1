// One cell of a sweep, in a process of its own.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/run_folder.h"
#include "deploy/commands/commands.h"
#include "deploy/experiments/sweep.h"
#include "deploy/monitor/client.h"

hmp_path hmp_sweep_log(const char *out, const char *folder, const char *extension) {
  hmp_path path;
  snprintf(path.text, sizeof path.text, "%s/" HMP_SWEEP_LOGS "/%s.%s", out, folder, extension);
  return path;
}

// Its name is left out, so that sweeps share a score whatever they call it.
static char *key_of(const json_t *evaluation) {
  char *key = NULL;
  FILE *out = open_memstream(&key, &(size_t){});
  fprintf(out, "episodes=%lld", json_integer_value(json_object_get(evaluation, "episodes")));
  size_t i = 0;
  const json_t *assignment = NULL;
  json_array_foreach (json_object_get(evaluation, "disturbances"), i, assignment)
    fprintf(out, " %s", json_string_value(assignment));
  fclose(out);
  return key;
}

static json_t *read_scores(const char *run) {
  json_t *stored = hmp_json_read(hmp_path_in(run, HMP_SCORES_FILE).text, &(hmp_error){});
  if (json_is_object(stored)) return stored;
  json_decref(stored);
  return json_object();
}

json_t *hmp_sweep_scores(const char *run, const json_t *evaluations) {
  json_t *stored = read_scores(run);
  json_t *scores = json_array();
  for (size_t i = 0; i < json_array_size(evaluations); i++) {
    char *key = key_of(json_array_get(evaluations, i));
    json_array_append(scores, json_object_get(stored, key));
    free(key);
  }
  json_decref(stored);
  if (json_array_size(scores) == json_array_size(evaluations)) return scores;
  json_decref(scores);
  return NULL;
}

static json_t *evaluate(const char *run, const json_t *evaluation, int64_t seed, hmp_error *error) {
  const json_t *listed = json_object_get(evaluation, "disturbances");
  char *assignments[HMP_MOST_DISTURBANCES];
  hmp_evaluation request = {run,
                            .episodes = json_integer_value(json_object_get(evaluation, "episodes")),
                            .seed = seed, .disturbances.words = assignments};
  for (size_t i = 0; i < HMP_MOST_DISTURBANCES && json_is_string(json_array_get(listed, i)); i++)
    assignments[request.disturbances.count++] =
        (char *)json_string_value(json_array_get(listed, i));
  return hmp_evaluate(&request, &(int){}, error);
}

static bool score(const char *run, const json_t *evaluations, hmp_error *error) {
  hmp_config config;
  hmp_config_init(&config);
  json_t *stored = read_scores(run);
  bool ok = hmp_config_load(&config, hmp_path_in(run, HMP_CONFIG_FILE).text, error);
  for (size_t i = 0; ok && i < json_array_size(evaluations); i++) {
    char *key = key_of(json_array_get(evaluations, i));
    ok = json_object_get(stored, key) ||
         json_object_set_new(
             stored, key, evaluate(run, json_array_get(evaluations, i), config.seed, error)) == 0;
    free(key);
  }
  ok = ok &&
       hmp_json_write(hmp_path_in(run, HMP_SCORES_FILE).text, json_incref(stored), 0666, error);
  json_decref(stored);
  return ok;
}

// A run that a signal or `hmp stop` has ended is not.
static bool is_trained(const char *run) {
  json_t *stats = hmp_stats_of_ended_run(run, &(hmp_error){});
  const char *reason = json_string_value(json_object_get(stats, "stop_reason"));
  const bool trained = reason && strcmp(reason, "interrupted") != 0 &&
                       strcmp(reason, "stopped") != 0 && strcmp(reason, "failed") != 0;
  json_decref(stats);
  return trained;
}

int hmp_sweep_work(const char *out, const char *folder, const json_t *evaluations) {
  hmp_error error;
  hmp_path run = hmp_sweep_run_folder(out, folder);
  hmp_path settings = hmp_sweep_log(out, folder, "yaml");
  // The lock has a second worker on this cell wait for the first, and then find it done.
  const int log =
      open(hmp_sweep_log(out, folder, "log").text, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (log < 0 || flock(log, LOCK_EX) != 0 || dup2(log, STDOUT_FILENO) < 0 ||
      dup2(log, STDERR_FILENO) < 0) {
    hmp_error_set(&error, "cannot write the log of %s: %s", folder, strerror(errno));
    return hmp_exit_with(HMP_EXIT_FAILED, &error);
  }
  if (!is_trained(run.text)) {
    if (!hmp_is_run_folder(run.text)) hmp_remove_tree(run.text);  // it was killed as it began
    char *arguments[] = {"hmp train", "--preemptible", "--config", settings.text,
                         "--out",     run.text,        NULL};
    const int status = hmp_command_train(HMP_LENGTH(arguments) - 1, arguments);
    if (status != HMP_EXIT_DONE) return status;
    if (!is_trained(run.text))
      return hmp_exit_with(HMP_EXIT_FAILED, &(hmp_error){"the run was stopped early"});
  }
  hmp_remove_tree(hmp_path_in(run.text, HMP_REPLAY_FOLDER).text);
  return score(run.text, evaluations, &error) ? HMP_EXIT_DONE
                                              : hmp_exit_with(HMP_EXIT_FAILED, &error);
}
