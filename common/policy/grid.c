#include "common/policy/grid.h"

#include <string.h>

// One dimension's probabilities.
typedef struct {
  alignas(64) hmp_row p[HMP_MAX_BINS];
  hmp_row log_p[HMP_MAX_BINS];
} histogram;

HMP_INLINE void fill(histogram *h, const hmp_component *c, hmp_parameters p, int dimension) {
  hmp_row log_total;
  c->distribution->bin_logits(h->log_p, c, p, dimension);
  hmp_softmax(h->p, log_total, h->log_p, c->bins);
  for (int k = 0; k < c->bins; k++)
    HMP_EACH_LANE (i) h->log_p[k][i] -= log_total[i];
}

// In grid spacings from the point at -1.
HMP_INLINE float position_of(float action, float last_bin) {
  return (action + 1) * 0.5F * last_bin;
}

// In this order, the bounds also turn NaN into a bin.
HMP_INLINE float nearest_bin(float position, float last_bin) {
  return (float)(int)(hmp_min(hmp_max(position, 0), last_bin) + 0.5F);
}

HMP_KERNEL void hmp_grid_sample(hmp_row *actions, const hmp_component *c, hmp_parameters p,
                                const hmp_row *uniforms, int count) {
  const float last_bin = (float)(c->bins - 1);
  for (int d = 0; d < c->dimensions; d++) {
    histogram h;
    fill(&h, c, p, d);
    for (int k = 1; k < c->bins; k++)
      HMP_EACH_LANE (i) h.p[k][i] += h.p[k - 1][i];
    for (int n = 0, at = d; n < count; n++, at += c->dimensions) {
      hmp_row bin = {};
      for (int k = 0; k < c->bins - 1; k++)
        HMP_EACH_LANE (i) bin[i] += h.p[k][i] < uniforms[at][i] ? 1.0F : 0.0F;
      HMP_EACH_LANE (i) actions[at][i] = 2 * bin[i] / last_bin - 1;
    }
  }
}

// The likeliest bin.
HMP_KERNEL void hmp_grid_greedy(hmp_row *action, const hmp_component *c, hmp_parameters p) {
  for (int d = 0; d < c->dimensions; d++) {
    hmp_row logits[HMP_MAX_BINS];
    c->distribution->bin_logits(logits, c, p, d);
    HMP_EACH_LANE (i) action[d][i] = -1;
    for (int k = 1; k < c->bins; k++) {
      const float point = hmp_grid_point(c, k);
      HMP_EACH_LANE (i) {
        action[d][i] = logits[k][i] > logits[0][i] ? point : action[d][i];
        logits[0][i] = hmp_max(logits[0][i], logits[k][i]);
      }
    }
  }
}

HMP_KERNEL void hmp_grid_log_density(hmp_row *out, const hmp_component *c, hmp_parameters p,
                                     const hmp_row *actions, int count) {
  const float last_bin = (float)(c->bins - 1);
  const float tolerance = c->tolerance;
  const float log_width = c->normalize_bins ? hmp_log_of(4 * tolerance / last_bin) : 0;
  memset(out, 0, count * sizeof(hmp_row));
  for (int d = 0; d < c->dimensions; d++) {
    histogram h;
    fill(&h, c, p, d);
    for (int n = 0, at = d; n < count; n++, at += c->dimensions) {
      hmp_row bin;
      hmp_row log_p;
      HMP_EACH_LANE (i) {
        const float position = position_of(actions[at][i], last_bin);
        const float nearest = nearest_bin(position, last_bin);
        bin[i] = fabsf(position - nearest) <= tolerance ? nearest : -1;
        log_p[i] = HMP_IMPOSSIBLE;
      }
      for (int k = 0; k < c->bins; k++) {
        HMP_EACH_LANE (i) {
          const float candidate = h.log_p[k][i];
          log_p[i] = bin[i] == (float)k ? candidate : log_p[i];
        }
      }
      HMP_EACH_LANE (i) out[n][i] = hmp_max(out[n][i] + log_p[i] - log_width, HMP_IMPOSSIBLE);
    }
  }
}

HMP_KERNEL void hmp_grid_log_density_gradient(hmp_row *gradient, const hmp_component *c,
                                              hmp_parameters p, int which, const hmp_row *actions,
                                              const hmp_row *weights, int count) {
  const float last_bin = (float)(c->bins - 1);
  hmp_row total = {};
  for (int n = 0; n < count; n++)
    HMP_EACH_LANE (i) total[i] += weights[n][i];
  for (int d = 0; d < c->dimensions; d++) {
    histogram h;
    fill(&h, c, p, d);
    hmp_row *by_logit = h.p;
    for (int k = 0; k < c->bins; k++)
      HMP_EACH_LANE (i) by_logit[k][i] *= -total[i];
    for (int n = 0, at = d; n < count; n++, at += c->dimensions) {
      hmp_row bin;
      hmp_row weight;
      HMP_EACH_LANE (i) {
        bin[i] = nearest_bin(position_of(actions[at][i], last_bin), last_bin);
        weight[i] = weights[n][i];
      }
      for (int k = 0; k < c->bins; k++)
        HMP_EACH_LANE (i) by_logit[k][i] += (bin[i] == (float)k ? 1.0F : 0.0F) * weight[i];
    }
    c->distribution->bin_logits_gradient(gradient, c, p, which, d, by_logit);
  }
}

HMP_KERNEL void hmp_grid_kl(hmp_row out[2], hmp_row *gradient, const hmp_component *c,
                            hmp_parameters target, hmp_parameters online, const hmp_row scales[2]) {
  for (int d = 0; d < c->dimensions; d++) {
    histogram before;
    fill(&before, c, target, d);
    for (int which = 0; which < hmp_parameter_count(c); which++) {
      const hmp_parameters moved = hmp_move_one(target, online, which);
      histogram after;
      fill(&after, c, moved, d);
      hmp_row *by_logit = after.p;
      for (int k = 0; k < c->bins; k++) {
        HMP_EACH_LANE (i) {
          out[which][i] +=
              hmp_kl_term(before.p[k][i], after.p[k][i], after.log_p[k][i] - before.log_p[k][i]);
          by_logit[k][i] = scales[which][i] * (after.p[k][i] - before.p[k][i]);
        }
      }
      c->distribution->bin_logits_gradient(gradient, c, moved, which, d, by_logit);
    }
  }
}

HMP_KERNEL void hmp_grid_entropy(hmp_row out, hmp_row *gradient, const hmp_component *c,
                                 hmp_parameters p, const hmp_row scale) {
  for (int d = 0; d < c->dimensions; d++) {
    histogram h;
    fill(&h, c, p, d);
    hmp_row entropy = {};
    for (int k = 0; k < c->bins; k++)
      HMP_EACH_LANE (i) entropy[i] -= h.p[k][i] * h.log_p[k][i];
    HMP_EACH_LANE (i) out[i] += entropy[i];
    hmp_row *by_logit = h.p;
    for (int k = 0; k < c->bins; k++)
      HMP_EACH_LANE (i) by_logit[k][i] *= -scale[i] * (h.log_p[k][i] + entropy[i]);
    for (int which = 0; which < hmp_parameter_count(c); which++)
      c->distribution->bin_logits_gradient(gradient, c, p, which, d, by_logit);
  }
}
