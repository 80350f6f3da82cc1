// Runs a run on this machine, new or resumed. Each function returns an exit status, when the run
// has ended and nothing is left.
#pragma once

#include "common/config/config.h"
#include "common/net/node.h"
#include "common/run_folder.h"
#include "deploy/exit_status.h"

typedef struct {
  const hmp_config *config;
  const Hmp__TaskBundle *task;
  const char *folder;
  int lock;  // on it
  hmp_launch_record record;
  hmp_key key;       // if it listens
  bool preemptible;  // SIGTERM pauses the run, instead of ending it

  // Set by hmp_launch_run.
  const char *sockets;
  hmp_node *node;  // catching signals
} hmp_launch;

// Writes the settings, the record and the keys into the folder, and trains in one of the two ways
// below.
int hmp_launch_run(hmp_launch *launch, hmp_error *error);

// Starts a process for each role and watches over them.
int hmp_supervise(const hmp_launch *launch, hmp_error *error);

// Calls the same roles in a fixed order, which makes a run repeatable bit for bit.
int hmp_train_in_one_process(const hmp_launch *launch, hmp_error *error);

// Whether the last signal asks for a pause.
static inline bool hmp_launch_is_preempted(const hmp_launch *launch) {
  return launch->preemptible && hmp_node_last_signal(launch->node) == SIGTERM;
}
