#include "learner/e_step.h"

#include <stddef.h>

#include "common/base.h"

enum { MOST_STEPS = 40 };
// If ties keep the KL below epsilon, the temperature comes to rest on the lower bound.
static const double LOG_BOUNDS[2] = {-16, 30};

typedef struct {
  double kl;
  double slope;  // minus its derivative by log(temperature): the variance of Q / temperature
} divergence;

HMP_KERNEL static void subtract_largest(hmp_e_step_data data) {
  hmp_row *q = data.q;
  for (int block = 0; block < data.blocks; block++, q += data.samples) {
    hmp_row largest;
    HMP_EACH_LANE (i) largest[i] = q[0][i];
    for (int n = 1; n < data.samples; n++)
      HMP_EACH_LANE (i) largest[i] = hmp_max(largest[i], q[n][i]);
    for (int n = 0; n < data.samples; n++)
      HMP_EACH_LANE (i) q[n][i] -= largest[i];
  }
}

HMP_KERNEL static divergence weigh(hmp_e_step_data data, float temperature) {
  const float sharpness = 1 / temperature;
  const float share = 1 / (float)data.samples;
  hmp_row kl = {};
  hmp_row variance = {};
  hmp_row states = {};
  for (ptrdiff_t block = 0; block < data.blocks; block++) {
    const hmp_row *q = data.q + block * data.samples;
    hmp_row *weights = data.weights + block * data.samples;
    hmp_row total = {};
    hmp_row first = {};
    hmp_row second = {};
    for (int n = 0; n < data.samples; n++) {
      HMP_EACH_LANE (i) {
        const float x = hmp_max(q[n][i] * sharpness, -80);
        weights[n][i] = hmp_exp(x);
        total[i] += weights[n][i];
        first[i] += weights[n][i] * x;
        second[i] += weights[n][i] * x * x;
      }
    }
    HMP_EACH_LANE (i) {
      const float mask = data.mask[block][i];
      const float mean = first[i] / total[i];
      kl[i] += mask * (mean - hmp_log_of(total[i] * share));
      variance[i] += mask * (second[i] / total[i] - mean * mean);
      states[i] += mask;
      total[i] = mask / total[i];
    }
    for (int n = 0; n < data.samples; n++)
      HMP_EACH_LANE (i) weights[n][i] *= total[i];
  }
  const float count = hmp_row_sum(states);
  return (divergence){hmp_row_sum(kl) / count, hmp_row_sum(variance) / count};
}

// Newton's method on log KL against log temperature, which is nearly a line, inside a bracket.
float hmp_e_step(hmp_e_step_data data, float epsilon, float temperature) {
  subtract_largest(data);
  double low = LOG_BOUNDS[0];
  double high = LOG_BOUNDS[1];
  double at = logf(temperature);
  for (int steps = 1;; steps++) {
    temperature = (float)exp(at);
    const divergence found = weigh(data, temperature);
    if (found.kl > epsilon)
      low = at;
    else
      high = at;
    const double step = log(found.kl / epsilon) * found.kl / found.slope;
    if (fabs(step) < 2e-5 || high - low < 2e-5 || steps == MOST_STEPS) return temperature;
    at = at + step > low && at + step < high ? at + step : (low + high) / 2;
  }
}
