// C: one parameter, logits[D][bins].
#include "common/policy/grid.h"

HMP_KERNEL static void bin_logits(hmp_row *logits, const hmp_component *c, hmp_parameters p,
                                  int dimension) {
  for (int k = 0, at = dimension * c->bins; k < c->bins; k++, at++)
    HMP_EACH_LANE (i) logits[k][i] = p.first[at][i];
}

HMP_KERNEL static void bin_logits_gradient(hmp_row *gradient, const hmp_component *c,
                                           hmp_parameters, int, int dimension,
                                           const hmp_row *logit_gradient) {
  for (int k = 0, at = dimension * c->bins; k < c->bins; k++, at++)
    HMP_EACH_LANE (i) gradient[at][i] += logit_gradient[k][i];
}

static hmp_value greedy_graph(hmp_graph *g, const hmp_component *c, hmp_value logits, hmp_value) {
  return hmp_grid_point_graph(
      g, c, hmp_graph_add(g, (hmp_graph_node){HMP_OP_ARGMAX, c->dimensions, .a = logits}));
}

const hmp_distribution hmp_categorical = {
    .links = {{.kind = HMP_LINK_BIN_LOGITS}},
    HMP_GRID_FUNCTIONS,
    .greedy_graph = greedy_graph,
    .bin_logits = bin_logits,
    .bin_logits_gradient = bin_logits_gradient,
};
