// The two ways to train on this machine. Both return when the run has ended and nothing is left.
#pragma once

#include "common/config/config.h"
#include "common/net/node.h"

typedef struct {
  const hmp_config *config;
  const Hmp__TaskBundle *task;
  const char *folder;  // claimed, with its config.yaml and logs folder
  const char *sockets;
  hmp_node *node;  // on those sockets, catching signals
} hmp_launch;

// Starts a process for each role and watches over them.
bool hmp_supervise(const hmp_launch *launch, hmp_error *error);

// Calls the same roles in a fixed order, which makes a run repeatable bit for bit.
bool hmp_train_in_one_process(const hmp_launch *launch, hmp_error *error);
