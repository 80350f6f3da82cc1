#include "learner/run.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/nn/vector.h"
#include "common/policy/policy_file.h"
#include "learner/checkpoints.h"
#include "learner/meter.h"
#include "learner/recorder.h"

struct hmp_run {
  hmp_run_setup setup;
  hmp_config config;
  hmp_launch_record launch;
  hmp_learner *learner;
  hmp_recorder recorder;
  hmp_meter meter;
  hmp_checkpoints checkpoints;
  double next_checkpoint;
  Hmp__Weights weights;
  Hmp__ReplayStatus replay;
  double noted[HMP_METRIC_COUNT];  // added to what is measured
  struct {
    hmp_merit merit;
    double terms[HMP_MAX_TERMS];
  } latest;  // evaluation
  hmp_phase phase;
  const char *stop_reason;
  bool failed;
  hmp_error failure;
};

// The limiter's count is stored as the inserts that it paid for, so that the ratio can change.
static void archive_run(hmp_run *run, hmp_archive *archive) {
  double seconds = hmp_meter_seconds(&run->meter);
  hmp_archive_doubles(archive, "wall_s", &seconds, 1);
  hmp_learner_archive_networks(run->learner, archive);
  hmp_learner_archive_progress(run->learner, archive);
  hmp_recorder_archive(&run->recorder, archive);
  double paid_for = (double)run->replay.sampled / run->config.samples_per_insert;
  uint64_t weights_steps = run->weights.env_steps;
  hmp_archive_doubles(archive, "limiter", &paid_for, 1);

  hmp_archive_doubles(archive, "checkpoint_s", &run->noted[HMP_METRIC_checkpoint_s], 1);
  hmp_archive_doubles(archive, "restarts", &run->noted[HMP_METRIC_restarts], 1);
  hmp_archive_doubles(archive, "reward_sum", &run->replay.reward_sum, 1);
  HMP_ARCHIVE(archive, "env_steps", run->replay.env_steps);
  HMP_ARCHIVE(archive, "inserted", run->replay.inserted);
  HMP_ARCHIVE(archive, "weights.env_steps", weights_steps);
  HMP_ARCHIVE(archive, "latest_evaluation", run->latest);
  if (run->setup.archive_roles) run->setup.archive_roles(run->setup.roles, archive);
  if (!archive->loading || archive->failed) return;
  run->replay.sampled =
      (uint64_t)fmin(fmax(0, round(paid_for * run->config.samples_per_insert)), 0x1p60);
  run->weights = hmp_learner_weights(run->learner);
  run->weights.env_steps = weights_steps;
  run->meter = hmp_meter_start(seconds, run->learner, &run->replay);
}

double hmp_run_saved_seconds(const char *folder) {
  const hmp_checkpoints checkpoints = hmp_checkpoints_of(folder);
  hmp_archive archive = {};
  double seconds = 0;
  if (hmp_checkpoints_read(&checkpoints, &archive, &(hmp_path){}, &(hmp_error){}) &&
      archive.checkpoint)
    hmp_archive_doubles(&archive, "wall_s", &seconds, 1);
  hmp_archive_free(&archive);
  return seconds;
}

static bool settings_of(hmp_config *config, const hmp_archive *archive, hmp_error *error) {
  const char *yaml = hmp_archive_config(archive);
  hmp_config_init(config);
  return hmp_config_parse(config, yaml, strlen(yaml), "its settings", error);
}

static bool take_networks(hmp_learner *learner, const hmp_config *config, hmp_archive *archive,
                          hmp_error *error) {
  hmp_config theirs;
  if (!settings_of(&theirs, archive, error) ||
      !hmp_config_match(config, &theirs, HMP_SHAPES_NETWORKS, error))
    return false;
  hmp_archive_doubles(archive, "wall_s", &(double){}, 1);
  hmp_learner_archive_networks(learner, archive);
  return !archive->failed ||
         HMP_FAIL(error, "the networks of %s do not fit the observations and actions of %s: %.200s",
                  theirs.task, config->task, archive->error.text);
}

bool hmp_run_lend_networks(const char *source, const hmp_config *config,
                           const Hmp__TaskBundle *task, const char *destination, hmp_error *error) {
  const hmp_checkpoints theirs = hmp_checkpoints_of(source);
  hmp_archive archive = {};
  hmp_path path;
  hmp_learner *learner = hmp_learner_new(config, hmp_bundle_sizes(task));
  const bool ok =
      hmp_checkpoints_read(&theirs, &archive, &path, error) &&
      (*path.text || HMP_FAIL(error, "it is not a run's folder with a checkpoint")) &&
      take_networks(learner, config, &archive, error) &&
      (!destination ||
       (hmp_make_folder(hmp_checkpoints_of(destination).folder.text, error) &&
        hmp_archive_write(&archive, hmp_path_in(destination, HMP_INIT_FILE).text, error)));
  hmp_learner_free(learner);
  hmp_archive_free(&archive);
  return ok || HMP_FAIL_IN(error, "cannot start from '%s'", source);
}

static bool start_afresh(hmp_run *run, hmp_error *error) {
  if (run->launch.epoch > 0) hmp_notice("No checkpoint was written yet; the networks start anew");
  const hmp_path path = hmp_path_in(run->setup.folder, HMP_INIT_FILE);
  if (access(path.text, F_OK) != 0) return true;
  hmp_archive archive;
  const bool ok = hmp_archive_read(&archive, path.text, error) &&
                  take_networks(run->learner, &run->config, &archive, error);
  hmp_archive_free(&archive);
  return ok;
}

static bool restore(hmp_run *run, hmp_error *error) {
  hmp_archive archive = {};
  hmp_path path;
  if (!hmp_checkpoints_read(&run->checkpoints, &archive, &path, error)) return false;
  if (!*path.text) return start_afresh(run, error);
  hmp_config before;
  bool ok =
      settings_of(&before, &archive, error) && hmp_config_may_follow(&run->config, &before, error);
  if (ok) archive_run(run, &archive);
  if (archive.failed) ok = HMP_FAIL(error, "%s", archive.error.text);
  hmp_archive_free(&archive);
  if (!ok) return HMP_FAIL_IN(error, "cannot restore %.400s", path.text);
  hmp_notice(
      "Restored %s: networks, targets, Adam, duals, normalisers, limiter and random state, at %.0f "
      "updates, %lu steps and %.1f s",
      path.text, hmp_learner_metrics(run->learner)->values[HMP_METRIC_updates],
      run->replay.env_steps, hmp_meter_seconds(&run->meter));
  return true;
}

bool hmp_run_begin(hmp_run *run, hmp_error *error) {
  run->noted[HMP_METRIC_epoch] = ++run->launch.epoch;
  unlink(hmp_path_in(run->setup.folder, HMP_STATS_FILE).text);
  return hmp_launch_record_write(&run->launch, run->setup.folder, error) &&
         hmp_recorder_open(&run->recorder, run->config.deterministic, error) &&
         hmp_recorder_open_events(&run->recorder, run->launch.epoch, (int64_t)run->replay.env_steps,
                                  error);
}

hmp_run *hmp_run_load(const hmp_run_setup *setup, hmp_error *error) {
  hmp_run *run = HMP_NEW(hmp_run, 1);
  run->setup = *setup;
  run->config = *setup->config;
  run->learner = hmp_learner_new(setup->config, hmp_bundle_sizes(setup->task));
  run->meter = hmp_meter_start(0, run->learner, &run->replay);
  run->weights = hmp_learner_weights(run->learner);
  run->checkpoints = hmp_checkpoints_of(setup->folder);
  run->next_checkpoint = hmp_now() + run->config.checkpoint_seconds;
  run->latest.merit = (hmp_merit){NAN, NAN};
  hmp_recorder_init(&run->recorder, setup->folder, setup->config, setup->task,
                    run->weights.n_values);
  if (hmp_launch_record_read(&run->launch, setup->folder, error) && restore(run, error)) return run;
  hmp_run_free(run);
  return NULL;
}

void hmp_run_free(hmp_run *run) {
  if (!run) return;
  hmp_checkpoints_flush(&run->checkpoints, &(hmp_error){});
  hmp_recorder_close(&run->recorder);
  hmp_learner_free(run->learner);
  free(run);
}

hmp_phase hmp_run_phase(const hmp_run *run) {
  return run->phase;
}

const Hmp__Weights *hmp_run_weights(const hmp_run *run) {
  return &run->weights;
}

const hmp_launch_record *hmp_run_launch(const hmp_run *run) {
  return &run->launch;
}

const Hmp__ReplayStatus *hmp_run_replay_status(const hmp_run *run) {
  return &run->replay;
}

void hmp_run_note(hmp_run *run, int metric, double value) {
  run->noted[metric] = value;
}

void hmp_run_count_restart(hmp_run *run) {
  run->noted[HMP_METRIC_restarts]++;
}

static void move_on(hmp_run *run, hmp_phase phase, const char *reason) {
  if (phase <= run->phase) return;
  run->phase = phase;
  run->stop_reason = reason;
  if (phase == HMP_AWAITING_LAST_EVALUATION) run->weights.env_steps = run->replay.env_steps;
}

// Only the first failure is kept: it is the cause.
static bool check(hmp_run *run, bool ok, const hmp_error *error) {
  if (ok || run->failed) return ok;
  run->failed = true;
  run->failure = *error;
  run->phase = HMP_ENDED;
  run->stop_reason = "failed";
  return false;
}

// The folder's lock keeps a second learner out, but a network file system can hand it on while the
// first is cut off or frozen. So this comes before every write.
static bool may_write(hmp_run *run) {
  hmp_error error;
  hmp_launch_record now;
  return !run->failed &&
         check(run,
               hmp_launch_record_read(&now, run->setup.folder, &error) &&
                   ((now.run == run->launch.run && now.epoch == run->launch.epoch) ||
                    HMP_FAIL(&error, "a newer learner has taken over '%s'", run->setup.folder)),
               &error);
}

static hmp_metrics measure(const hmp_run *run) {
  hmp_metrics metrics = *hmp_learner_metrics(run->learner);
  hmp_meter_fill(&run->meter, &metrics, &run->replay, run->weights.version);
  metrics.values[HMP_METRIC_return_mean] = run->latest.merit.return_mean;
  metrics.values[HMP_METRIC_success] = run->latest.merit.success;
  metrics.values[HMP_METRIC_best_return] = run->recorder.merit.return_mean;
  metrics.values[HMP_METRIC_best_success] = run->recorder.merit.success;
  hmp_metrics_add_terms(&metrics, run->setup.task,
                        isnan(run->latest.merit.return_mean) ? NULL : run->latest.terms);
  metrics.values[HMP_METRIC_restarts] = run->launch.epoch - 1;
  for (int i = 0; i < HMP_METRIC_COUNT; i++) metrics.values[i] += run->noted[i];
  return metrics;
}

static void record_metrics(hmp_run *run) {
  hmp_error error;
  const hmp_metrics metrics = measure(run);
  if (may_write(run)) check(run, hmp_record_metrics(&run->recorder, &metrics, &error), &error);
}

static void save(hmp_run *run) {
  const double start = hmp_now();
  hmp_error error;
  if (isinf(run->next_checkpoint) ||
      !check(run, hmp_checkpoints_flush(&run->checkpoints, &error), &error) || !may_write(run))
    return;
  char *yaml = hmp_config_to_yaml(&run->config);
  hmp_archive archive = hmp_archive_new(yaml);
  free(yaml);
  archive_run(run, &archive);
  // One that could not be loaded must not push a good one out.
  if (check(run,
            !archive.failed || HMP_FAIL(&error, "the run diverged: %.200s", archive.error.text),
            &error))
    hmp_checkpoints_write(&run->checkpoints, archive);
  else
    hmp_archive_free(&archive);
  run->next_checkpoint = start + run->config.checkpoint_seconds;
  run->noted[HMP_METRIC_checkpoint_s] += hmp_now() - start;
}

void hmp_run_save_for_good(hmp_run *run) {
  save(run);
  run->next_checkpoint = INFINITY;
}

bool hmp_run_take_samples(hmp_run *run, const Hmp__ReplayStatus *status,
                          const Hmp__Sequences *sequences) {
  if (run->phase != HMP_TRAINING) return true;
  if (sequences && !hmp_learner_accepts(run->learner, sequences)) return false;
  run->replay = *status;
  if (sequences) {
    hmp_error error;
    check(run, hmp_learner_learn(run->learner, sequences, &error), &error);
    run->weights = hmp_learner_weights(run->learner);
    run->weights.env_steps = status->env_steps;
  }
  if (status->exhausted) move_on(run, HMP_AWAITING_LAST_EVALUATION, "steps");
  return true;
}

bool hmp_run_take_evaluation(hmp_run *run, const Hmp__Evaluation *evaluation) {
  const Hmp__Weights *weights = evaluation->weights;
  if (weights->n_values != run->weights.n_values ||
      !hmp_all_finite(weights->values, weights->n_values) || !isfinite(evaluation->return_mean) ||
      !isfinite(evaluation->return_std) || !isfinite(evaluation->success) ||
      evaluation->n_terms != run->setup.task->n_terms)
    return false;
  if (run->phase == HMP_ENDED || !may_write(run)) return true;
  hmp_log("return %.1f at %lu steps", evaluation->return_mean, weights->env_steps);
  hmp_error error;
  run->latest.merit =
      (hmp_merit){evaluation->return_mean, evaluation->has_success ? evaluation->success : NAN};
  for (size_t i = 0; i < evaluation->n_terms; i++) run->latest.terms[i] = evaluation->terms[i];
  check(run,
        hmp_record_evaluation(&run->recorder, evaluation, hmp_meter_seconds(&run->meter), &error),
        &error);
  if (evaluation->reached_goal)
    move_on(run, HMP_ENDED,
            isfinite(run->config.stop_at_success) ? "stop_at_success" : "stop_at_return");
  if (evaluation->last && run->phase != HMP_TRAINING) move_on(run, HMP_ENDED, run->stop_reason);
  return true;
}

void hmp_run_tick(hmp_run *run) {
  if (run->phase == HMP_ENDED) return;
  // The last rates stay those of training.
  if (run->phase == HMP_TRAINING && hmp_meter_tick(&run->meter, run->learner, &run->replay))
    record_metrics(run);
  hmp_error error;
  if (!hmp_checkpoints_busy(&run->checkpoints) &&
      check(run, hmp_checkpoints_flush(&run->checkpoints, &error), &error) &&
      hmp_now() >= run->next_checkpoint)
    save(run);
  if (run->phase != HMP_TRAINING || hmp_meter_seconds(&run->meter) < run->config.max_seconds)
    return;
  if (run->config.deterministic) hmp_run_save_for_good(run);
  move_on(run, HMP_AWAITING_LAST_EVALUATION, "max_seconds");
}

void hmp_run_stop(hmp_run *run, const char *reason) {
  move_on(run, HMP_ENDED, reason);
}

// After a failure nothing more is written: what the folder holds is the last good state.
bool hmp_run_finish(hmp_run *run, hmp_error *error) {
  record_metrics(run);
  save(run);
  // An early end still leaves a policy.
  if (isnan(run->recorder.merit.return_mean) && may_write(run))
    check(run, hmp_record_policy(&run->recorder, &run->weights, run->recorder.merit, error), error);
  check(run, hmp_checkpoints_flush(&run->checkpoints, error), error);
  if (may_write(run))
    check(run,
          hmp_json_write(hmp_path_in(run->setup.folder, HMP_STATS_FILE).text,
                         hmp_run_stats(run, json_array(), NULL), 0666, error),
          error);
  hmp_log("ended: %s", run->stop_reason);
  if (run->failed) *error = run->failure;
  return !run->failed;
}

json_t *hmp_run_stats(const hmp_run *run, json_t *processes, const char *waiting_for) {
  const hmp_metrics metrics = measure(run);
  const hmp_bottleneck bottleneck = hmp_find_bottleneck(&metrics, waiting_for);
  json_t *stats = json_pack(
      "{so ss ss? ss ss ss? so so}", "task", hmp_json_string(run->setup.task->name), "state",
      run->phase == HMP_ENDED ? "ended" : "training", "stop_reason", run->stop_reason, "bottleneck",
      bottleneck.role, "advice", bottleneck.advice, "waiting_for", waiting_for, "components",
      hmp_component_names(&run->recorder.architecture), "processes", processes);
  json_object_update_new(stats, hmp_metrics_to_json(&metrics));
  return stats;
}
