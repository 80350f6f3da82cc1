#include "common/archive.h"

#include <stdlib.h>
#include <string.h>

#include "common/nn/vector.h"
#include "common/sealed.h"
#include "proto/storage.pb-c.h"

typedef Hmp__Checkpoint__Field field;

static const hmp_file_format FORMAT = {"checkpoint", "HMPCHECK", 1, &hmp__checkpoint__descriptor};

hmp_archive hmp_archive_new(const char *config) {
  Hmp__Checkpoint *checkpoint = HMP_NEW(Hmp__Checkpoint, 1);
  hmp__checkpoint__init(checkpoint);
  checkpoint->config = hmp_format("%s", config);
  return (hmp_archive){.checkpoint = checkpoint};
}

bool hmp_archive_write(const hmp_archive *archive, const char *path, hmp_error *error) {
  return hmp_sealed_write(path, &FORMAT, archive->checkpoint, error);
}

bool hmp_archive_read(hmp_archive *archive, const char *path, hmp_error *error) {
  *archive = (hmp_archive){.checkpoint = hmp_sealed_read(path, &FORMAT, error), .loading = true};
  return archive->checkpoint != NULL;
}

const char *hmp_archive_config(const hmp_archive *archive) {
  return archive->checkpoint->config;
}

void hmp_archive_free(hmp_archive *archive) {
  Hmp__Checkpoint *checkpoint = archive->checkpoint;
  if (checkpoint && !archive->loading) {
    for (size_t i = 0; i < checkpoint->n_fields; i++) free(checkpoint->fields[i]);
    free((void *)checkpoint->fields);
    free(checkpoint->config);
  }
  free(checkpoint);
  archive->checkpoint = NULL;
}

static void save(Hmp__Checkpoint *checkpoint, const char *name, const void *data, size_t size) {
  field *saved = hmp_allocate(1, sizeof(field) + size);
  hmp__checkpoint__field__init(saved);
  saved->name = (char *)name;
  saved->data = (ProtobufCBinaryData){size, memcpy(saved + 1, data, size)};
  checkpoint->fields = (field **)hmp_grow((void *)checkpoint->fields, checkpoint->n_fields,
                                          sizeof *checkpoint->fields);
  checkpoint->fields[checkpoint->n_fields++] = saved;
}

static void require(hmp_archive *archive, bool holds, const char *name, const char *fault) {
  if (holds || archive->failed) return;
  archive->failed = true;
  hmp_error_set(&archive->error, "its '%s' is %s", name, fault);
}

void hmp_archive_bytes(hmp_archive *archive, const char *name, void *data, size_t size) {
  Hmp__Checkpoint *checkpoint = archive->checkpoint;
  if (!archive->loading) {
    save(checkpoint, name, data, size);
    return;
  }
  const field *next =
      archive->next < checkpoint->n_fields ? checkpoint->fields[archive->next++] : NULL;
  require(archive, next && !strcmp(next->name, name), name, "missing");
  require(archive, next && next->data.len == size, name, "of another size");
  if (next && !archive->failed && size > 0) memcpy(data, next->data.data, size);
}

void hmp_archive_floats(hmp_archive *archive, const char *name, float *values, size_t count) {
  hmp_archive_bytes(archive, name, values, sizeof *values * count);
  require(archive, hmp_all_finite(values, count), name, "not finite");
}

void hmp_archive_doubles(hmp_archive *archive, const char *name, double *values, size_t count) {
  hmp_archive_bytes(archive, name, values, sizeof *values * count);
  for (size_t i = 0; i < count; i++) require(archive, isfinite(values[i]), name, "not finite");
}

int64_t hmp_archive_count(hmp_archive *archive, const char *name, int64_t value, int64_t most) {
  int64_t stored = value;
  HMP_ARCHIVE(archive, name, stored);
  require(archive, stored >= 0 && stored <= most, name, "out of range");
  return archive->failed ? value : stored;
}
