// Real processes, started through the shell with the built programs on PATH.
#pragma once

#include <jansson.h>
#include <sys/types.h>

#include "tests/test.h"

typedef struct {
  int status;  // the exit status, or 128 plus the signal
  char out[1 << 15], err[1 << 15];
} outcome;

// The process leads a group of its own, as a terminal's job does.
pid_t start(const char *command);
// Both results last until the next call of either.
const outcome *finish(pid_t process);
const outcome *run(const char *command);

#define assert_status(result, expected)                                              \
  ck_assert_msg((result)->status == (expected), "status %d: %s%s", (result)->status, \
                (result)->out, (result)->err)

// The standard output of a command that must succeed.
const char *output_of(const char *command);
json_t *json_of(const char *command);
double number_of(const json_t *object, const char *key);

// Waits until the run in the folder `run` has a metric of at least `least`; returns its stats.
json_t *await_metric(const char *key, double least);

// Whether any process that stats list still runs, after a few seconds' grace.
bool any_survivor(const json_t *stats);
