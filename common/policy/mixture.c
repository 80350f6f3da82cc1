#include "common/policy/mixture.h"

#include <string.h>

const hmp_distribution *const hmp_distributions[] = {&hmp_gaussian, &hmp_kumaraswamy,
                                                     &hmp_categorical, &hmp_discrete_gaussian};
const char *const hmp_distribution_names[] = {"gaussian", "kumaraswamy", "categorical",
                                              "discrete_gaussian", NULL};

void hmp_mixture_lay_out(hmp_mixture *mixture) {
  mixture->rows = mixture->count;
  for (int m = 0; m < mixture->count; m++) {
    hmp_component *c = &mixture->components[m];
    c->dimensions = mixture->dimensions;
    c->row = mixture->rows;
    for (int which = 0; which < 2; which++) {
      const hmp_link link = c->distribution->links[which];
      c->rows[which] = link.kind == HMP_LINK_ABSENT       ? 0
                       : link.kind == HMP_LINK_BIN_LOGITS ? c->dimensions * c->bins
                                                          : c->dimensions;
      mixture->rows += c->rows[which];
    }
  }
}

static const float LEAST_POSITIVE = 0.001F;

HMP_INLINE void link_rows(hmp_row *out, const hmp_row *x, int rows, hmp_link link, float init) {
  const float scale = init * (1 - link.floor);
  for (int row = 0; row < rows; row++) {
    if (link.kind == HMP_LINK_TANH)
      HMP_EACH_LANE (i) out[row][i] = hmp_tanh(x[row][i]);
    else if (link.kind == HMP_LINK_POSITIVE)
      HMP_EACH_LANE (i)
        out[row][i] =
            init * link.floor + scale * (hmp_softplus(x[row][i]) * (1 / HMP_LN2) + LEAST_POSITIVE);
    else
      HMP_EACH_LANE (i) out[row][i] = x[row][i];
  }
}

hmp_value hmp_link_graph(hmp_graph *g, const hmp_component *c, int which, hmp_value x) {
  const hmp_link link = c->distribution->links[which];
  const float scale = c->init * (1 - link.floor);
  if (link.kind == HMP_LINK_TANH) return hmp_graph_unary(g, HMP_OP_TANH, x);
  if (link.kind != HMP_LINK_POSITIVE) return x;
  return hmp_graph_affine(g, hmp_graph_unary(g, HMP_OP_SOFTPLUS, x), scale / HMP_LN2,
                          c->init * link.floor + scale * LEAST_POSITIVE);
}

HMP_INLINE void link_rows_backward(hmp_row *gradient, const hmp_row *linked, const hmp_row *x,
                                   int rows, hmp_link link, float init) {
  const float scale = init * (1 - link.floor) / HMP_LN2;
  for (int row = 0; row < rows; row++) {
    if (link.kind == HMP_LINK_TANH)
      HMP_EACH_LANE (i) gradient[row][i] *= 1 - linked[row][i] * linked[row][i];
    else if (link.kind == HMP_LINK_POSITIVE)
      HMP_EACH_LANE (i) gradient[row][i] *= scale * hmp_sigmoid(x[row][i]);
  }
}

HMP_KERNEL void hmp_mixture_link(const hmp_mixture *mixture, hmp_row *parameters,
                                 const hmp_row *outputs) {
  const float share = mixture->uniform_share;
  const float floor = share / (float)mixture->count;
  hmp_row log_total;
  hmp_softmax(parameters, log_total, outputs, mixture->count);
  for (int m = 0; m < mixture->count; m++)
    HMP_EACH_LANE (i) parameters[m][i] = hmp_log_of(floor + (1 - share) * parameters[m][i]);

  for (int m = 0; m < mixture->count; m++) {
    const hmp_component *c = &mixture->components[m];
    for (int which = 0, row = c->row; which < 2; row += c->rows[which++])
      link_rows(parameters + row, outputs + row, c->rows[which], c->distribution->links[which],
                c->init);
  }
}

HMP_KERNEL void hmp_mixture_link_backward(const hmp_mixture *mixture, hmp_row *gradient,
                                          const hmp_row *parameters, const hmp_row *outputs) {
  const float learned_share = 1 - mixture->uniform_share;
  hmp_row p[HMP_MAX_COMPONENTS];
  hmp_row log_total;
  hmp_row total = {};
  hmp_softmax(p, log_total, outputs, mixture->count);
  for (int m = 0; m < mixture->count; m++) {
    HMP_EACH_LANE (i) {
      gradient[m][i] *= learned_share * p[m][i] / hmp_exp(parameters[m][i]);
      total[i] += gradient[m][i];
    }
  }
  for (int m = 0; m < mixture->count; m++)
    HMP_EACH_LANE (i) gradient[m][i] -= p[m][i] * total[i];

  for (int m = 0; m < mixture->count; m++) {
    const hmp_component *c = &mixture->components[m];
    for (int which = 0, row = c->row; which < 2; row += c->rows[which++])
      link_rows_backward(gradient + row, parameters + row, outputs + row, c->rows[which],
                         c->distribution->links[which], c->init);
  }
}

// Copies `candidate` into `action` in the lanes that chose component m.
HMP_INLINE void take_chosen(hmp_row *action, const hmp_row *candidate, const hmp_row chosen, int m,
                            int dimensions) {
  for (int d = 0; d < dimensions; d++) {
    HMP_EACH_LANE (i) {
      const float offered = candidate[d][i];
      const float kept = action[d][i];
      action[d][i] = chosen[i] == (float)m ? offered : kept;
    }
  }
}

// Systematic sampling: the pairs sit at evenly spaced quantiles of H, shifted at random.
HMP_INLINE void choose_components(hmp_row *chosen, const hmp_row *log_selector, int components,
                                  int count, hmp_random *random) {
  hmp_row shift;
  hmp_row below = {};
  hmp_random_fill(random, shift, HMP_LANES);
  memset(chosen, 0, count * sizeof(hmp_row));
  const int pairs = (count + 1) / 2;
  for (int m = 0; m < components - 1; m++) {
    HMP_EACH_LANE (i) below[i] += hmp_exp(log_selector[m][i]);
    for (int n = 0; n < count; n++) {
      const int pair = n / 2;
      const float start = (float)pair / (float)pairs;
      HMP_EACH_LANE (i) {
        const float quantile = start + shift[i];
        chosen[n][i] += below[i] < quantile - (quantile >= 1 ? 1.0F : 0.0F) ? 1.0F : 0.0F;
      }
    }
  }
}

HMP_KERNEL void hmp_mixture_sample(const hmp_mixture *mixture, hmp_row *actions, hmp_row *scratch,
                                   const hmp_row *parameters, int count, hmp_random *random) {
  const int dimensions = mixture->dimensions;
  hmp_row *uniforms = scratch;
  for (int n = 0, at = 0; n < count; n++, at += dimensions) {
    if (n % 2 == 0)
      hmp_random_fill(random, (float *)(uniforms + at), dimensions * HMP_LANES);
    else
      for (int d = at; d < at + dimensions; d++)
        HMP_EACH_LANE (i) uniforms[d][i] = 1 - uniforms[d - dimensions][i];
  }
  hmp_mixture_sample_from(mixture, actions, scratch, parameters, count, random);
}

HMP_KERNEL void hmp_mixture_sample_from(const hmp_mixture *mixture, hmp_row *actions,
                                        hmp_row *scratch, const hmp_row *parameters, int count,
                                        hmp_random *random) {
  const int dimensions = mixture->dimensions;
  const int rows = count * dimensions;
  const hmp_row *uniforms = scratch;
  hmp_row *candidates = scratch + rows;
  hmp_row *chosen = candidates + rows;
  choose_components(chosen, parameters, mixture->count, count, random);

  for (int m = 0; m < mixture->count; m++) {
    const hmp_component *c = &mixture->components[m];
    c->distribution->sample(candidates, c, hmp_parameters_of(c, parameters), uniforms, count);
    for (int n = 0, at = 0; n < count; n++, at += dimensions)
      take_chosen(actions + at, candidates + at, chosen[n], m, dimensions);
  }
}

HMP_KERNEL void hmp_mixture_spread(const hmp_mixture *mixture, hmp_row *spread, hmp_row *scratch,
                                   const hmp_row *actions, int count, hmp_random *random) {
  const int rows = count * mixture->dimensions;
  const hmp_row *chosen = scratch + 2L * rows;
  hmp_random_fill(random, (float *)spread, rows * HMP_LANES);
  for (int n = 0, at = 0; n < count; n++) {
    hmp_row width = {};
    for (int m = 0; m < mixture->count; m++) {
      const hmp_component *c = &mixture->components[m];
      if (!c->distribution->bin_logits || !c->normalize_bins) continue;
      const float of_bin =
          0.999F * 4 * c->tolerance / (float)(c->bins - 1);  // rounding stays inside
      HMP_EACH_LANE (i) width[i] = chosen[n][i] == (float)m ? of_bin : width[i];
    }
    for (int d = 0; d < mixture->dimensions; d++, at++)
      HMP_EACH_LANE (i) spread[at][i] = actions[at][i] + width[i] * (spread[at][i] - 0.5F);
  }
}

HMP_KERNEL void hmp_mixture_likeliest(const hmp_mixture *mixture, hmp_row chosen,
                                      const hmp_row *parameters) {
  hmp_row likeliest;
  HMP_EACH_LANE (i) likeliest[i] = parameters[0][i];
  HMP_EACH_LANE (i) chosen[i] = 0;
  for (int m = 1; m < mixture->count; m++) {
    HMP_EACH_LANE (i) {
      chosen[i] = parameters[m][i] > likeliest[i] ? (float)m : chosen[i];
      likeliest[i] = hmp_max(likeliest[i], parameters[m][i]);
    }
  }
}

HMP_KERNEL void hmp_mixture_greedy(const hmp_mixture *mixture, hmp_row *action, hmp_row *scratch,
                                   const hmp_row *parameters) {
  hmp_row chosen;
  hmp_mixture_likeliest(mixture, chosen, parameters);
  for (int m = 0; m < mixture->count; m++) {
    const hmp_component *c = &mixture->components[m];
    c->distribution->greedy(scratch, c, hmp_parameters_of(c, parameters));
    take_chosen(action, scratch, chosen, m, mixture->dimensions);
  }
}

void hmp_component_log_densities(const hmp_mixture *mixture, hmp_row *out,
                                 const hmp_row *parameters, const hmp_row *actions, int count) {
  for (int m = 0; m < mixture->count; m++, out += count) {
    const hmp_component *c = &mixture->components[m];
    c->distribution->log_density(out, c, hmp_parameters_of(c, parameters), actions, count);
  }
}

HMP_KERNEL void hmp_mixture_log_density(const hmp_mixture *mixture, hmp_row out,
                                        const hmp_row *parameters, const hmp_row *action) {
  hmp_row joint[HMP_MAX_COMPONENTS];
  hmp_component_log_densities(mixture, joint, parameters, action, 1);
  for (int m = 0; m < mixture->count; m++)
    HMP_EACH_LANE (i) joint[m][i] += parameters[m][i];
  hmp_softmax(joint, out, joint, mixture->count);
}
