#include "common/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

[[noreturn]] static void out_of_memory(void) {
  hmp_log("out of memory");
  exit(1);
}

void hmp_error_set(hmp_error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error->text, sizeof error->text, format, arguments);
  va_end(arguments);
}

void hmp_error_prefix(hmp_error *error, const char *format, ...) {
  const hmp_error cause = *error;
  char context[sizeof cause.text / 2];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(context, sizeof context, format, arguments);
  va_end(arguments);
  hmp_error_set(error, "%s: %s", context, cause.text);
}

void *hmp_allocate(size_t count, size_t size) {
  void *memory = NULL;
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || posix_memalign(&memory, 64, HMP_MAX(bytes, 1)))
    out_of_memory();
  return memset(memory, 0, bytes);
}

void *hmp_reallocate(void *memory, size_t bytes) {
  void *moved = realloc(memory, HMP_MAX(bytes, 1));
  if (!moved) out_of_memory();
  return moved;
}

void *hmp_grow(void *array, size_t count, size_t size) {
  return count & (count - 1) ? array : hmp_reallocate(array, HMP_MAX(1, 2 * count) * size);
}

char *hmp_format(const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) out_of_memory();
  return text;
}

static int rising(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void hmp_sort(double *values, size_t count) {
  qsort(values, count, sizeof *values, rising);
}

double hmp_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static FILE *log_file;
static int notices = -1;

void hmp_log_to(FILE *file) {
  log_file = file;
}

void hmp_notices_to(int descriptor) {
  notices = descriptor;
}

static void write_line(bool notice, const char *format, va_list arguments) {
  char stamp[32];
  char line[2048];
  const time_t now = time(NULL);
  strftime(stamp, sizeof stamp, "%F %T", localtime_r(&now, &(struct tm){}));
  vsnprintf(line, sizeof line, format, arguments);
  // Text from other machines must not forge lines or drive a terminal.
  for (char *c = line; *c; c++)
    if ((unsigned char)*c < ' ') *c = ' ';
  FILE *out = log_file ? log_file : stderr;
  fprintf(out, "%s %s\n", stamp, line);
  fflush(out);
  // On a terminal it replaces the progress bar, which is then drawn below.
  if (notice && notices >= 0) dprintf(notices, "%s%s\n", isatty(notices) ? "\r\033[K" : "", line);
}

void hmp_log(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_line(false, format, arguments);
  va_end(arguments);
}

void hmp_notice(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_line(true, format, arguments);
  va_end(arguments);
}
