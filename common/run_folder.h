// A run's folder: its files, what it remembers of its launches, and who is writing to it.
#pragma once

#include "common/net/address.h"
#include "common/net/keys.h"

#define HMP_CONFIG_FILE "config.yaml"
#define HMP_TASK_FILE "task.bin"  // compiled, so that the run outlives its task's files
#define HMP_POLICY_FILE "policy.hmp"
#define HMP_EVAL_FILE "eval.csv"
#define HMP_METRICS_FILE "metrics.csv"
#define HMP_STATS_FILE "stats.json"  // the last stats of a run that has ended
#define HMP_LAUNCH_FILE "launch.json"
#define HMP_ADDRESS_FILE "address"  // where actors join a live run that listens
#define HMP_LOGS_FOLDER "logs"
#define HMP_CHECKPOINTS_FOLDER "checkpoints"
#define HMP_INIT_FILE HMP_CHECKPOINTS_FOLDER "/init.ckpt"  // another run's, to start from
#define HMP_REPLAY_FOLDER "replay"
#define HMP_KEYS_FOLDER "keys"
#define HMP_SOCKETS_LINK ".sockets"  // to the folder of a live run's sockets

static inline hmp_path hmp_run_key_path(const char *folder, hmp_rights rights) {
  return hmp_key_path(hmp_path_in(folder, HMP_KEYS_FOLDER).text, rights);
}

// Each of these two returns a lock, or -1. It is a descriptor, and holds until it and every copy
// that a child inherited are closed.

// Makes the folder, or takes an empty one.
int hmp_run_folder_claim(const char *folder, hmp_error *error);
// Waits up to `seconds` for an earlier writer to leave.
int hmp_folder_lock(const char *folder, double seconds, hmp_error *error);

bool hmp_run_folder_is_live(const char *folder);

// Whether a launch got far enough in it to be resumed.
bool hmp_is_run_folder(const char *folder);

typedef struct {
  uint64_t run;        // random; tells this run's members and logs from another's
  uint32_t epoch;      // how often its learner has started
  hmp_address listen;  // as the user gave it; empty if the run is private
  bool own_replay;     // false if `hmp replay` runs on its own
} hmp_launch_record;

bool hmp_launch_record_read(hmp_launch_record *record, const char *folder, hmp_error *error);
bool hmp_launch_record_write(const hmp_launch_record *record, const char *folder, hmp_error *error);
