// A run's folder: its files, and who is writing to it.
#pragma once

#include "common/base.h"

#define HMP_CONFIG_FILE "config.yaml"
#define HMP_POLICY_FILE "policy.hmp"
#define HMP_EVAL_FILE "eval.csv"
#define HMP_METRICS_FILE "metrics.csv"
#define HMP_STATS_FILE "stats.json"  // the last stats of a run that has ended
#define HMP_LOGS_FOLDER "logs"
#define HMP_SOCKETS_LINK ".sockets"  // to the folder of a live run's sockets

// Makes the folder, or takes an empty one, and locks it for as long as this process lives.
bool hmp_run_folder_claim(const char *folder, hmp_error *error);

bool hmp_run_folder_is_live(const char *folder);
