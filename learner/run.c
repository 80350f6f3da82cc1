#include "learner/run.h"

#include <stdlib.h>

#include "common/nn/vector.h"
#include "common/policy/policy_file.h"
#include "learner/meter.h"
#include "learner/recorder.h"

struct hmp_run {
  hmp_config config;
  hmp_learner *learner;
  hmp_recorder recorder;
  hmp_meter meter;
  Hmp__Weights weights;
  Hmp__ReplayStatus replay;
  json_t *processes;
  double last_return;
  hmp_phase phase;
  const char *stop_reason;
  bool failed;
  hmp_error failure;
};

hmp_run *hmp_run_new(const hmp_config *config, const Hmp__TaskBundle *task, const char *folder,
                     hmp_error *error) {
  hmp_run *run = HMP_NEW(hmp_run, 1);
  run->config = *config;
  run->meter = hmp_meter_start();
  run->learner = hmp_learner_new(config, hmp_bundle_sizes(task));
  run->weights = hmp_learner_weights(run->learner);
  run->processes = json_array();
  run->last_return = NAN;
  if (hmp_recorder_open(&run->recorder, folder, config, task, error)) return run;
  hmp_run_free(run);
  return NULL;
}

void hmp_run_free(hmp_run *run) {
  if (!run) return;
  hmp_recorder_close(&run->recorder);
  hmp_learner_free(run->learner);
  json_decref(run->processes);
  free(run);
}

hmp_phase hmp_run_phase(const hmp_run *run) {
  return run->phase;
}

const Hmp__Weights *hmp_run_weights(const hmp_run *run) {
  return &run->weights;
}

void hmp_run_add_process(hmp_run *run, const Hmp__Hello *hello) {
  json_array_append_new(run->processes, json_pack("{ss ss sI}", "role", hello->role, "host",
                                                  hello->host, "pid", (json_int_t)hello->pid));
}

static void move_on(hmp_run *run, hmp_phase phase, const char *reason) {
  if (phase <= run->phase) return;
  run->phase = phase;
  run->stop_reason = reason;
  run->weights.env_steps = run->replay.env_steps;
}

// Only the first failure is kept: it is the cause.
static void check(hmp_run *run, bool ok, const hmp_error *error) {
  if (ok || run->failed) return;
  run->failed = true;
  run->failure = *error;
  run->phase = HMP_ENDED;
  run->stop_reason = "failed";
}

static hmp_metrics measure(const hmp_run *run) {
  hmp_metrics metrics = *hmp_learner_metrics(run->learner);
  hmp_meter_fill(&run->meter, &metrics, &run->replay, run->weights.version);
  metrics.values[HMP_METRIC_return_mean] = run->last_return;
  metrics.values[HMP_METRIC_best_return] = run->recorder.best_return;
  return metrics;
}

static void record_metrics(hmp_run *run) {
  hmp_error error;
  const hmp_metrics metrics = measure(run);
  check(run, hmp_record_metrics(&run->recorder, &metrics, &error), &error);
}

void hmp_run_take_samples(hmp_run *run, const Hmp__ReplayStatus *status,
                          const Hmp__Sequences *sequences) {
  if (run->phase != HMP_TRAINING) return;
  run->replay = *status;
  if (sequences) {
    hmp_error error;
    check(run, hmp_learner_learn(run->learner, sequences, &error), &error);
    run->weights = hmp_learner_weights(run->learner);
    run->weights.env_steps = status->env_steps;
  }
  if (status->exhausted) move_on(run, HMP_AWAITING_LAST_EVALUATION, "steps");
}

void hmp_run_take_evaluation(hmp_run *run, const Hmp__Evaluation *evaluation) {
  const Hmp__Weights *weights = evaluation->weights;
  if (run->phase == HMP_ENDED || weights->n_values != run->weights.n_values ||
      !hmp_all_finite(weights->values, weights->n_values) || !isfinite(evaluation->return_mean))
    return;
  hmp_log("return %.1f at %lu steps", evaluation->return_mean, weights->env_steps);
  hmp_error error;
  run->last_return = evaluation->return_mean;
  check(run,
        hmp_record_evaluation(&run->recorder, evaluation, hmp_meter_seconds(&run->meter), &error),
        &error);
  if (evaluation->reached_goal) move_on(run, HMP_ENDED, "stop_at_return");
  if (evaluation->last) move_on(run, HMP_ENDED, run->stop_reason);
}

void hmp_run_tick(hmp_run *run) {
  if (run->phase != HMP_TRAINING) return;
  if (hmp_meter_tick(&run->meter, run->learner, &run->replay)) record_metrics(run);
  if (hmp_meter_seconds(&run->meter) >= run->config.max_seconds)
    move_on(run, HMP_AWAITING_LAST_EVALUATION, "max_seconds");
}

void hmp_run_interrupt(hmp_run *run) {
  move_on(run, HMP_ENDED, "interrupted");
}

bool hmp_run_finish(hmp_run *run, hmp_error *error) {
  // An early end still leaves a policy.
  if (isnan(run->recorder.best_return))
    check(run, hmp_record_policy(&run->recorder, &run->weights, error), error);
  record_metrics(run);
  json_array_clear(run->processes);
  json_t *stats = hmp_run_stats(run);
  check(run, hmp_record_stats(&run->recorder, stats, error), error);
  json_decref(stats);
  hmp_log("ended: %s", run->stop_reason);
  if (run->failed) *error = run->failure;
  return !run->failed;
}

json_t *hmp_run_stats(const hmp_run *run) {
  const hmp_metrics metrics = measure(run);
  json_t *stats =
      json_pack("{ss ss ss? ss sO}", "task", run->recorder.task->name, "state",
                run->phase == HMP_ENDED ? "ended" : "training", "stop_reason", run->stop_reason,
                "bottleneck", hmp_bottleneck(&metrics), "processes", run->processes);
  json_object_update_new(stats, hmp_metrics_to_json(&metrics));
  return stats;
}
