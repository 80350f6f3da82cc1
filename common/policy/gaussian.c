// N: parameters mean[D] and std[D]. Samples are not clipped.
#include <string.h>

#include "common/policy/distribution.h"

static const float HALF_LOG_2PI = 0.91893853F;

HMP_KERNEL static void sample(hmp_row *actions, const hmp_component *c, hmp_parameters p,
                              const hmp_row *uniforms, int count) {
  for (int n = 0, at = 0; n < count; n++)
    for (int d = 0; d < c->dimensions; d++, at++)
      HMP_EACH_LANE (i)
        actions[at][i] = p.first[d][i] + p.second[d][i] * hmp_normal_quantile(uniforms[at][i]);
}

static void greedy(hmp_row *action, const hmp_component *c, hmp_parameters p) {
  memcpy(action, p.first, c->dimensions * sizeof(hmp_row));
}

static hmp_value greedy_graph(hmp_graph *, const hmp_component *, hmp_value mean, hmp_value) {
  return mean;
}

HMP_KERNEL static void log_density(hmp_row *out, const hmp_component *c, hmp_parameters p,
                                   const hmp_row *actions, int count) {
  memset(out, 0, count * sizeof(hmp_row));
  for (int d = 0; d < c->dimensions; d++) {
    hmp_row precision;
    hmp_row log_peak;
    HMP_EACH_LANE (i) {
      precision[i] = 1 / p.second[d][i];
      log_peak[i] = -hmp_log_of(p.second[d][i]) - HALF_LOG_2PI;
    }
    for (int n = 0, at = d; n < count; n++, at += c->dimensions) {
      HMP_EACH_LANE (i) {
        const float z = (actions[at][i] - p.first[d][i]) * precision[i];
        out[n][i] += log_peak[i] - 0.5F * z * z;
      }
    }
  }
}

HMP_KERNEL static void log_density_gradient(hmp_row *gradient, const hmp_component *c,
                                            hmp_parameters p, int which, const hmp_row *actions,
                                            const hmp_row *weights, int count) {
  gradient += which ? c->dimensions : 0;
  for (int d = 0; d < c->dimensions; d++) {
    hmp_row precision;
    hmp_row sum = {};
    HMP_EACH_LANE (i) precision[i] = 1 / p.second[d][i];
    for (int n = 0, at = d; n < count; n++, at += c->dimensions) {
      HMP_EACH_LANE (i) {
        const float z = (actions[at][i] - p.first[d][i]) * precision[i];
        sum[i] += weights[n][i] * (which ? z * z - 1 : z);
      }
    }
    HMP_EACH_LANE (i) gradient[d][i] += sum[i] * precision[i];
  }
}

HMP_KERNEL static void kl(hmp_row out[2], hmp_row *gradient, const hmp_component *c,
                          hmp_parameters target, hmp_parameters online, const hmp_row scales[2]) {
  hmp_row *std_gradient = gradient + c->dimensions;
  for (int d = 0; d < c->dimensions; d++) {
    HMP_EACH_LANE (i) {
      const float std0 = target.second[d][i];
      const float std = online.second[d][i];
      const float shift = (online.first[d][i] - target.first[d][i]) / std0;
      out[0][i] += 0.5F * shift * shift;
      gradient[d][i] += scales[0][i] * shift / std0;
      // In terms of std0 / std - 1, because the bound on this KL is near float's rounding error.
      const float excess = (std0 - std) / std;
      out[1][i] += excess - hmp_log1p(excess) + 0.5F * excess * excess;
      std_gradient[d][i] -= scales[1][i] * excess * (excess + 2) / std;
    }
  }
}

HMP_KERNEL static void entropy(hmp_row out, hmp_row *gradient, const hmp_component *c,
                               hmp_parameters p, const hmp_row scale) {
  hmp_row *std_gradient = gradient + c->dimensions;
  for (int d = 0; d < c->dimensions; d++) {
    HMP_EACH_LANE (i) {
      out[i] += hmp_log_of(p.second[d][i]) + HALF_LOG_2PI + 0.5F;
      std_gradient[d][i] += scale[i] / p.second[d][i];
    }
  }
}

const hmp_distribution hmp_gaussian = {
    .links = {{.kind = HMP_LINK_TANH}, {.kind = HMP_LINK_POSITIVE}},
    .sample = sample,
    .greedy = greedy,
    .greedy_graph = greedy_graph,
    .log_density = log_density,
    .log_density_gradient = log_density_gradient,
    .kl = kl,
    .entropy = entropy,
};
