#include "common/file.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

bool hmp_is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

// Reads to the end instead of asking for the size, so that pipes work too.
static bool read_stream(hmp_bytes *contents, FILE *file, size_t limit, hmp_error *error) {
  FILE *sink = open_memstream((char **)&contents->data, &contents->size);
  char piece[1 << 16];
  size_t total = 0;
  while (total <= limit && !feof(file) && !ferror(file))
    total += fwrite(piece, 1, fread(piece, 1, sizeof piece, file), sink);
  const int cause = errno;
  fclose(sink);
  if (!ferror(file) && total <= limit) return true;
  free(contents->data);
  *contents = (hmp_bytes){};
  if (ferror(file)) return HMP_FAIL(error, "%s", strerror(cause));
  return HMP_FAIL(error, "larger than the limit of %zu KiB", limit >> 10);
}

bool hmp_file_read(hmp_bytes *contents, const char *path, size_t limit, hmp_error *error) {
  *contents = (hmp_bytes){};
  if (hmp_is_folder(path)) return HMP_FAIL(error, "%s: is a folder, not a file", path);
  FILE *file = fopen(path, "rbe");
  if (!file) return HMP_FAIL(error, "%s: %s", path, strerror(errno));
  const bool ok = read_stream(contents, file, limit, error);
  fclose(file);
  return ok || HMP_FAIL_IN(error, "%s", path);
}

bool hmp_file_replace(const char *path, const void *data, size_t size, hmp_error *error) {
  char *temporary = hmp_format("%s.partial", path);
  FILE *file = fopen(temporary, "wbe");
  bool ok = file && fwrite(data, 1, size, file) == size && fflush(file) == 0 &&
            fsync(fileno(file)) == 0 && rename(temporary, path) == 0;
  if (!ok) {
    hmp_error_set(error, "cannot write %s: %s", path, strerror(errno));
    unlink(temporary);
  }
  if (file) fclose(file);
  free(temporary);
  return ok;
}

char *hmp_path_beside_program(const char *name) {
  char program[PATH_MAX] = ".";
  uv_exepath(program, &(size_t){sizeof program});
  return hmp_format("%s/%s", dirname(program), name);
}
