#include "deploy/experiments/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "common/base.h"
#include "common/random.h"

enum { RESAMPLES = 2000 };

// It sorts the values. A quarter is rounded down, as SciPy's trimmed mean does.
static double interquartile_mean(double *values, int count) {
  hmp_sort(values, count);
  double sum = 0;
  const int cut = count / 4;
  for (int i = cut; i < count - cut; i++) sum += values[i];
  return sum / (count - 2 * cut);
}

// With replacement, or else as they are if `random` is NULL.
static void draw(double *out, const hmp_stratum *strata, int count, hmp_random *random) {
  for (const hmp_stratum *s = strata; s < strata + count; s++)
    for (int i = 0; i < s->count; i++)
      *out++ = s->values[random ? (int)hmp_random_below(random, s->count) : i];
}

hmp_summary hmp_summarize(const hmp_stratum *strata, int count) {
  hmp_summary summary = {.iqm = NAN, .low = NAN, .high = NAN};
  int filled = 0;
  for (const hmp_stratum *s = strata; s < strata + count; s++) {
    summary.count += s->count;
    filled += s->count > 0;
    for (int i = 0; i < s->count; i++) summary.mean += s->values[i] / s->count;
  }
  summary.mean = filled ? summary.mean / filled : NAN;
  if (!filled) return summary;
  double *values = HMP_NEW(double, summary.count);
  draw(values, strata, count, NULL);
  summary.iqm = interquartile_mean(values, summary.count);
  if (summary.count > filled) {
    double means[RESAMPLES];
    hmp_random random = {1};
    for (int i = 0; i < RESAMPLES; i++) {
      draw(values, strata, count, &random);
      means[i] = interquartile_mean(values, summary.count);
    }
    hmp_sort(means, RESAMPLES);
    summary.low = means[RESAMPLES / 40];
    summary.high = means[RESAMPLES - 1 - RESAMPLES / 40];
  }
  free(values);
  return summary;
}
