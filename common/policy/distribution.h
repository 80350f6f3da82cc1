// A distribution is one file that fills this table. Every function works on a block of states.
//
// Shapes, in rows: D action dimensions, N actions a state. Actions lie in [-1, 1], as [N][D].
// A gradient has the rows of the first parameter, then those of the second, and is added to.
#pragma once

#include "common/nn/vector_math.h"
#include "common/policy/export/graph.h"

enum { HMP_MAX_BINS = 64 };
#define HMP_IMPOSSIBLE (-1e30F)  // the log density outside a distribution's support

typedef struct hmp_distribution hmp_distribution;

// One member of a mixture.
typedef struct {
  const hmp_distribution *distribution;
  int dimensions;
  float init;
  int bins;
  float tolerance;      // how far from a grid point an action may lie, in grid spacings
  bool normalize_bins;  // a bin's height is p / width instead of p
  int row;              // of its parameters among the mixture's
  int rows[2];          // of each parameter
} hmp_component;

typedef struct {
  const hmp_row *first, *second;
} hmp_parameters;

// From a network's output x to a parameter.
typedef struct {
  enum { HMP_LINK_ABSENT, HMP_LINK_BIN_LOGITS, HMP_LINK_TANH, HMP_LINK_POSITIVE } kind;
  float floor;  // positive: init (floor + (1 - floor) (softplus(x) / ln 2 + 0.001))
} hmp_link;

struct hmp_distribution {
  hmp_link links[2];

  // actions[N][D], as quantiles at uniforms[N][D].
  void (*sample)(hmp_row *actions, const hmp_component *, hmp_parameters, const hmp_row *uniforms,
                 int count);
  void (*greedy)(hmp_row *action, const hmp_component *, hmp_parameters);
  // The same for export, from the parameters' values in a graph.
  hmp_value (*greedy_graph)(hmp_graph *, const hmp_component *, hmp_value first, hmp_value second);
  // out[N]
  void (*log_density)(hmp_row *out, const hmp_component *, hmp_parameters, const hmp_row *actions,
                      int count);
  // Of the sum of weights[N] times the log densities, for parameter `which` alone.
  void (*log_density_gradient)(hmp_row *gradient, const hmp_component *, hmp_parameters, int which,
                               const hmp_row *actions, const hmp_row *weights, int count);
  // Adds to out[p] the KL(target || online) with only parameter p moved, summed over dimensions.
  // The gradient is that of scales[p] times it.
  void (*kl)(hmp_row out[2], hmp_row *gradient, const hmp_component *, hmp_parameters target,
             hmp_parameters online, const hmp_row scales[2]);
  // Adds the entropy, summed over dimensions, to `out`. The gradient is that of `scale` times it.
  void (*entropy)(hmp_row out, hmp_row *gradient, const hmp_component *, hmp_parameters,
                  const hmp_row scale);

  // Only on a grid (grid.h): one dimension's logits[bins], and the chain rule back through them.
  void (*bin_logits)(hmp_row *logits, const hmp_component *, hmp_parameters, int dimension);
  void (*bin_logits_gradient)(hmp_row *gradient, const hmp_component *, hmp_parameters, int which,
                              int dimension, const hmp_row *logit_gradient);
};

typedef enum {
  HMP_GAUSSIAN,
  HMP_KUMARASWAMY,
  HMP_CATEGORICAL,
  HMP_DISCRETE_GAUSSIAN,
} hmp_distribution_kind;

extern const hmp_distribution hmp_gaussian, hmp_kumaraswamy, hmp_categorical, hmp_discrete_gaussian;

// Both in the order of hmp_distribution_kind; the names end with NULL.
extern const hmp_distribution *const hmp_distributions[];
extern const char *const hmp_distribution_names[];

static inline int hmp_parameter_count(const hmp_component *component) {
  return component->rows[1] ? 2 : 1;
}

// The target's parameters with only `which` taken from the online ones.
static inline hmp_parameters hmp_move_one(hmp_parameters target, hmp_parameters online, int which) {
  return which ? (hmp_parameters){target.first, online.second}
               : (hmp_parameters){online.first, target.second};
}
