// Moves state into a checkpoint, or back out of one. Each owner of state lists its fields once, in
// a function that serves both directions.
#pragma once

#include "common/base.h"

typedef struct Hmp__Checkpoint Hmp__Checkpoint;

typedef struct {
  Hmp__Checkpoint *checkpoint;
  bool loading;
  size_t next;  // the field to load
  bool failed;  // from then on, loading changes nothing
  hmp_error error;
} hmp_archive;

// An empty archive, to save into.
hmp_archive hmp_archive_new(const char *config);
bool hmp_archive_write(const hmp_archive *archive, const char *path, hmp_error *error);

// An archive to load from.
bool hmp_archive_read(hmp_archive *archive, const char *path, hmp_error *error);
const char *hmp_archive_config(const hmp_archive *archive);

void hmp_archive_free(hmp_archive *archive);

// `name` must outlast the archive. Loading fails unless the next field has this name and size.
void hmp_archive_bytes(hmp_archive *archive, const char *name, void *data, size_t size);
#define HMP_ARCHIVE(archive, name, value) hmp_archive_bytes(archive, name, &(value), sizeof(value))

// In either direction, these also fail on a value that is not finite, or not from 0 to `most`.
void hmp_archive_floats(hmp_archive *archive, const char *name, float *values, size_t count);
void hmp_archive_doubles(hmp_archive *archive, const char *name, double *values, size_t count);
int64_t hmp_archive_count(hmp_archive *archive, const char *name, int64_t value, int64_t most);

#define HMP_LARGEST_COUNT ((int64_t)1 << 60)
