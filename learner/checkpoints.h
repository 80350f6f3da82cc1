// A run's checkpoints: numbered files, of which the last few are kept. A thread writes them, so the
// learner only pays for a copy of its state.
#pragma once

#include <pthread.h>

#include "common/archive.h"
#include "common/file.h"

typedef struct {
  hmp_path folder;
  pthread_t writer;
  bool writing;
  hmp_archive archive;  // the writer's, like the two below, while it runs
  bool failed;
  hmp_error failure;
} hmp_checkpoints;

hmp_checkpoints hmp_checkpoints_of(const char *run_folder);

// Reads the newest one that is whole, and names those that it passes over. Without any, it succeeds
// and leaves `path` empty.
bool hmp_checkpoints_read(const hmp_checkpoints *checkpoints, hmp_archive *archive, hmp_path *path,
                          hmp_error *error);

// Whether the last write is still going on.
bool hmp_checkpoints_busy(hmp_checkpoints *checkpoints);

// Takes over the archive, and starts to write it once the last write is done.
void hmp_checkpoints_write(hmp_checkpoints *checkpoints, hmp_archive archive);

// Waits for the last write. Returns false if that or any before it failed.
bool hmp_checkpoints_flush(hmp_checkpoints *checkpoints, hmp_error *error);
