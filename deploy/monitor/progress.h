// What `hmp train` says: a live bar on a terminal, and plain lines anywhere else.
#pragma once

#include <jansson.h>

#include "common/config/config.h"

typedef struct {
  const hmp_config *config;
  bool on_terminal;
  bool drawn;
  double start, next_line;
  bool waiting;  // as of the last line
} hmp_progress;

void hmp_progress_announce(const hmp_config *config, const char *folder, bool resumed);
// The commands that join a run that listens.
void hmp_progress_invite(const char *address, const char *folder, bool has_replay, bool has_plugin);

hmp_progress hmp_progress_start(const hmp_config *config);
void hmp_progress_show(hmp_progress *progress, const json_t *stats);
void hmp_progress_miss_learner(hmp_progress *progress, double seconds);
void hmp_progress_end(const hmp_progress *progress);

// The result on standard output, and what to try next on standard error.
void hmp_progress_conclude(const json_t *stats, const char *folder);
