// K: parameters a[D] and b[D], on x = (action + 1) / 2 with density a b x^(a-1) (1 - x^a)^(b-1).
//
// Samples are clipped to [EDGE, 1 - EDGE], so an edge takes the mean density of the tail beyond it.
// The actions at -1 and 1 are left to the distributions on a grid.
#include <string.h>

#include "common/policy/distribution.h"

static const float EDGE = 1e-3F;
static const float LOG_EDGE = -6.90775528F;
static const float LOG_FAR_EDGE = -1.00050033e-3F;  // log(1 - EDGE)

// A log density and its derivatives by a and b. Inlining drops whichever a caller does not use.
typedef struct {
  float value, by_a, by_b;
} term;

// Without the factor a b / 2.
HMP_INLINE term interior(float a, float b, float log_x) {
  const float rest = -hmp_expm1(a * log_x);
  const float log_rest = hmp_log_of(rest);
  return (term){.value = (a - 1) * log_x + (b - 1) * log_rest,
                .by_a = log_x - (b - 1) * log_x * (1 - rest) / rest,
                .by_b = log_rest};
}

// The log of the mass below EDGE.
HMP_INLINE term low_tail(float a, float b) {
  const float power = hmp_exp(hmp_max(a * LOG_EDGE, -60));
  const float log_rest = hmp_log1p(-power);
  const float mass = -hmp_expm1(b * log_rest);
  const float odds = (1 - mass) / mass;
  return (term){.value = hmp_log_of(mass),
                .by_a = a * LOG_EDGE > -60 ? odds * power * b * LOG_EDGE / (1 - power) : 0,
                .by_b = -odds * log_rest};
}

// The log of the mass above 1 - EDGE.
HMP_INLINE term high_tail(float a, float b) {
  const float rest = -hmp_expm1(a * LOG_FAR_EDGE);
  const float log_rest = hmp_log_of(rest);
  return (term){
      .value = b * log_rest, .by_a = -b * LOG_FAR_EDGE * (1 - rest) / rest, .by_b = log_rest};
}

HMP_INLINE float log_variate(float action) {
  return hmp_log_of(hmp_clip(0.5F * action + 0.5F, EDGE, 1 - EDGE));
}

HMP_INLINE float by_region(float action, float low, float inside, float high) {
  const float tail = action < 0 ? low : high;
  return fabsf(action) > 1 - 2.02F * EDGE ? tail : inside;
}

// log x, clipped to the edges, at the quantile u with log(1 - u) = `log_survival`.
HMP_INLINE float log_quantile(float a, float b, float log_survival) {
  return hmp_clip(hmp_log_of(-hmp_expm1(log_survival / b)) / a, LOG_EDGE, LOG_FAR_EDGE);
}

HMP_KERNEL static void sample(hmp_row *actions, const hmp_component *c, hmp_parameters p,
                              const hmp_row *uniforms, int count) {
  // Two passes: one long chain of dependent steps would leave the vector units idle.
  for (int at = 0; at < count * c->dimensions; at++)
    HMP_EACH_LANE (i) actions[at][i] = hmp_log_of(1 - uniforms[at][i]);
  for (int n = 0, at = 0; n < count; n++)
    for (int d = 0; d < c->dimensions; d++, at++)
      HMP_EACH_LANE (i)
        actions[at][i] =
            2 * hmp_exp(log_quantile(p.first[d][i], p.second[d][i], actions[at][i])) - 1;
}

// The median.
HMP_KERNEL static void greedy(hmp_row *action, const hmp_component *c, hmp_parameters p) {
  for (int d = 0; d < c->dimensions; d++)
    HMP_EACH_LANE (i)
      action[d][i] = 2 * hmp_exp(log_quantile(p.first[d][i], p.second[d][i], -HMP_LN2)) - 1;
}

// 1 - 2^(-1/b) is 2t / (1 + t) for t = tanh(ln 2 / 2b), which keeps its digits where there is no
// expm1.
static hmp_value greedy_graph(hmp_graph *g, const hmp_component *, hmp_value a, hmp_value b) {
  const hmp_value half_ln2 = hmp_graph_affine(g, b, 0, HMP_LN2 / 2);
  const hmp_value t =
      hmp_graph_unary(g, HMP_OP_TANH, hmp_graph_binary(g, HMP_OP_DIVIDE, half_ln2, b));
  const hmp_value power = hmp_graph_binary(g, HMP_OP_DIVIDE, t, hmp_graph_affine(g, t, 0.5F, 0.5F));
  const hmp_value log_x =
      hmp_graph_binary(g, HMP_OP_DIVIDE, hmp_graph_unary(g, HMP_OP_LOG, power), a);
  return hmp_graph_affine(
      g, hmp_graph_unary(g, HMP_OP_EXP, hmp_graph_clip(g, log_x, LOG_EDGE, LOG_FAR_EDGE)), 2, -1);
}

HMP_KERNEL static void log_density(hmp_row *out, const hmp_component *c, hmp_parameters p,
                                   const hmp_row *actions, int count) {
  memset(out, 0, count * sizeof(hmp_row));
  for (int d = 0; d < c->dimensions; d++) {
    const float *a = p.first[d];
    const float *b = p.second[d];
    hmp_row log_factor;
    hmp_row low;
    hmp_row high;
    HMP_EACH_LANE (i) {
      log_factor[i] = hmp_log_of(0.5F * a[i] * b[i]);
      low[i] = low_tail(a[i], b[i]).value - (HMP_LN2 + LOG_EDGE);
      high[i] = high_tail(a[i], b[i]).value - (HMP_LN2 + LOG_EDGE);
    }
    for (int n = 0, at = d; n < count; n++, at += c->dimensions) {
      HMP_EACH_LANE (i) {
        const float action = actions[at][i];
        const float inside = log_factor[i] + interior(a[i], b[i], log_variate(action)).value;
        const float sum =
            hmp_max(out[n][i] + by_region(action, low[i], inside, high[i]), HMP_IMPOSSIBLE);
        out[n][i] = fabsf(action) <= 1 - EDGE ? sum : HMP_IMPOSSIBLE;
      }
    }
  }
}

HMP_INLINE float derivative(term t, int which) {
  return which ? t.by_b : t.by_a;
}

HMP_INLINE void add_gradient(hmp_row *gradient, const hmp_component *c, hmp_parameters p, int which,
                             const hmp_row *actions, const hmp_row *weights, int count) {
  for (int d = 0; d < c->dimensions; d++) {
    const float *a = p.first[d];
    const float *b = p.second[d];
    hmp_row of_factor;
    hmp_row low;
    hmp_row high;
    hmp_row sum = {};
    HMP_EACH_LANE (i) {
      of_factor[i] = 1 / (which ? b[i] : a[i]);
      low[i] = derivative(low_tail(a[i], b[i]), which);
      high[i] = derivative(high_tail(a[i], b[i]), which);
    }
    for (int n = 0, at = d; n < count; n++, at += c->dimensions) {
      HMP_EACH_LANE (i) {
        const float action = actions[at][i];
        const float inside =
            of_factor[i] + derivative(interior(a[i], b[i], log_variate(action)), which);
        sum[i] += weights[n][i] * by_region(action, low[i], inside, high[i]);
      }
    }
    HMP_EACH_LANE (i) gradient[d][i] += sum[i];
  }
}

HMP_KERNEL static void log_density_gradient(hmp_row *gradient, const hmp_component *c,
                                            hmp_parameters p, int which, const hmp_row *actions,
                                            const hmp_row *weights, int count) {
  if (which)
    add_gradient(gradient + c->dimensions, c, p, 1, actions, weights, count);
  else
    add_gradient(gradient, c, p, 0, actions, weights, count);
}

// One quantile's share of the estimate, and its derivative by the log ratio.
HMP_INLINE term divergence(float log_ratio) {
  const float clipped = hmp_clip(log_ratio, -20, 5);
  const float excess = hmp_expm1(clipped);
  return (term){.value = excess - clipped, .by_a = clipped == log_ratio ? excess : 0};
}

// The KL has no closed form. This is the mean of r - 1 - log r over eight quantiles of the target,
// with r the ratio of the densities.
HMP_KERNEL static void kl(hmp_row out[2], hmp_row *gradient, const hmp_component *c,
                          hmp_parameters target, hmp_parameters online, const hmp_row scales[2]) {
  enum { QUANTILES = 8 };
  float log_survival[QUANTILES];
  for (int k = 0; k < QUANTILES; k++)
    log_survival[k] = hmp_log_of(1 - ((float)k + 0.5F) / QUANTILES);
  hmp_row *b_gradient = gradient + c->dimensions;
  for (int d = 0; d < c->dimensions; d++) {
    const float *a0 = target.first[d];
    const float *b0 = target.second[d];
    const float *a = online.first[d];
    const float *b = online.second[d];
    hmp_row log_x[QUANTILES];
    hmp_row log_rest0[QUANTILES];
    hmp_row log_factors[2];
    HMP_EACH_LANE (i) {
      log_factors[0][i] = hmp_log_of(a[i] / a0[i]);
      log_factors[1][i] = hmp_log_of(b[i] / b0[i]);
    }
    for (int k = 0; k < QUANTILES; k++)
      HMP_EACH_LANE (i) log_x[k][i] = log_quantile(a0[i], b0[i], log_survival[k]);
    for (int k = 0; k < QUANTILES; k++)
      HMP_EACH_LANE (i) log_rest0[k][i] = interior(a0[i], b0[i], log_x[k][i]).by_b;
    for (int k = 0; k < QUANTILES; k++) {
      HMP_EACH_LANE (i) {
        const term moved = interior(a[i], b0[i], log_x[k][i]);
        const term of_a = divergence(log_factors[0][i] + (a[i] - a0[i]) * log_x[k][i] +
                                     (b0[i] - 1) * (moved.by_b - log_rest0[k][i]));
        const term of_b = divergence(log_factors[1][i] + (b[i] - b0[i]) * log_rest0[k][i]);
        out[0][i] += of_a.value / QUANTILES;
        out[1][i] += of_b.value / QUANTILES;
        gradient[d][i] += scales[0][i] / QUANTILES * of_a.by_a * (1 / a[i] + moved.by_a);
        b_gradient[d][i] += scales[1][i] / QUANTILES * of_b.by_a * (1 / b[i] + log_rest0[k][i]);
      }
    }
  }
}

// In closed form through the harmonic number of b: two steps of its recurrence, then its series.
HMP_KERNEL static void entropy(hmp_row out, hmp_row *gradient, const hmp_component *c,
                               hmp_parameters p, const hmp_row scale) {
  const float euler_gamma = 0.57721566F;
  hmp_row *b_gradient = gradient + c->dimensions;
  for (int d = 0; d < c->dimensions; d++) {
    HMP_EACH_LANE (i) {
      const float over_a = 1 / p.first[d][i];
      const float b = p.second[d][i];
      const float r1 = 1 / (b + 1);
      const float r2 = 1 / (b + 2);
      const float r = 1 / (b + 3);
      const float harmonic = euler_gamma - hmp_log_of(r) -
                             r * (0.5F + r * (1.0F / 12 - r * r * (1.0F / 120))) - r1 - r2;
      const float harmonic_slope =
          r * (1 + r * (0.5F + r * (1.0F / 6 - r * r * (1.0F / 30)))) + r1 * r1 + r2 * r2;
      out[i] += 1 - 1 / b + (1 - over_a) * harmonic + hmp_log_of(2 * over_a / b);
      gradient[d][i] += scale[i] * over_a * (harmonic * over_a - 1);
      b_gradient[d][i] += scale[i] * ((1 / b - 1) / b + (1 - over_a) * harmonic_slope);
    }
  }
}

const hmp_distribution hmp_kumaraswamy = {
    // The floor keeps a and b from collapsing to 0, where all mass sits on the edges.
    .links = {{HMP_LINK_POSITIVE, 0.2F}, {HMP_LINK_POSITIVE, 0.2F}},
    .sample = sample,
    .greedy = greedy,
    .greedy_graph = greedy_graph,
    .log_density = log_density,
    .log_density_gradient = log_density_gradient,
    .kl = kl,
    .entropy = entropy,
};
