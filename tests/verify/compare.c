#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/verify/verify.h"

json_t *lookup(const json_t *object, const char *path) {
  for (const char *dot; (dot = strchr(path, '.')); path = dot + 1)
    object = json_object_getn(object, path, dot - path);
  return json_object_get(object, path);
}

double number_at(const json_t *object, const char *path) {
  const json_t *value = lookup(object, path);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

// NOLINTNEXTLINE(misc-no-recursion): jansson limits the depth.
static size_t collect(double *out, size_t room, size_t found, const json_t *value) {
  if (json_is_array(value)) {
    for (size_t i = 0; i < json_array_size(value); i++)
      found = collect(out, room, found, json_array_get(value, i));
    return found;
  }
  if (!json_is_number(value)) return found;
  if (found < room) out[found] = json_number_value(value);
  return found + 1;
}

bool flatten(double *out, size_t count, const json_t *values, const char *name, hmp_error *error) {
  const size_t found = collect(out, count, 0, values);
  return found == count ||
         HMP_FAIL(error, "%s has %zu numbers, and hmp has %zu", name, found, count);
}

bool expect(const char *name, const double *actual, size_t count, const json_t *expected,
            tolerance allowed, hmp_error *error) {
  double *values = HMP_NEW(double, count);
  bool ok = flatten(values, count, expected, name, error);
  for (size_t i = 0; ok && i < count; i++)
    if (!(fabs(actual[i] - values[i]) <= allowed.absolute + allowed.relative * fabs(values[i])))
      ok = HMP_FAIL(error, "%s[%zu] is %.12g, expected %.12g", name, i, actual[i], values[i]);
  free(values);
  return ok;
}
