#include <stdlib.h>
#include <unistd.h>

#include "actor/rollout.h"
#include "common/run_folder.h"
#include "deploy/commands/commands.h"
#include "deploy/monitor/observer.h"
#include "deploy/monitor/page.h"

enum { MOST_RUNS = 1000, MOST_DETAILED_RUNS = 64 };

// Each decision's component and action, the latter in hundredths of [-1, 1].
static json_t *describe_episode(hmp_rollout *rollout, int dimensions) {
  json_t *components = json_array();
  json_t *actions = json_array();
  while (!rollout->over) {
    if (!hmp_rollout_step(rollout)) continue;
    json_array_append_new(components, json_integer(rollout->component));
    for (int d = 0; d < dimensions; d++)
      json_array_append_new(
          actions, json_integer(lroundf(100 * hmp_min(hmp_max(rollout->action[d], -1), 1))));
  }
  return json_pack("{so si sf so so}", "interface", hmp_environment_describe(rollout->environment),
                   "hold_steps", rollout->hold, "total", rollout->total, "components", components,
                   "actions", actions);
}

static void add_episode(json_t *run, const char *folder) {
  if (access(hmp_path_in(folder, HMP_POLICY_FILE).text, F_OK) != 0) return;
  hmp_error error;
  hmp_saved_policy saved;
  hmp_rollout rollout = {};
  if (hmp_saved_policy_read(&saved, folder, &error) &&
      hmp_rollout_open(&rollout, saved.file->task, &saved.architecture, saved.file->weights, 0,
                       &error))
    json_object_set_new(run, "episode",
                        describe_episode(&rollout, (int)saved.file->task->action_size));
  else
    json_array_append_new(json_object_get(run, "problems"), hmp_json_string(error.text));
  hmp_rollout_close(&rollout);
  free(saved.file);
}

// Returns whether there is anything to show of it.
static bool add_run(json_t *runs, hmp_observer *observer) {
  const bool detailed = json_array_size(runs) < MOST_DETAILED_RUNS;
  json_t *run = hmp_observer_describe(observer, detailed);
  if (detailed) add_episode(run, observer->target.name);
  // The page shows only these two of the history.
  json_t *history = json_object_get(run, "history");
  const char *column = NULL;
  const json_t *item = NULL;
  void *next = NULL;
  json_object_foreach_safe(history, next, column,
                           item) if (strcmp(column, "env_steps") != 0 && !strstr(column, "usage"))
      json_object_del(history, column);
  size_t i = 0;
  json_array_foreach (json_object_get(run, "problems"), i, item)
    fprintf(stderr, "%s: %s\n", observer->target.name, json_string_value(item));
  json_array_append_new(runs, run);
  return json_object_size(json_object_get(run, "evaluations")) > 0;
}

int hmp_command_report(int argc, char **argv) {
  const char *path = NULL;
  const hmp_syntax syntax = {
      "RUN... -o FILE.html",
      "Writes one page that needs no network: curves with confidence bands, final scores, the "
      "settings that differ, and each run's components and actions.",
      1, MOST_RUNS, .flags = {HMP_OUTPUT_FLAG("FILE.html", path), HMP_PLUGIN_FLAG}};
  const hmp_words words = hmp_parse_arguments(&syntax, argc, argv);
  hmp_error error;
  hmp_observer *observers = hmp_output_format(path, (const char *[]){"html", NULL}, &error) < 0
                                ? NULL
                                : hmp_observers_new(words.words, words.count, NULL, &error);
  if (!observers) return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  json_t *runs = json_array();
  bool any = false;
  for (int i = 0; i < words.count; i++) any |= add_run(runs, &observers[i]);
  char *page = hmp_page(json_pack("{so}", "runs", runs), "showReport");
  hmp_observers_free(observers, words.count);
  hmp_error_set(&error, "none of these is a run that can be read");
  const int status = !any                                                 ? HMP_EXIT_BAD_INPUT
                     : hmp_file_replace(path, page, strlen(page), &error) ? HMP_EXIT_DONE
                                                                          : HMP_EXIT_FAILED;
  free(page);
  return hmp_exit_with_output(status, path, &error);
}
