// Checks of the product against recorded references. Each takes one parsed file.
#pragma once

#include <jansson.h>

#include "common/base.h"

bool verify_update(const json_t *reference, hmp_error *error);
bool verify_task(const json_t *reference, hmp_error *error);

typedef struct hmp_environment hmp_environment;
bool verify_resets(hmp_environment *environment, const json_t *statistics, int size,
                   hmp_error *error);

bool is_metaworld(const hmp_environment *environment);
bool starts_at_reset(const json_t *segment);
bool verify_metaworld_constants(hmp_environment *environment, const json_t *constants,
                                hmp_error *error);

// Loads a segment's task state, once its physics is restored.
bool restore_metaworld(hmp_environment *environment, const json_t *segment, hmp_error *error);

// Resets with a segment's random vector, and checks the task state that results.
bool repeat_metaworld_reset(hmp_environment *environment, const json_t *segment, hmp_error *error);

typedef struct {
  double relative, absolute;
} tolerance;

static const tolerance RECORDED = {1e-8, 1e-8};  // of a task's trajectories

// Follows a path such as "expected.gradient.first". NULL if there is nothing there.
json_t *lookup(const json_t *object, const char *path);
double number_at(const json_t *object, const char *path);  // NaN if there is none

// Copies the numbers in nested arrays into `out`. Fails unless there are exactly `count`.
bool flatten(double *out, size_t count, const json_t *values, const char *name, hmp_error *error);

bool expect(const char *name, const double *actual, size_t count, const json_t *expected,
            tolerance allowed, hmp_error *error);
