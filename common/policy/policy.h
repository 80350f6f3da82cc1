// The policy: a normaliser, a torso that feeds the selector and a head for each component, and the
// mixture of their outputs. Actor, learner and evaluation all run this one implementation.
//
// Its weights are one flat block: the network's parameters (network.h), then the observations'
// mean[S] and 1 / std[S]. The layers are the torso's, then the first of the selector and of each
// head, then the remaining ones of the selector and of each head.
#pragma once

#include "common/nn/network.h"
#include "common/policy/mixture.h"
#include "common/record.h"

#define HMP_OBSERVATION_CLIP 10.0F  // standard deviations

typedef struct {
  hmp_distribution_kind distribution;
  double init;  // the starting std, or Kumaraswamy's a and b
  int bins;
  double tolerance;
  hmp_widths layers;
  hmp_activation activation;
} hmp_head;

typedef struct {
  hmp_widths torso, selector;
  hmp_activation activation;
  bool layer_norm;  // after the torso's first layer
  double uniform_share;
  bool normalize_bins;
  bool hold_action;  // for both steps of a transition
  int head_count;
  hmp_head heads[HMP_MAX_COMPONENTS];
} hmp_architecture;

typedef struct {
  hmp_architecture architecture;
  hmp_sizes sizes;
  hmp_network network;
  hmp_mixture mixture;
  int output_layers[1 + HMP_MAX_COMPONENTS];  // the selector's, then each head's
  int weight_count;
} hmp_policy;

// Refuses a policy with more weights than a message can carry. Call it first on sizes from outside.
bool hmp_policy_check(const hmp_architecture *architecture, hmp_sizes sizes, hmp_error *error);

void hmp_policy_init(hmp_policy *policy, const hmp_architecture *architecture, hmp_sizes sizes);

// Random parameters, and a normaliser that changes nothing.
void hmp_policy_randomize(const hmp_policy *policy, float *weights, hmp_random *random);

// Sets the entries of `per_parameter` that belong to head m.
void hmp_policy_fill_head(const hmp_policy *policy, float *per_parameter, int m, float value);

// Standardises and clips a tile of observations[S][lanes], in place.
void hmp_policy_normalize(const hmp_policy *policy, float *observations, const float *weights,
                          int lanes);

// Move the block of states that starts at `lane` between a workspace and a mixture's rows.
void hmp_policy_read_outputs(const hmp_policy *policy, hmp_row *outputs, const hmp_workspace *work,
                             int lane);
void hmp_policy_write_gradient(const hmp_policy *policy, hmp_workspace *work,
                               const hmp_row *gradient, int lane);
