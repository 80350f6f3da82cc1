// A training run as the learner sees it: learning, counters, results and when to stop. It knows no
// sockets, so the learner's process and the single-process mode share it.
#pragma once

#include "learner/learner.h"

typedef struct hmp_run hmp_run;

// In order; a run only moves forward.
typedef enum { HMP_TRAINING, HMP_AWAITING_LAST_EVALUATION, HMP_ENDED } hmp_phase;

// `task` and `folder` must outlast it.
hmp_run *hmp_run_new(const hmp_config *config, const Hmp__TaskBundle *task, const char *folder,
                     hmp_error *error);
void hmp_run_free(hmp_run *run);

hmp_phase hmp_run_phase(const hmp_run *run);
const Hmp__Weights *hmp_run_weights(const hmp_run *run);

void hmp_run_add_process(hmp_run *run, const Hmp__Hello *hello);

// Each of these three ends the run if it fails.
void hmp_run_take_samples(hmp_run *run, const Hmp__ReplayStatus *status,
                          const Hmp__Sequences *sequences);
void hmp_run_take_evaluation(hmp_run *run, const Hmp__Evaluation *evaluation);
// Call it often: it keeps the rates, metrics.csv and the time limit.
void hmp_run_tick(hmp_run *run);

void hmp_run_interrupt(hmp_run *run);

// Writes the last results. Returns false, with the cause, if this or anything before failed.
bool hmp_run_finish(hmp_run *run, hmp_error *error);

// What the stats socket answers; release with json_decref().
json_t *hmp_run_stats(const hmp_run *run);
