// Turns a run's counters into recent rates, and those into its bottleneck.
#pragma once

#include "learner/learner.h"

typedef struct {
  double time, env_steps, inserted, sampled, updates, flops, reward;
  double label_seconds, fit_seconds, replay_seconds, starved_seconds;
} hmp_counters;

typedef struct {
  double start, next_row;
  hmp_counters earlier, recent, latest;  // rates are from `earlier`, one or two seconds ago
} hmp_meter;

// For a run that has trained for `seconds` already.
hmp_meter hmp_meter_start(double seconds, const hmp_learner *learner,
                          const Hmp__ReplayStatus *replay);
double hmp_meter_seconds(const hmp_meter *meter);

// Returns true when a row of metrics.csv is due: every second, and less often in a long run.
bool hmp_meter_tick(hmp_meter *meter, const hmp_learner *learner, const Hmp__ReplayStatus *replay);

// Fills the metrics that come from the clock and from the replay.
void hmp_meter_fill(const hmp_meter *meter, hmp_metrics *metrics, const Hmp__ReplayStatus *replay,
                    uint64_t weights_version);

typedef struct {
  const char *role, *advice;
} hmp_bottleneck;

// The role that limits the run, and what to change. `waiting_for` is one that is absent, or NULL.
hmp_bottleneck hmp_find_bottleneck(const hmp_metrics *metrics, const char *waiting_for);
