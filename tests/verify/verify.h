// Checks of the product against recorded references. Each takes one parsed file.
#pragma once

#include <jansson.h>

#include "common/base.h"

bool verify_update(const json_t *reference, hmp_error *error);
bool verify_task(const json_t *reference, hmp_error *error);

typedef struct hmp_environment hmp_environment;
bool verify_resets(hmp_environment *environment, const json_t *statistics, int size,
                   hmp_error *error);

typedef struct {
  double relative, absolute;
} tolerance;

// Follows a path such as "expected.gradient.first". NULL if there is nothing there.
json_t *lookup(const json_t *object, const char *path);
double number_at(const json_t *object, const char *path);  // NaN if there is none

// Copies the numbers in nested arrays into `out`. Fails unless there are exactly `count`.
bool flatten(double *out, size_t count, const json_t *values, const char *name, hmp_error *error);

bool expect(const char *name, const double *actual, size_t count, const json_t *expected,
            tolerance allowed, hmp_error *error);
