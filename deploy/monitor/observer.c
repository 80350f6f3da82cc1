#include "deploy/monitor/observer.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/config/config.h"
#include "common/metrics/metrics.h"
#include "common/policy/policy_file.h"
#include "common/run_folder.h"
#include "deploy/monitor/table.h"

// All in seconds.
static const double POLL_PERIOD = 1;
static const double LATE = 4;
static const double SETTLING = 0.7;

static const hmp_table_request EVALUATIONS = {(const char *[]){"env_steps", "return_mean", NULL},
                                              64 << 20};
static const hmp_table_request HISTORY = {
    (const char *[]){"env_steps", "env_steps_per_s", "updates_per_s", "critic_loss", "q_mean",
                     "policy_lag", "component_usage_", "component_entropy_", NULL},
    1 << 20};

hmp_observer *hmp_observers_new(char **names, int count, const char *key_path, hmp_error *error) {
  hmp_observer *observers = HMP_NEW(hmp_observer, count);
  for (int i = 0; i < count; i++) {
    // Whatever exists is taken, and described as damaged if it is no run.
    observers[i].target = (hmp_target){names[i], .is_folder = true};
    observers[i].best_return = NAN;
    if (access(names[i], F_OK) == 0 ||
        hmp_target_find(&observers[i].target, names[i], key_path, HMP_MONITOR, error))
      continue;
    free(observers);
    return NULL;
  }
  return observers;
}

static void forget(hmp_cached *cached) {
  json_decref(cached->value);
  json_decref(cached->problems);
}

void hmp_observers_free(hmp_observer *observers, int count) {
  for (hmp_observer *o = observers; o < observers + count; o++) {
    hmp_socket_close(o->socket);
    json_decref(o->stats);
    forget(&o->settings);
    forget(&o->ending);
    forget(&o->evaluations);
    forget(&o->history);
  }
  free(observers);
}

static void add_cell(void *row, const hmp_metric *metric) {
  json_object_set_new(row, hmp_metric_column(metric).text, hmp_json_number(metric->value));
}

// A run that has no folder here has only the history that was seen of it.
static void remember(hmp_observer *o) {
  const hmp_metrics metrics = hmp_metrics_of_json(o->stats);
  json_t *row = json_object();
  hmp_metrics_each(&metrics, add_cell, row);
  if (!o->history.value) {
    o->history.value = json_object();
    o->evaluations.value = json_object();
  }
  hmp_table_append(o->history.value, &HISTORY, row);
  const json_t *returns = json_object_get(o->evaluations.value, "return_mean");
  const json_t *latest = json_object_get(row, "return_mean");
  if (json_is_number(latest) &&
      !json_equal(latest, json_array_get(returns, json_array_size(returns) - 1)))
    hmp_table_append(o->evaluations.value, &EVALUATIONS, row);
  o->best_return = metrics.values[HMP_METRIC_best_return];
  json_decref(row);
}

// A resumed run has another socket, so a silent one is looked for anew.
static void ask(hmp_observer *o, hmp_node *node, double now) {
  const bool live = !o->target.is_folder || hmp_run_folder_is_live(o->target.name);
  if (!live || now - fmax(o->answered, o->dialled) > 2 * LATE) {
    hmp_socket_close(o->socket);
    o->socket = NULL;
  }
  if (live && !o->socket && (!o->target.is_folder || hmp_target_locate(&o->target))) {
    o->socket = hmp_node_connect(node, &o->target.address, &o->target.key, &(hmp_error){});
    o->dialled = now;
  }
  if (o->socket) hmp_send_text(o->socket, NULL, "stats");
  o->asked = now;
}

bool hmp_observer_poll(hmp_observer *o, hmp_node *node) {
  const double now = hmp_now();
  if (now >= o->asked + POLL_PERIOD) ask(o, node, now);
  json_t *stats = o->socket ? hmp_receive_answer(o->socket) : NULL;
  if (!stats) return false;
  json_decref(o->stats);
  o->stats = stats;
  o->answered = now;
  if (!o->target.is_folder) remember(o);
  return true;
}

void hmp_observers_settle(hmp_observer *observers, int count, hmp_node *node) {
  for (const double deadline = hmp_now() + SETTLING; hmp_now() < deadline;
       hmp_node_wait(node, 0.05)) {
    bool waiting = false;
    for (hmp_observer *o = observers; o < observers + count; o++)
      waiting |= !hmp_observer_poll(o, node) && o->socket && !o->stats;
    if (!waiting) return;
  }
}

// Empties the cache if the file has changed, and returns whether it is empty.
static bool is_stale(hmp_cached *cached, const hmp_observer *o, const char *name) {
  struct stat status = {};
  stat(hmp_path_in(o->target.name, name).text, &status);
  const uint64_t stamp =
      (status.st_mtim.tv_sec * 1000000000UL + status.st_mtim.tv_nsec) * 31 + status.st_size;
  if (cached->problems && stamp == cached->stamp) return false;
  forget(cached);
  *cached = (hmp_cached){stamp, .problems = json_array()};
  return true;
}

static void read_settings(hmp_cached *cached, const char *folder) {
  hmp_config config;
  hmp_error error;
  hmp_config_init(&config);
  if (hmp_config_load(&config, hmp_path_in(folder, HMP_CONFIG_FILE).text, &error)) {
    const hmp_architecture architecture = hmp_config_architecture(&config);
    cached->value = json_pack("{so so}", "settings", hmp_config_to_json(&config), "components",
                              hmp_component_names(&architecture));
  } else {
    json_array_append_new(cached->problems, hmp_json_string(error.text));
  }
}

static void read_folder(hmp_observer *o, bool with_history) {
  const char *folder = o->target.name;
  if (is_stale(&o->settings, o, HMP_CONFIG_FILE)) read_settings(&o->settings, folder);
  if (is_stale(&o->ending, o, HMP_STATS_FILE))
    o->ending.value = hmp_stats_of_ended_run(folder, &(hmp_error){});
  if (is_stale(&o->evaluations, o, HMP_EVAL_FILE))
    o->evaluations.value = hmp_table_read(folder, HMP_EVAL_FILE, &EVALUATIONS, &o->best_return,
                                          o->evaluations.problems);
  if (with_history && is_stale(&o->history, o, HMP_METRICS_FILE))
    o->history.value =
        hmp_table_read(folder, HMP_METRICS_FILE, &HISTORY, &(double){}, o->history.problems);
}

static const char *state_of(const hmp_observer *o) {
  if (!o->target.is_folder || hmp_run_folder_is_live(o->target.name)) {
    const char *told = json_string_value(json_object_get(o->stats, "state"));
    if (told && !strcmp(told, "ended")) return "ended";
    return o->asked == 0 || (o->stats && hmp_now() - o->answered < LATE) ? "live" : "unreachable";
  }
  if (json_object_size(o->evaluations.value) == 0) return "damaged";
  return o->ending.value ? "ended" : "cut short";
}

json_t *hmp_observer_describe(hmp_observer *o, bool with_history) {
  if (o->target.is_folder) read_folder(o, with_history);
  json_t *problems = json_array();
  json_array_extend(problems, o->settings.problems);
  json_array_extend(problems, o->evaluations.problems);
  if (with_history) json_array_extend(problems, o->history.problems);
  const char *state = state_of(o);
  if (!strcmp(state, "unreachable"))
    json_array_append_new(
        problems,
        json_sprintf("no answer: %s", o->socket ? hmp_socket_trouble(o->socket)
                                                : "it is starting, or private to another machine"));
  json_t *stats = json_is_object(o->ending.value) ? o->ending.value : o->stats;
  json_t *run = json_pack("{so ss so s{s:O*} sO? sO? sO? sO? so}", "name",
                          hmp_json_string(o->target.name), "state", state, "problems", problems,
                          "settings", "task", json_object_get(stats, "task"), "components",
                          json_object_get(stats, "components"), "stats", stats, "evaluations",
                          o->evaluations.value, "history", with_history ? o->history.value : NULL,
                          "best_return", hmp_json_number(o->best_return));
  json_object_update(run, o->settings.value);
  return run;
}
