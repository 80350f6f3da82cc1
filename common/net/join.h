// How an actor, the evaluator or the replay learns what the run is.
#pragma once

#include "common/config/config.h"
#include "common/net/node.h"

// Each message that an actor sends earns credit for one more, so it can have this many on their
// way.
enum { HMP_CREDIT_WINDOW = 2 };

typedef struct {
  hmp_socket *control;  // `task` lives in its last message, so only send on it
  hmp_config config;
  const Hmp__TaskBundle *task;
  uint32_t index;
} hmp_membership;

// Waits for the learner, however long it takes to start.
bool hmp_join(hmp_membership *membership, hmp_node *node, const char *role, hmp_error *error);

// This process, as it introduces itself. The host's name is static.
Hmp__Hello hmp_hello(const char *role);
