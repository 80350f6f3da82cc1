#include "common/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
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

hmp_path hmp_path_beside(const char *file, const char *name) {
  const char *slash = file && *name != '/' ? strrchr(file, '/') : NULL;
  hmp_path path;
  snprintf(path.text, sizeof path.text, "%.*s%s", slash ? (int)(slash + 1 - file) : 0,
           slash ? file : "", name);
  return path;
}

bool hmp_has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  return dot && !strcasecmp(dot + 1, extension);
}

static bool too_large(const char *path, size_t limit, hmp_error *error) {
  return HMP_FAIL(error, "%s: larger than the limit of %zu KiB", path, limit >> 10);
}

// Reads to the end instead of trusting a size, so that pipes work too.
static bool read_stream(hmp_bytes *contents, FILE *file, const char *path, size_t limit,
                        hmp_error *error) {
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
  if (ferror(file)) return HMP_FAIL(error, "%s: %s", path, strerror(cause));
  return too_large(path, limit, error);
}

bool hmp_file_read(hmp_bytes *contents, const char *path, size_t limit, hmp_error *error) {
  *contents = (hmp_bytes){};
  if (hmp_is_folder(path)) return HMP_FAIL(error, "%s: is a folder, not a file", path);
  struct stat status;
  if (stat(path, &status) == 0 && (size_t)status.st_size > limit)
    return too_large(path, limit, error);
  FILE *file = fopen(path, "rbe");
  if (!file) return HMP_FAIL(error, "%s: %s", path, strerror(errno));
  const bool ok = read_stream(contents, file, path, limit, error);
  fclose(file);
  return ok;
}

static bool replace(const char *path, const void *data, size_t size, int mode, hmp_error *error) {
  char *temporary = hmp_format("%s.partial", path);
  unlink(temporary);  // a leftover would keep its own permissions
  const int descriptor = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
  FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
  const bool ok = file && fwrite(data, 1, size, file) == size && fflush(file) == 0 &&
                  fsync(descriptor) == 0 && rename(temporary, path) == 0;
  if (!ok) {
    hmp_error_set(error, "cannot write %s: %s", path, strerror(errno));
    unlink(temporary);
  }
  if (file) fclose(file);
  free(temporary);
  return ok;
}

bool hmp_file_replace(const char *path, const void *data, size_t size, hmp_error *error) {
  return replace(path, data, size, 0666, error);
}

void hmp_file_last_line(char *line, int size, const char *path) {
  FILE *log = fopen(path, "re");
  if (!log) return;
  fseek(log, -4L * size, SEEK_END);
  while (fgets(line, size, log)) *strchrnul(line, '\n') = '\0';
  fclose(log);
}

char *hmp_skip_bom(char *text) {
  return text + (strncmp(text, "\xEF\xBB\xBF", 3) ? 0 : 3);
}

json_t *hmp_json_read(const char *path, hmp_error *error) {
  hmp_bytes bytes;
  if (!hmp_file_read(&bytes, path, 1 << 20, error)) return NULL;
  char *text = (char *)bytes.data;
  json_error_t cause;
  json_t *value = json_loads(hmp_skip_bom(text), 0, &cause);
  if (!value) hmp_error_set(error, "%s:%d: damaged, or not a file of hmp's", path, cause.line);
  free(bytes.data);
  return value;
}

json_t *hmp_json_string(const char *text) {
  json_t *string = json_string(text);
  if (string) return string;
  char *plain = hmp_format("%s", text);
  for (char *c = plain; *c; c++)
    if ((unsigned char)*c > 127) *c = '?';
  string = json_string(plain);
  free(plain);
  return string;
}

char *hmp_json_text(const json_t *value) {
  char *text = json_dumps(value, JSON_REAL_PRECISION(7));
  char *line = hmp_format("%s\n", text);
  free(text);
  return line;
}

bool hmp_json_write(const char *path, json_t *value, int mode, hmp_error *error) {
  char *text = hmp_json_text(value);
  const bool ok = replace(path, text, strlen(text), mode, error);
  free(text);
  json_decref(value);
  return ok;
}

bool hmp_make_folder(const char *path, hmp_error *error) {
  hmp_path part = hmp_path_in(path, "");
  for (char *slash = strchr(part.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (!hmp_is_folder(part.text) && mkdir(part.text, 0777) != 0 && errno != EEXIST)
      return HMP_FAIL(error, "cannot make the folder '%s': %s", path, strerror(errno));
    *slash = '/';
  }
  return true;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
  return remove(path);
}

void hmp_remove_tree(const char *folder) {
  nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

hmp_path hmp_path_in(const char *folder, const char *name) {
  hmp_path path;
  snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
  return path;
}

hmp_path hmp_numbered_file(const char *folder, int64_t number, const char *extension) {
  char name[64];
  snprintf(name, sizeof name, "%08ld.%s", number, extension);
  return hmp_path_in(folder, name);
}

static int compare_numbers(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

int64_t *hmp_numbered_files(int *count, const char *folder, const char *extension) {
  int64_t *numbers = hmp_grow(NULL, 0, sizeof *numbers);
  *count = 0;
  DIR *listing = opendir(folder);
  for (const struct dirent *entry; listing && (entry = readdir(listing));) {
    const int64_t number = strtoll(entry->d_name, NULL, 10);
    if (number <= 0 || number > INT32_MAX ||
        strcmp(hmp_numbered_file("", number, extension).text + 1, entry->d_name) != 0)
      continue;
    numbers = hmp_grow(numbers, *count, sizeof *numbers);
    numbers[(*count)++] = number;
  }
  if (listing) closedir(listing);
  qsort(numbers, *count, sizeof *numbers, compare_numbers);
  return numbers;
}

char *hmp_path_beside_program(const char *name) {
  char program[PATH_MAX] = ".";
  uv_exepath(program, &(size_t){sizeof program});
  return hmp_format("%s/%s", dirname(program), name);
}
