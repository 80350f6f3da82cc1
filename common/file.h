// Whole files, read with a limit and written so that a crash leaves the old file or the new one.
#pragma once

#include <jansson.h>
#include <limits.h>

#include "common/base.h"

typedef struct {
  uint8_t *data;  // release with free()
  size_t size;
} hmp_bytes;

// One that is cut short is still too long for the kernel, so it never names another file.
typedef struct {
  char text[PATH_MAX + 1];
} hmp_path;

hmp_path hmp_path_in(const char *folder, const char *name);

// `name` if it is absolute, and else that in the folder of `file`, which may be NULL.
hmp_path hmp_path_beside(const char *file, const char *name);

// In any letter case.
bool hmp_has_extension(const char *path, const char *extension);

// A NUL follows the data, so that text can be used as a string.
bool hmp_file_read(hmp_bytes *contents, const char *path, size_t limit, hmp_error *error);

// Writes a temporary file beside `path`, syncs it and renames it.
bool hmp_file_replace(const char *path, const void *data, size_t size, hmp_error *error);

// Leaves `line` as it is if the file has none.
void hmp_file_last_line(char *line, int size, const char *path);

char *hmp_skip_bom(char *text);

// The error never quotes the file, which may be a key. Release the result with json_decref().
json_t *hmp_json_read(const char *path, hmp_error *error);
// As hmp_file_replace, with these permissions. It releases `value`.
bool hmp_json_write(const char *path, json_t *value, int mode, hmp_error *error);

// JSON holds only UTF-8, so any other text loses its bytes above 127.
json_t *hmp_json_string(const char *text);

// One line, with its newline; release with free().
char *hmp_json_text(const json_t *value);

bool hmp_is_folder(const char *path);

// With its parents, unless it exists. A failure also leaves its errno.
bool hmp_make_folder(const char *path, hmp_error *error);

void hmp_remove_tree(const char *folder);

// Files named by a number and an extension, such as 00000012.log.
hmp_path hmp_numbered_file(const char *folder, int64_t number, const char *extension);
// Their numbers, rising; release with free().
int64_t *hmp_numbered_files(int *count, const char *folder, const char *extension);

// A path beside the running program; release with free().
char *hmp_path_beside_program(const char *name);
