#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "actor/tasks/task.h"
#include "common/file.h"
#include "common/machine.h"
#include "common/net/node.h"
#include "common/policy/policy_file.h"
#include "common/run_folder.h"
#include "deploy/commands/commands.h"
#include "deploy/experiments/presets.h"
#include "deploy/local/launch.h"
#include "deploy/monitor/progress.h"
#include "deploy/monitor/stats_client.h"
#include "learner/learner.h"
#include "replay/replay.h"

typedef struct {
  const char *preset, *config_file, *out;
  hmp_words words;
} request;

static request parse_request(int argc, char **argv) {
  char *help = NULL;
  FILE *text = open_memstream(&help, &(size_t){});
  fputs(
      "Trains a policy on TASK, which `hmp tasks` lists. Settings apply in this order: the preset, "
      "the file, then each KEY=VALUE.\vKeys, with the defaults of `fast`:\n",
      text);
  hmp_config_describe(text, false);
  fclose(text);
  request r = {.preset = "fast"};
  const hmp_syntax syntax = {
      "TASK [KEY=VALUE...]", help, 0, INT_MAX,
      .flags = {
          {"preset", "NAME", "fast (least time; the default), efficient (fewest steps) or paper",
           &r.preset},
          {"config", "FILE", "settings in YAML, such as a run's config.yaml", &r.config_file},
          {"out", "RUN", "the run's folder, new or empty (default: runs/TASK-DATE-TIME)", &r.out}}};
  r.words = hmp_parse_arguments(&syntax, argc, argv);
  free(help);
  return r;
}

static bool configure(hmp_config *config, const request *r, hmp_error *error) {
  if (!hmp_preset_load(config, r->preset, error)) return false;
  if (r->config_file && !hmp_config_load(config, r->config_file, error)) return false;
  const char *typed = NULL;
  for (int i = 0; i < r->words.count; i++) {
    const char *word = r->words.words[i];
    if (!typed && !strchr(word, '='))
      typed = word;
    else if (!hmp_config_assign(config, word, error))
      return false;
  }
  if (!typed && !*config->task)
    return HMP_FAIL(error, "name a task, as in `hmp train walker-walk`; `hmp tasks` lists them");
  const char *task = hmp_task_find(typed ? typed : config->task, error);
  if (!task) return false;
  snprintf(config->task, sizeof config->task, "%s", task);
  return hmp_config_check(config, error);
}

static bool check_memory(const hmp_config *config, const Hmp__TaskBundle *task, hmp_error *error) {
  const hmp_sizes sizes = hmp_bundle_sizes(task);
  const double available = (double)hmp_machine_memory();
  const double learner = hmp_learner_bytes(config, sizes);
  const double replay = hmp_replay_bytes(config, sizes);
  if (learner > available)
    return HMP_FAIL(error,
                    "the learner needs %.1f GB of memory, and there is %.1f GB; lower batch_size, "
                    "action_samples or the layers' widths",
                    learner / 1e9, available / 1e9);
  if (replay + learner > available)
    return HMP_FAIL(error,
                    "a replay_size of %ld needs %.1f GB of memory for %s, and there is %.1f GB",
                    config->replay_size, replay / 1e9, task->name, (available - learner) / 1e9);
  const hmp_architecture architecture = hmp_config_architecture(config);
  hmp_policy policy;
  hmp_policy_init(&policy, &architecture, sizes);
  if (sizeof(float) * policy.weight_count > HMP_MESSAGE_LIMIT / 2)
    return HMP_FAIL(error, "the policy has %d weights, and at most %zu can be broadcast",
                    policy.weight_count, HMP_MESSAGE_LIMIT / 2 / sizeof(float));
  return hmp_replay_check(config, error);
}

// runs/TASK-DATE-TIME, with a number after it if other runs start in the same second.
static char *claim_default_folder(const char *task, hmp_error *error) {
  char stamp[32];
  strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S",
           localtime_r(&(time_t){time(NULL)}, &(struct tm){}));
  for (int number = 1;; number++) {
    char *folder = number == 1 ? hmp_format("runs/%s-%s", task, stamp)
                               : hmp_format("runs/%s-%s-%d", task, stamp, number);
    if (hmp_run_folder_claim(folder, error)) return folder;
    const bool taken = hmp_is_folder(folder) && access(folder, W_OK) == 0 && number < 1000;
    free(folder);
    if (!taken) return NULL;
  }
}

static char *claim_folder(const request *r, const char *task, hmp_error *error) {
  if (!r->out) return claim_default_folder(task, error);
  return hmp_run_folder_claim(r->out, error) ? hmp_format("%s", r->out) : NULL;
}

static bool furnish_folder(const hmp_launch *launch, const char *link, hmp_error *error) {
  char *config_path = hmp_format("%s/" HMP_CONFIG_FILE, launch->folder);
  char *logs = hmp_format("%s/" HMP_LOGS_FOLDER, launch->folder);
  char *yaml = hmp_config_to_yaml(launch->config);
  const bool ok = hmp_file_replace(config_path, yaml, strlen(yaml), error) &&
                  ((mkdir(logs, 0777) == 0 && symlink(launch->sockets, link) == 0) ||
                   HMP_FAIL(error, "cannot write to %s: %s", launch->folder, strerror(errno)));
  free(yaml);
  free(logs);
  free(config_path);
  return ok;
}

static bool train(const hmp_config *config, const Hmp__TaskBundle *task, const char *folder,
                  hmp_error *error) {
  char *sockets = hmp_sockets_make(error);
  if (!sockets) return false;
  // Before anything is written: from here on, a signal ends the run in good order.
  hmp_node *node = hmp_node_new(sockets);
  hmp_node_catch_signals(node);
  const hmp_launch launch = {config, task, folder, sockets, node};
  char *link = hmp_format("%s/" HMP_SOCKETS_LINK, folder);
  bool ok = furnish_folder(&launch, link, error);
  if (ok) {
    hmp_progress_announce(config, folder);
    ok = (config->deterministic ? hmp_train_in_one_process : hmp_supervise)(&launch, error);
  }
  hmp_node_free(node);
  unlink(link);
  hmp_sockets_remove(sockets);
  free(link);
  free(sockets);
  json_t *stats = ok ? hmp_stats_of_ended_run(folder, error) : NULL;
  if (!stats) return false;
  hmp_progress_conclude(stats, folder);
  json_decref(stats);
  return true;
}

int hmp_command_train(int argc, char **argv) {
  const request r = parse_request(argc, argv);
  hmp_config config;
  hmp_error error;
  if (!configure(&config, &r, &error)) return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  Hmp__TaskBundle *task = hmp_task_compile(config.task, &error);
  if (!task) return hmp_exit_with(HMP_EXIT_FAILED, &error);
  char *folder = check_memory(&config, task, &error) ? claim_folder(&r, config.task, &error) : NULL;
  const int status = !folder ? hmp_exit_with(HMP_EXIT_BAD_INPUT, &error)
                     : !train(&config, task, folder, &error)
                         ? hmp_exit_with(HMP_EXIT_FAILED, &error)
                         : HMP_EXIT_DONE;
  free(folder);
  hmp_task_free(task);
  return status;
}
