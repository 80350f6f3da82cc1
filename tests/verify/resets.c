// Whether recorded statistics of first observations could have come from a task's own resets.
// The bounds are wide enough for every dimension of every task to pass by more than luck.
#include <math.h>
#include <stdlib.h>

#include "actor/tasks/environment.h"
#include "tests/verify/verify.h"

enum { RESETS = 2000, SIGMAS = 6 };

typedef struct {
  double mean, std, min, max, count;
} recorded;

// Returns the statistic that does not fit, or NULL.
static const char *misfit(double *values, recorded theirs) {
  hmp_sort(values, RESETS);
  double mean = 0;
  double variance = 0;
  double fourth = 0;
  for (int i = 0; i < RESETS; i++) mean += values[i] / RESETS;
  for (int i = 0; i < RESETS; i++) {
    variance += pow(values[i] - mean, 2) / RESETS;
    fourth += pow(values[i] - mean, 4) / RESETS;
  }
  const double rounding = 1e-5 * (1 + fabs(mean));
  const double spread = SIGMAS * sqrt(1 / theirs.count + 1.0 / RESETS);
  // Their extremes lie beyond most of our values, and not far beyond all, unless tails are heavy.
  const int most = (int)fmin(RESETS * 20 / theirs.count, RESETS - 1);
  const double kurtosis = variance > 0 ? fourth / (variance * variance) : 0;
  const double reach = rounding + 0.1 * kurtosis * (values[RESETS - 1] - values[0]);
  if (!(theirs.min <= values[most] + rounding && theirs.min >= values[0] - reach)) return "min";
  if (!(theirs.max >= values[RESETS - 1 - most] - rounding &&
        theirs.max <= values[RESETS - 1] + reach))
    return "max";
  // One rare outlier of theirs may shift their moments this much.
  const double outlier = fmax(theirs.max - mean, mean - theirs.min);
  if (!(fabs(theirs.mean - mean) <= rounding + spread * sqrt(variance) + outlier / theirs.count))
    return "mean";
  const double allowed = spread * sqrt(fmax(0, fourth - variance * variance)) +
                         (outlier * outlier + SIGMAS * SIGMAS * variance) / theirs.count;
  return fabs(theirs.std * theirs.std - variance) <= rounding * rounding + allowed ? NULL : "std";
}

static double entry(const json_t *statistics, const char *name, int index) {
  const json_t *value = json_array_get(lookup(statistics, name), index);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

bool verify_resets(hmp_environment *environment, const json_t *statistics, int size,
                   hmp_error *error) {
  double (*values)[RESETS] = hmp_allocate(size, sizeof *values);
  float *observation = HMP_NEW(float, size);
  for (int i = 0; i < RESETS; i++) {
    hmp_environment_reset(environment);
    hmp_environment_observe(environment, observation);
    for (int s = 0; s < size; s++) values[s][i] = observation[s];
  }
  bool ok = true;
  for (int s = 0; ok && s < size; s++) {
    const char *name =
        misfit(values[s], (recorded){entry(statistics, "mean", s), entry(statistics, "std", s),
                                     entry(statistics, "min", s), entry(statistics, "max", s),
                                     number_at(statistics, "count")});
    if (name) ok = HMP_FAIL(error, "after a reset, the %s of observation[%d] differs", name, s);
  }
  free(observation);
  free(values);
  return ok;
}
