// A role's process, with its output in a log of its own.
#pragma once

#include "deploy/local/launch.h"

typedef struct {
  uv_process_t process;
  char name[32];  // such as "actor-3"
  bool running;
  int64_t status;
  int signal;  // that ended it, or 0
} hmp_child;

// `number` tells several of one role apart; it is negative if there is only one.
bool hmp_child_start(hmp_child *child, const hmp_launch *launch, const char *role, int number,
                     hmp_error *error);

void hmp_child_signal(hmp_child *child, int signal);

// Names the role, the host, how the process ended and the last line of its log.
void hmp_child_explain(const hmp_child *child, const char *folder, hmp_error *error);
