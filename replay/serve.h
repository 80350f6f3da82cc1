// The replay as a process. Returns when the learner says that the run has ended.
#pragma once

#include "common/net/join.h"

bool hmp_replay_serve(hmp_node *node, const hmp_membership *run, hmp_error *error);
