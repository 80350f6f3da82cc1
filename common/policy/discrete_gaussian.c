// D: parameters mean[D] and std[D]. The Gaussian's density at the grid points, normalised.
#include "common/policy/grid.h"

HMP_KERNEL static void bin_logits(hmp_row *logits, const hmp_component *c, hmp_parameters p,
                                  int dimension) {
  hmp_row precision;
  HMP_EACH_LANE (i) precision[i] = 1 / p.second[dimension][i];
  for (int k = 0; k < c->bins; k++) {
    const float point = hmp_grid_point(c, k);
    HMP_EACH_LANE (i) {
      const float z = (point - p.first[dimension][i]) * precision[i];
      logits[k][i] = -0.5F * z * z;
    }
  }
}

HMP_KERNEL static void bin_logits_gradient(hmp_row *gradient, const hmp_component *c,
                                           hmp_parameters p, int which, int dimension,
                                           const hmp_row *logit_gradient) {
  hmp_row precision;
  hmp_row sum = {};
  HMP_EACH_LANE (i) precision[i] = 1 / p.second[dimension][i];
  for (int k = 0; k < c->bins; k++) {
    const float point = hmp_grid_point(c, k);
    HMP_EACH_LANE (i) {
      const float z = (point - p.first[dimension][i]) * precision[i];
      sum[i] += logit_gradient[k][i] * (which ? z * z : z);
    }
  }
  float *out = gradient[which * c->dimensions + dimension];
  HMP_EACH_LANE (i) out[i] += sum[i] * precision[i];
}

// The point nearest the mean, and the lower of two.
static hmp_value greedy_graph(hmp_graph *g, const hmp_component *c, hmp_value mean, hmp_value) {
  const float half = (float)(c->bins - 1) / 2;
  return hmp_grid_point_graph(
      g, c, hmp_graph_unary(g, HMP_OP_CEIL, hmp_graph_affine(g, mean, half, half - 0.5F)));
}

const hmp_distribution hmp_discrete_gaussian = {
    .links = {{.kind = HMP_LINK_TANH}, {.kind = HMP_LINK_POSITIVE}},
    HMP_GRID_FUNCTIONS,
    .greedy_graph = greedy_graph,
    .bin_logits = bin_logits,
    .bin_logits_gradient = bin_logits_gradient,
};
