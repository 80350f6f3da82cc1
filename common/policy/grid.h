// What the distributions on a grid of `bins` points from -1 to 1 share. Each supplies its logits.
//
// Their density is a pseudo-density: an action within the tolerance of a grid point in every
// dimension takes that point's probability, so they also learn from continuous samples.
#pragma once

#include "common/policy/distribution.h"

HMP_INLINE float hmp_grid_point(const hmp_component *component, int bin) {
  return 2 * (float)bin / (float)(component->bins - 1) - 1;
}

static inline hmp_value hmp_grid_point_graph(hmp_graph *g, const hmp_component *c, hmp_value bin) {
  return hmp_graph_affine(g, bin, 2 / (float)(c->bins - 1), -1);
}

typeof(*hmp_gaussian.sample) hmp_grid_sample;
typeof(*hmp_gaussian.greedy) hmp_grid_greedy;
typeof(*hmp_gaussian.log_density) hmp_grid_log_density;
typeof(*hmp_gaussian.log_density_gradient) hmp_grid_log_density_gradient;
typeof(*hmp_gaussian.kl) hmp_grid_kl;
typeof(*hmp_gaussian.entropy) hmp_grid_entropy;

#define HMP_GRID_FUNCTIONS                                                                   \
  .sample = hmp_grid_sample, .greedy = hmp_grid_greedy, .log_density = hmp_grid_log_density, \
  .log_density_gradient = hmp_grid_log_density_gradient, .kl = hmp_grid_kl,                  \
  .entropy = hmp_grid_entropy
