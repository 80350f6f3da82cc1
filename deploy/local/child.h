// A role's process, which is started again when it dies, unless it keeps dying.
#pragma once

#include "common/file.h"
#include "common/net/node.h"

// Besides its standard streams, a child inherits these.
enum { HMP_NOTICES_DESCRIPTOR = 3, HMP_LOCK_DESCRIPTOR };

typedef struct {
  // Set these before starting it.
  char name[32];                 // such as "actor-3"
  const char *const *arguments;  // from the subcommand on; NULL ends them
  const char *folder;            // the run's, for a log of its own; NULL shares standard error
  bool notices;                  // whether its notices also go to standard error
  int lock;                      // to hold for as long as it lives, or 0

  uv_process_t process;
  bool running;
  int64_t status;
  int signal;  // that ended it, or 0
  double started, progress_at_start;
  double restart_at;  // 0 unless its death has been dealt with
  int strikes;
} hmp_child;

// `progress` is any number that grows while the run gets somewhere.
bool hmp_child_start(hmp_child *child, hmp_node *node, double progress, hmp_error *error);

void hmp_child_signal(hmp_child *child, int signal);

// For a child that should run: reports a death, and starts it again after a pause. Fails, with the
// cause, on bad input and on a crash loop.
bool hmp_child_revive(hmp_child *child, hmp_node *node, double progress, hmp_error *error);

// Names the role, the host, how the process ended and the last line of its log.
void hmp_child_explain(const hmp_child *child, hmp_error *error);

// Kills those that still run, and waits for them.
void hmp_children_end(hmp_child *children, int count, hmp_node *node);
