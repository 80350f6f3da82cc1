// A training run as the learner sees it: learning, counters, results, checkpoints and when to stop.
// It knows no sockets, so the learner's process and the single-process mode share it.
#pragma once

#include "common/run_folder.h"
#include "learner/learner.h"

typedef struct hmp_run hmp_run;

// In order; a run only moves forward.
typedef enum { HMP_TRAINING, HMP_AWAITING_LAST_EVALUATION, HMP_ENDED } hmp_phase;

// Saves or loads the other roles, where they share the learner's process.
typedef void hmp_archive_roles(void *roles, hmp_archive *archive);

typedef struct {
  const hmp_config *config;
  const Hmp__TaskBundle *task;  // it and `folder` must outlast the run
  const char *folder;
  hmp_archive_roles *archive_roles;  // may be NULL
  void *roles;
} hmp_run_setup;

// From the folder's newest checkpoint, if it has one. It writes nothing.
hmp_run *hmp_run_load(const hmp_run_setup *setup, hmp_error *error);
// Starts the folder's next epoch.
bool hmp_run_begin(hmp_run *run, hmp_error *error);
void hmp_run_free(hmp_run *run);

// Copies the newest checkpoint of `source` if a new run can start from its networks. `destination`
// is that run's folder, or NULL to only check.
bool hmp_run_lend_networks(const char *source, const hmp_config *config,
                           const Hmp__TaskBundle *task, const char *destination, hmp_error *error);

// How long a run had trained at its newest checkpoint.
double hmp_run_saved_seconds(const char *folder);

hmp_phase hmp_run_phase(const hmp_run *run);
const Hmp__Weights *hmp_run_weights(const hmp_run *run);
const hmp_launch_record *hmp_run_launch(const hmp_run *run);
// As of the last sample.
const Hmp__ReplayStatus *hmp_run_replay_status(const hmp_run *run);

// Each of these four ends the run if it fails. The first two return false, and change nothing, if
// the message is malformed.
bool hmp_run_take_samples(hmp_run *run, const Hmp__ReplayStatus *status,
                          const Hmp__Sequences *sequences);
bool hmp_run_take_evaluation(hmp_run *run, const Hmp__Evaluation *evaluation);
// Call it often: it keeps the rates, metrics.csv, the checkpoints and the time limit.
void hmp_run_tick(hmp_run *run);
// A checkpoint now, and none after it. Whatever follows is done again if the run is resumed.
void hmp_run_save_for_good(hmp_run *run);

// `reason` must be static.
void hmp_run_stop(hmp_run *run, const char *reason);

// Writes the last results. Returns false, with the cause, if this or anything before failed.
bool hmp_run_finish(hmp_run *run, hmp_error *error);

// Sets a metric that only the learner's sockets know.
void hmp_run_note(hmp_run *run, int metric, double value);
void hmp_run_count_restart(hmp_run *run);

// What the stats socket answers; release with json_decref(). It takes over `processes`.
json_t *hmp_run_stats(const hmp_run *run, json_t *processes, const char *waiting_for);
