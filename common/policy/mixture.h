// pi(a|s) = sum over m of H(m|s) L_m(a|s), on a block of states. Shapes as in distribution.h.
//
// A mixture's parameters are rows: log H [M], then each component's first and second parameter.
// A network's outputs and all gradients have the same rows.
#pragma once

#include "common/policy/distribution.h"
#include "common/random.h"

enum { HMP_MAX_COMPONENTS = 16 };

typedef struct {
  int count;  // M
  int dimensions;
  int rows;
  float uniform_share;  // of H, so that every component keeps acting and learning
  hmp_component components[HMP_MAX_COMPONENTS];
} hmp_mixture;

// Fills in the rows, given the count, the dimensions and each component's distribution and bins.
void hmp_mixture_lay_out(hmp_mixture *mixture);

static inline hmp_parameters hmp_parameters_of(const hmp_component *component,
                                               const hmp_row *parameters) {
  return (hmp_parameters){parameters + component->row,
                          parameters + component->row + component->rows[0]};
}

void hmp_mixture_link(const hmp_mixture *mixture, hmp_row *parameters, const hmp_row *outputs);
// The same for export: a component's parameter from its outputs.
hmp_value hmp_link_graph(hmp_graph *g, const hmp_component *c, int which, hmp_value x);
// Turns the parameters' gradient into the outputs', in place.
void hmp_mixture_link_backward(const hmp_mixture *mixture, hmp_row *gradient,
                               const hmp_row *parameters, const hmp_row *outputs);

// Rows of scratch that drawing `count` actions needs.
static inline int hmp_mixture_scratch_rows(const hmp_mixture *mixture, int count) {
  return count * (2 * mixture->dimensions + 1);
}

// Each action alone follows the mixture. Together they are spread evenly over the components, in
// antithetic pairs, which lowers the noise of what is estimated from them.
void hmp_mixture_sample(const hmp_mixture *mixture, hmp_row *actions, hmp_row *scratch,
                        const hmp_row *parameters, int count, hmp_random *random);

// The same from the uniforms[count][D] that start the scratch, which it leaves as they are.
void hmp_mixture_sample_from(const hmp_mixture *mixture, hmp_row *actions, hmp_row *scratch,
                             const hmp_row *parameters, int count, hmp_random *random);

// Right after sampling, with the same scratch: moves each grid point to a uniform place in its bin.
// Those are draws from the very density that scores them, so that under a constant Q no component
// gains on another. The points themselves are not, where a bin overlaps Kumaraswamy's edge.
void hmp_mixture_spread(const hmp_mixture *mixture, hmp_row *spread, hmp_row *scratch,
                        const hmp_row *actions, int count, hmp_random *random);

// The index of the component with the highest H.
void hmp_mixture_likeliest(const hmp_mixture *mixture, hmp_row chosen, const hmp_row *parameters);

// The greedy action of the likeliest component.
void hmp_mixture_greedy(const hmp_mixture *mixture, hmp_row *action, hmp_row *scratch,
                        const hmp_row *parameters);

// log L_m of each action: out[M][N].
void hmp_component_log_densities(const hmp_mixture *mixture, hmp_row *out,
                                 const hmp_row *parameters, const hmp_row *actions, int count);

// log pi of one action.
void hmp_mixture_log_density(const hmp_mixture *mixture, hmp_row out, const hmp_row *parameters,
                             const hmp_row *action);
