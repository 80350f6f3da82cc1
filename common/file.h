// Whole files, read with a limit and written so that a crash leaves the old file or the new one.
#pragma once

#include "common/base.h"

typedef struct {
  uint8_t *data;  // release with free()
  size_t size;
} hmp_bytes;

// A NUL follows the data, so that text can be used as a string.
bool hmp_file_read(hmp_bytes *contents, const char *path, size_t limit, hmp_error *error);

// Writes a temporary file beside `path`, syncs it and renames it.
bool hmp_file_replace(const char *path, const void *data, size_t size, hmp_error *error);

bool hmp_is_folder(const char *path);

// A path beside the running program; release with free().
char *hmp_path_beside_program(const char *name);
