#include "common/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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

char *hmp_format(const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) out_of_memory();
  return text;
}

double hmp_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static FILE *log_file;

void hmp_log_to(FILE *file) {
  log_file = file;
}

void hmp_log(const char *format, ...) {
  char stamp[32];
  char line[2048];
  const time_t now = time(NULL);
  strftime(stamp, sizeof stamp, "%F %T", localtime_r(&now, &(struct tm){}));
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  FILE *out = log_file ? log_file : stderr;
  fprintf(out, "%s %s\n", stamp, line);
  fflush(out);
}
