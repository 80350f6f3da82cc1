// Writes a run's results into its folder.
#pragma once

#include "common/config/config.h"
#include "common/metrics/metrics.h"
#include "proto/wire.pb-c.h"

typedef struct {
  const char *folder;
  const Hmp__TaskBundle *task;
  hmp_architecture architecture;
  FILE *evaluations, *metrics;
  double best_return;  // of the saved policy; NaN until one is evaluated
} hmp_recorder;

// `folder` and `task` must outlast it. Close it even if opening fails.
bool hmp_recorder_open(hmp_recorder *recorder, const char *folder, const hmp_config *config,
                       const Hmp__TaskBundle *task, hmp_error *error);
void hmp_recorder_close(hmp_recorder *recorder);

// Adds a row to eval.csv, and saves the policy if it is the best so far or has reached the goal.
bool hmp_record_evaluation(hmp_recorder *recorder, const Hmp__Evaluation *evaluation,
                           double wall_seconds, hmp_error *error);
bool hmp_record_metrics(hmp_recorder *recorder, const hmp_metrics *metrics, hmp_error *error);
bool hmp_record_policy(hmp_recorder *recorder, const Hmp__Weights *weights, hmp_error *error);
bool hmp_record_stats(hmp_recorder *recorder, const json_t *stats, hmp_error *error);
