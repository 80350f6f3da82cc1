// The learner as a process: it admits the other roles, pulls samples, broadcasts weights and
// answers the stats socket.
#pragma once

#include "common/net/node.h"
#include "learner/run.h"

// Returns when the run has ended, or on a signal that the node catches.
bool hmp_learner_serve(hmp_node *node, const hmp_config *config, const Hmp__TaskBundle *task,
                       const char *folder, hmp_error *error);

// Answers the requests that wait on the serving end of the stats channel.
void hmp_answer_stats(hmp_socket *socket, const hmp_run *run);
