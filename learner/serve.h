// The learner as a process. It has one socket, on which it admits the other roles, pulls samples,
// hands out weights and answers requests for stats.
#pragma once

#include "common/net/node.h"
#include "learner/run.h"

// The largest message that the learner has to take.
size_t hmp_learner_message_limit(const hmp_config *config, hmp_sizes sizes);

typedef enum {
  HMP_LEARNER_ENDED,   // and has told its members so
  HMP_LEARNER_PAUSED,  // by SIGTERM or SIGHUP: it has saved, and its members wait for the next one
  HMP_LEARNER_FAILED,
} hmp_learner_outcome;

// Runs until the run ends, or a signal comes that the node catches.
hmp_learner_outcome hmp_learner_serve(hmp_node *node, hmp_socket *socket, hmp_run *run,
                                      const hmp_run_setup *setup, hmp_error *error);
