// The commands that launch a run: train, learner and resume.
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/config/document.h"
#include "common/policy/policy_file.h"
#include "deploy/commands/commands.h"
#include "deploy/experiments/presets.h"
#include "deploy/local/launch.h"
#include "deploy/local/preflight.h"
#include "deploy/monitor/client.h"
#include "deploy/monitor/progress.h"
#include "learner/run.h"

// How long the last launch's learner may take to leave the folder. Under a scheduler it may only
// just have been told to.
enum { LOCK_SECONDS = 2, SCHEDULED_LOCK_SECONDS = 30 };

typedef struct {
  const char *preset, *config_file, *out, *init, *listen, *key, *preemptible, *dry_run;
  hmp_words words;
  bool learner_only;
} request;

#define NETWORK_FLAGS(r)                                                                       \
  {"listen", "HOST:PORT", "let actors on other machines join; port 0 picks a free one",        \
   &(r).listen},                                                                               \
      {"key", "FILE", "an owner.key from `hmp keys`, to listen with (default: the run's own)", \
       &(r).key},                                                                              \
  {                                                                                            \
    "preemptible", NULL,                                                                       \
        "for schedulers: resume RUN if it exists; on SIGTERM, save and exit 75 while other "   \
        "machines' actors wait",                                                               \
        &(r).preemptible                                                                       \
  }

static request parse_request(const char *summary, int argc, char **argv) {
  char *help = NULL;
  FILE *text = open_memstream(&help, &(size_t){});
  fprintf(text,
          "%s Settings apply in this order: the preset, the file, then each KEY=VALUE.\vKeys, with "
          "the defaults of `fast`:\n",
          summary);
  hmp_config_describe(text, false);
  fclose(text);
  request r = {.preset = "fast"};
  const hmp_syntax syntax = {
      "TASK [KEY=VALUE...]", help, 0, INT_MAX,
      .flags = {
          {"preset", "NAME",
           "fast (least time; the default), efficient (fewest steps), cluster (many actors) or "
           "paper",
           &r.preset},
          {"config", "FILE", "settings in YAML, such as a run's config.yaml", &r.config_file},
          {"out", "RUN", "the run's folder, new or empty (default: runs/TASK-DATE-TIME)", &r.out},
          {"init", "RUN", "start from the networks of another run's last checkpoint", &r.init},
          {"dry-run", NULL, "only check the settings, and print them all", &r.dry_run},
          NETWORK_FLAGS(r),
          HMP_PLUGIN_FLAG}};
  r.words = hmp_parse_arguments(&syntax, argc, argv);
  free(help);
  return r;
}

// A path may have an equals sign too.
static const char *typed_task(const request *r) {
  for (int i = 0; i < r->words.count; i++)
    if (!strchr(r->words.words[i], '=') || access(r->words.words[i], F_OK) == 0)
      return r->words.words[i];
  return NULL;
}

// A task file that a file of settings names is beside that file.
static bool load_settings(hmp_config *config, const char *path, hmp_error *error) {
  static hmp_bytes text;  // read once, since it may be a pipe
  if ((!text.data && !hmp_file_read(&text, path, HMP_YAML_SIZE_LIMIT, error)) ||
      !hmp_config_parse(config, (char *)text.data, text.size, path, error))
    return false;
  const hmp_path beside = hmp_path_beside(path, config->task);
  if (*config->task && access(beside.text, F_OK) == 0 && !hmp_is_folder(beside.text))
    snprintf(config->task, sizeof config->task, "%.*s", HMP_NAME_SIZE - 1, beside.text);
  return true;
}

// A first pass without `task` finds out which it is, and a second fits the preset to it.
static bool configure(hmp_config *config, const request *r, const Hmp__TaskBundle *task,
                      hmp_error *error) {
  if (!hmp_preset_begin(config, r->preset, task, error)) return false;

  if (r->config_file && !load_settings(config, r->config_file, error)) return false;
  if (r->learner_only && config->actors == HMP_AUTO) config->actors = 0;
  const char *typed = typed_task(r);
  for (int i = 0; i < r->words.count; i++)
    if (r->words.words[i] != typed && !hmp_config_assign(config, r->words.words[i], error))
      return false;
  hmp_preset_finish(config);
  if (!typed && !*config->task)
    return HMP_FAIL(error, "name a task, as in `hmp train walker-walk`; `hmp tasks` lists them");
  return hmp_task_find(config->task, hmp_path_beside(NULL, typed ? typed : config->task).text,
                       error);
}

// `folder` is that of a run that is resumed, else NULL.
static bool prepare_network(hmp_launch *launch, const request *r, const char *folder,
                            hmp_error *error) {
  hmp_address *listen = &launch->record.listen;
  if (r->listen && !hmp_address_parse(listen, r->listen, error))
    return HMP_FAIL_IN(error, "--listen");
  if (!*listen->text)
    return (hmp_config_actors(launch->config) > 0 && launch->record.own_replay && !r->key) ||
           HMP_FAIL(error, "%s needs --listen HOST:PORT, for others to join",
                    !launch->record.own_replay ? "a learner alone"
                    : r->key                   ? "--key"
                                               : "actors=0");
  if (launch->config->deterministic)
    return HMP_FAIL(error, "a deterministic run is one process, and cannot listen for actors");
  if (!hmp_address_probe(listen, error))
    return r->listen ? false : HMP_FAIL_IN(error, "give the run another address with --listen");
  const hmp_path own = folder ? hmp_run_key_path(folder, HMP_OWNER) : (hmp_path){};
  if (r->key || access(own.text, F_OK) == 0)
    return hmp_key_read(&launch->key, r->key ? r->key : own.text, HMP_OWNER, error);
  launch->key = hmp_key_new();
  return true;
}

// runs/TASK-DATE-TIME, with a number after it if other runs start in the same second.
static int claim_default_folder(hmp_path *folder, const char *task, hmp_error *error) {
  const char *slash = strrchr(task, '/');
  char stamp[32];
  strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S",
           localtime_r(&(time_t){time(NULL)}, &(struct tm){}));
  for (int number = 1;; number++) {
    const int length =
        snprintf(folder->text, sizeof folder->text, "runs/%s-%s", slash ? slash + 1 : task, stamp);
    if (number > 1) snprintf(folder->text + length, sizeof folder->text - length, "-%d", number);
    const int lock = hmp_run_folder_claim(folder->text, error);
    if (lock >= 0 || !hmp_is_folder(folder->text) || access(folder->text, W_OK) != 0 ||
        number == 1000)
      return lock;
  }
}

static bool start_new(hmp_launch *launch, const request *r, hmp_path *folder, hmp_error *error) {
  if (!prepare_network(launch, r, NULL, error) ||
      (r->init && !hmp_run_lend_networks(r->init, launch->config, launch->task, NULL, error)))
    return false;
  uv_random(NULL, NULL, &launch->record.run, sizeof launch->record.run, 0, NULL);
  launch->folder = r->out ? r->out : folder->text;
  launch->lock = r->out ? hmp_run_folder_claim(r->out, error)
                        : claim_default_folder(folder, launch->task->name, error);
  return launch->lock >= 0 &&
         (!r->init ||
          hmp_run_lend_networks(r->init, launch->config, launch->task, launch->folder, error));
}

// Takes an existing run's folder, with its record and its settings.
static bool take_over(hmp_launch *launch, hmp_config *saved, const request *r, hmp_error *error) {
  launch->folder = r->out;
  if (!hmp_is_run_folder(r->out))
    return HMP_FAIL(error, "'%s' is not a run's folder: it has no " HMP_LAUNCH_FILE, r->out);
  launch->lock =
      hmp_folder_lock(r->out, r->preemptible ? SCHEDULED_LOCK_SECONDS : LOCK_SECONDS, error);
  hmp_config_init(saved);
  return launch->lock >= 0 && hmp_launch_record_read(&launch->record, r->out, error) &&
         hmp_config_load(saved, hmp_path_in(r->out, HMP_CONFIG_FILE).text, error);
}

// Says so, if the run has come to a limit that still stands.
static bool is_finished(const hmp_config *config, const hmp_config *saved, const char *folder) {
  json_t *stats = hmp_stats_of_ended_run(folder, &(hmp_error){});
  const char *reason = json_string_value(json_object_get(stats, "stop_reason"));
  const bool finished =
      reason &&
      ((!strcmp(reason, "steps") &&
        json_number_value(json_object_get(stats, "env_steps")) >= (double)config->steps) ||
       (!strcmp(reason, "max_seconds") &&
        json_number_value(json_object_get(stats, "wall_s")) >= config->max_seconds) ||
       (!strcmp(reason, "stop_at_return") && config->stop_at_return == saved->stop_at_return &&
        json_number_value(json_object_get(stats, "best_return")) >= config->stop_at_return) ||
       (!strcmp(reason, "stop_at_success") && config->stop_at_success == saved->stop_at_success));
  if (finished) {
    fprintf(stderr, "The run has reached its `%s`. To train on, give `hmp resume` a higher one.\n",
            reason);
    hmp_progress_conclude(stats, folder);
  }
  json_decref(stats);
  return finished;
}

// `saved` is NULL for a new run.
static int launch_run(hmp_launch launch, const request *r, const hmp_config *saved,
                      hmp_error *error) {
  const hmp_config *config = launch.config;
  if (!hmp_config_check(config, error) || (saved && !hmp_config_may_follow(config, saved, error)))
    return HMP_EXIT_BAD_INPUT;
  if (saved && is_finished(config, saved, launch.folder)) return HMP_EXIT_DONE;
  launch.preemptible = r->preemptible != NULL;
  hmp_path folder;
  const bool ready =
      hmp_preflight_task(launch.task, !saved && hmp_is_task_file(config->task), error) &&
      hmp_preflight_settings(config, launch.task, launch.record.own_replay, error) &&
      (saved ? prepare_network(&launch, r, launch.folder, error)
             : start_new(&launch, r, &folder, error));
  return ready ? hmp_launch_run(&launch, error) : HMP_EXIT_BAD_INPUT;
}

static int conclude(int status, Hmp__TaskBundle *task, const hmp_error *error) {
  hmp_task_free(task);
  if (status == HMP_EXIT_PAUSED)
    fputs("Saved and paused. The same command carries the run on.\n", stderr);
  return status == HMP_EXIT_DONE || status == HMP_EXIT_PAUSED ? status
                                                              : hmp_exit_with(status, error);
}

static int print_settings(const hmp_config *config, hmp_error *error) {
  if (!hmp_config_check(config, error)) return HMP_EXIT_BAD_INPUT;
  char *yaml = hmp_config_to_yaml(config);
  fputs(yaml, stdout);
  free(yaml);
  return HMP_EXIT_DONE;
}

// A resumed run keeps the task that it began with, whatever has become of its files.
static Hmp__TaskBundle *stored_task(const request *r, hmp_error *error) {
  return hmp_bundle_read(hmp_path_in(r->out, HMP_TASK_FILE).text, error);
}

static int train(const request *r) {
  hmp_config config;
  hmp_config saved;
  hmp_error error;
  hmp_launch launch = {.config = &config};
  const bool restartable = (r->preemptible || r->learner_only) && !r->dry_run;
  const bool resuming = restartable && r->out && hmp_is_run_folder(r->out);
  if (!configure(&config, r, NULL, &error) ||
      !(r->out || !r->preemptible || HMP_FAIL(&error, "--preemptible needs --out RUN")) ||
      (resuming && !take_over(&launch, &saved, r, &error)))
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  Hmp__TaskBundle *task =
      resuming ? stored_task(r, &error)
               : hmp_task_compile_for(typed_task(r) ? HMP_TASK_TRUSTED : HMP_TASK_PLAIN,
                                      config.task, &error);
  if (!task)
    return hmp_exit_with(
        resuming || hmp_is_task_file(config.task) ? HMP_EXIT_BAD_INPUT : HMP_EXIT_FAILED, &error);
  if (!configure(&config, r, task, &error)) return conclude(HMP_EXIT_BAD_INPUT, task, &error);
  hmp_task_disturb(task, &config.disturbances);
  launch.task = task;
  launch.record.own_replay = !r->learner_only;
  return conclude(r->dry_run ? print_settings(&config, &error)
                             : launch_run(launch, r, resuming ? &saved : NULL, &error),
                  task, &error);
}

int hmp_command_train(int argc, char **argv) {
  const request r = parse_request(
      "Trains a policy on TASK: one that `hmp tasks` lists, or a task file.", argc, argv);
  return train(&r);
}

int hmp_command_learner(int argc, char **argv) {
  request r = parse_request(
      "Runs only the learner and its evaluator, for `hmp replay` and `hmp actor` to join. It needs "
      "--listen, and resumes RUN if that exists.",
      argc, argv);
  r.learner_only = true;
  return train(&r);
}

// max_seconds is the whole run's, but one that is given to `resume` is meant from now.
static bool reconfigure(hmp_config *config, const request *r, hmp_error *error) {
  const double total_seconds = config->max_seconds;
  config->max_seconds = NAN;
  for (int i = 1; i < r->words.count; i++)
    if (!hmp_config_assign(config, r->words.words[i], error)) return false;
  hmp_config_draw_mixture(config);
  config->max_seconds = isnan(config->max_seconds)
                            ? total_seconds
                            : config->max_seconds + hmp_run_saved_seconds(r->out);
  return true;
}

int hmp_command_resume(int argc, char **argv) {
  request r = {};
  const hmp_syntax syntax = {
      "RUN [KEY=VALUE...]",
      "Carries a run on from its last checkpoint, with its replay. It listens where it did before. "
      "Settings such as `steps` may change, but not the task or the networks.",
      1, INT_MAX, .flags = {NETWORK_FLAGS(r), HMP_PLUGIN_FLAG}};
  r.words = hmp_parse_arguments(&syntax, argc, argv);
  r.out = r.words.words[0];
  hmp_config config;
  hmp_config saved;
  hmp_error error;
  hmp_launch launch = {.config = &config};
  if (!take_over(&launch, &saved, &r, &error)) return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  config = saved;
  Hmp__TaskBundle *task = reconfigure(&config, &r, &error) ? stored_task(&r, &error) : NULL;
  launch.task = task;
  return conclude(task ? launch_run(launch, &r, &saved, &error) : HMP_EXIT_BAD_INPUT, task, &error);
}
