// Real processes, started through the shell with the built programs on PATH.
#pragma once

#include <jansson.h>
#include <sys/types.h>

#include "common/net/address.h"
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

// A command: in both files of the folder `run`, every row is whole, and steps, updates and time
// never fall.
#define CSV_FILES_ARE_IN_ORDER                                                                    \
  "for f in run/*.csv; do awk -F, 'NR == 1 { n = NF; next } NF != n || $1 < s || $2 < u || $3 < " \
  "t { print; exit 1 } { s = $1; u = $2; t = $3 }' $f || exit; done"

// The standard output of a command that must succeed.
const char *output_of(const char *command);
json_t *json_of(const char *command);
double number_of(const json_t *object, const char *key);

// Waits until the run in the folder `run` has a metric of at least `least`; returns its stats.
json_t *await_metric(const char *key, double least);

// Waits until that run has this text for a key; "" stands for null.
json_t *await_text(const char *key, const char *text);

// Waits until a file has this text.
void await_in_file(const char *path, const char *text);

// The first process of a role that stats list, or 0.
pid_t pid_of(const json_t *stats, const char *role);

// Signals that process, which must exist, and returns it.
pid_t signal_role(const json_t *stats, const char *role, int signal);

// Whether any process that stats list still runs, after a few seconds' grace.
bool any_survivor(const json_t *stats);
