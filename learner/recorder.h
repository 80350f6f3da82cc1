// Writes a run's results into its folder.
#pragma once

#include "common/archive.h"
#include "common/config/config.h"
#include "common/metrics/metrics.h"
#include "common/policy/policy_file.h"
#include "proto/wire.pb-c.h"

typedef struct {
  const char *name;
  FILE *file;
  int64_t lines;
} hmp_csv;

typedef struct {
  const char *folder;
  const Hmp__TaskBundle *task;
  hmp_architecture architecture;
  hmp_csv evaluations, metrics;
  FILE *events;
  Hmp__Weights best;  // the saved policy's
  hmp_merit merit;    // its
} hmp_recorder;

// `folder` and `task` must outlast it. It touches no file until it is opened.
void hmp_recorder_init(hmp_recorder *recorder, const char *folder, const hmp_config *config,
                       const Hmp__TaskBundle *task, size_t weight_count);
void hmp_recorder_archive(hmp_recorder *recorder, hmp_archive *archive);

// Cuts the CSV files back to what was archived, so that they stay in order. A better policy that
// was saved since is kept, unless the run has to repeat `exactly`.
bool hmp_recorder_open(hmp_recorder *recorder, bool exactly, hmp_error *error);
// Each epoch has a TensorBoard file of its own.
bool hmp_recorder_open_events(hmp_recorder *recorder, uint32_t epoch, int64_t env_steps,
                              hmp_error *error);
void hmp_recorder_close(hmp_recorder *recorder);

// Adds a row to eval.csv, and saves the policy if it is the best so far or has reached the goal.
bool hmp_record_evaluation(hmp_recorder *recorder, const Hmp__Evaluation *evaluation,
                           double wall_seconds, hmp_error *error);
bool hmp_record_metrics(hmp_recorder *recorder, const hmp_metrics *metrics, hmp_error *error);

bool hmp_record_policy(hmp_recorder *recorder, const Hmp__Weights *weights, hmp_merit merit,
                       hmp_error *error);
