// An actor and the evaluator as processes. Each joins a run, and returns when that ends.
#pragma once

#include "common/net/join.h"

bool hmp_actor_serve(hmp_node *node, const hmp_membership *run, hmp_error *error);
bool hmp_evaluator_serve(hmp_node *node, const hmp_membership *run, hmp_error *error);
