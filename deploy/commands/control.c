// The commands that talk to a run: stats, stop and scale.
#include <stdlib.h>
#include <unistd.h>

#include "common/config/config.h"
#include "common/run_folder.h"
#include "deploy/commands/commands.h"
#include "deploy/monitor/watch.h"

enum { STOP_SECONDS = 60 };

int hmp_command_stats(int argc, char **argv) {
  const char *key = NULL;
  const char *watch = NULL;
  const char *check = NULL;
  const char *as_json = NULL;
  const hmp_syntax syntax = {
      "RUN|HOST:PORT",
      "Shows a live run's metrics, from its stats socket, or the last ones of an ended run.", 1, 1,
      .flags = {
          {"key", "FILE", "any of the run's keys, for HOST:PORT", &key},
          {"watch", NULL, "follow the run, with sparklines; in a pipe, a line a second", &watch},
          {"check", NULL, "for probes: one line, and status 0 only if the learner answers", &check},
          {"json", NULL, "print one line of JSON", &as_json}}};
  const char *name = hmp_parse_arguments(&syntax, argc, argv).words[0];
  hmp_error error;
  hmp_target target;
  if (!hmp_target_find(&target, name, key, HMP_MONITOR, &error))
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  if (watch)
    return hmp_watch(&target, as_json, &error) ? HMP_EXIT_DONE
                                               : hmp_exit_with(HMP_EXIT_FAILED, &error);
  json_t *stats = hmp_ask(&target, "stats", &error);
  if (!stats && !check && target.is_folder && !hmp_run_folder_is_live(name))
    stats = hmp_stats_of_ended_run(name, &error);
  if (!stats) return hmp_exit_with(HMP_EXIT_FAILED, &error);
  if (check && !as_json) {
    const char *waiting_for = json_string_value(json_object_get(stats, "waiting_for"));
    printf("live at %.0f steps%s%s\n", json_number_value(json_object_get(stats, "env_steps")),
           waiting_for ? ", waiting for: " : "", waiting_for ? waiting_for : "");
    json_decref(stats);
  } else {
    hmp_print_result(stats, as_json);
  }
  return HMP_EXIT_DONE;
}

static int command(hmp_target *target, const char *name, const char *key, const char *request) {
  hmp_error error;
  if (!hmp_target_find(target, name, key, HMP_OWNER, &error))
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  json_t *answer = hmp_ask(target, request, &error);
  if (!answer) return hmp_exit_with(HMP_EXIT_FAILED, &error);
  json_decref(answer);
  return HMP_EXIT_DONE;
}

int hmp_command_stop(int argc, char **argv) {
  const char *key = NULL;
  const hmp_syntax syntax = {
      "RUN|HOST:PORT",
      "Ends a live run. It saves, its actors exit, and `hmp resume` can carry it on.", 1, 1,
      .flags = {{"key", "FILE", "the run's owner.key, for HOST:PORT", &key}}};
  const char *name = hmp_parse_arguments(&syntax, argc, argv).words[0];
  hmp_target target;
  const int status = command(&target, name, key, "stop");
  if (status != HMP_EXIT_DONE || !target.is_folder) return status;
  hmp_error error;
  for (const double deadline = hmp_now() + STOP_SECONDS; hmp_run_folder_is_live(name);
       usleep(20000))
    if (hmp_now() > deadline) {
      hmp_error_set(&error, "'%s' was told to stop, and is still live after %d s", name,
                    STOP_SECONDS);
      return hmp_exit_with(HMP_EXIT_FAILED, &error);
    }
  json_t *stats = hmp_stats_of_ended_run(name, &error);
  if (!stats) return hmp_exit_with(HMP_EXIT_FAILED, &error);
  printf("stopped at %.0f steps\n", json_number_value(json_object_get(stats, "env_steps")));
  json_decref(stats);
  return HMP_EXIT_DONE;
}

int hmp_command_scale(int argc, char **argv) {
  const char *key = NULL;
  const hmp_syntax syntax = {
      "RUN|HOST:PORT ACTORS",
      "Sets how many actors a live run has on the learner's machine. Those that joined from "
      "elsewhere stay.",
      2, 2, .flags = {{"key", "FILE", "the run's owner.key, for HOST:PORT", &key}}};
  const hmp_words words = hmp_parse_arguments(&syntax, argc, argv);
  hmp_error error;
  double actors = 0;
  if (!hmp_parse_number(&actors, words.words[1], 0, HMP_MAX_ACTORS, true, &error)) {
    hmp_error_prefix(&error, "ACTORS");
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  }
  char request[32];
  snprintf(request, sizeof request, "scale %d", (int)actors);
  return command(&(hmp_target){}, words.words[0], key, request);
}
