// What nearly every file needs: errors, allocation, time and a few macros.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define HMP_LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define HMP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HMP_MAX(a, b) ((a) > (b) ? (a) : (b))
#define HMP_QUOTE(tokens) #tokens
#define HMP_TEXT(macro) HMP_QUOTE(macro)
#define HMP_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// A function that can fail returns false or NULL and describes the cause here, for a user to read.
typedef struct {
  char text[1024];
} hmp_error;

void hmp_error_set(hmp_error *error, const char *format, ...) HMP_PRINTF(2);
// Puts "context: " before the error's text.
void hmp_error_prefix(hmp_error *error, const char *format, ...) HMP_PRINTF(2);

// For `return HMP_FAIL(error, ...)`.
#define HMP_FAIL(...) (hmp_error_set(__VA_ARGS__), false)
#define HMP_FAIL_IN(...) (hmp_error_prefix(__VA_ARGS__), false)

// Zeroed and aligned to a cache line; release with free(). Ends the process if memory runs out.
void *hmp_allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
#define HMP_NEW(type, count) ((type *)hmp_allocate(count, sizeof(type)))

// realloc(), which likewise ends the process.
void *hmp_reallocate(void *memory, size_t bytes) __attribute__((returns_nonnull));
// Makes room for one more in an array of `count` that has only ever grown this way.
void *hmp_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

// A formatted string; release with free().
char *hmp_format(const char *format, ...) HMP_PRINTF(1) __attribute__((returns_nonnull));

// Rising.
void hmp_sort(double *values, size_t count);

// Seconds on a monotonic clock.
double hmp_now(void);

// One line with the time of day, on standard error or the file given to hmp_log_to.
void hmp_log(const char *format, ...) HMP_PRINTF(1);
void hmp_log_to(FILE *file);

// A line of the log that the user should see too, on the descriptor given to hmp_notices_to.
void hmp_notice(const char *format, ...) HMP_PRINTF(1);
void hmp_notices_to(int descriptor);

static inline int hmp_divide_up(int dividend, int divisor) {
  return (dividend + divisor - 1) / divisor;
}
