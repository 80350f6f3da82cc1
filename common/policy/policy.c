#include "common/policy/policy.h"

#include "common/nn/vector.h"

// Branch 0 is the selector, and branch 1 + m is head m.
static hmp_layer_shape branch_layer(const hmp_policy *policy, int branch, int depth) {
  const hmp_architecture *a = &policy->architecture;
  const hmp_widths *hidden = branch ? &a->heads[branch - 1].layers : &a->selector;
  if (depth < hidden->count)
    return (hmp_layer_shape){
        .width = hidden->widths[depth],
        .activation = branch ? a->heads[branch - 1].activation : a->activation};
  const int *rows = branch ? policy->mixture.components[branch - 1].rows : NULL;
  return (hmp_layer_shape){.width = rows ? rows[0] + rows[1] : a->head_count,
                           .activation = HMP_LINEAR};
}

static void build_network(hmp_policy *policy) {
  const hmp_architecture *a = &policy->architecture;
  hmp_network *network = &policy->network;
  hmp_network_init(network, policy->sizes.observations);
  int torso = 0;
  for (int depth = 0; depth < a->torso.count; depth++)
    torso = hmp_network_add(
        network, torso,
        (hmp_layer_shape){a->torso.widths[depth], a->activation, a->layer_norm && depth == 0});
  // The branches' first layers are siblings, so they take one product.
  int *last = policy->output_layers;
  for (int branch = 0; branch <= a->head_count; branch++)
    last[branch] = hmp_network_add(network, torso, branch_layer(policy, branch, 0));
  for (int branch = 0; branch <= a->head_count; branch++)
    for (int depth = 1; network->layers[last[branch]].shape.activation != HMP_LINEAR; depth++)
      last[branch] = hmp_network_add(network, last[branch], branch_layer(policy, branch, depth));
}

// Adds the weights of a stack of layers, and returns its last width.
static double count_stack(double *weights, double inputs, const hmp_widths *layers) {
  for (int i = 0; i < layers->count; inputs = layers->widths[i++])
    *weights += inputs * layers->widths[i];
  return inputs;
}

bool hmp_policy_check(const hmp_architecture *a, hmp_sizes sizes, hmp_error *error) {
  const double most = 1 << 27;
  double weights = 0;
  const double torso = count_stack(&weights, sizes.observations, &a->torso);
  count_stack(&weights, torso, &a->selector);
  for (const hmp_head *head = a->heads; head < a->heads + a->head_count; head++) {
    const double inputs = count_stack(&weights, torso, &head->layers);
    weights += inputs * sizes.actions * (head->distribution == HMP_CATEGORICAL ? head->bins : 2);
  }
  return weights <= most ||
         HMP_FAIL(error, "the policy has %.0f weights, and the limit is %.0f", weights, most);
}

void hmp_policy_init(hmp_policy *policy, const hmp_architecture *architecture, hmp_sizes sizes) {
  *policy = (hmp_policy){.architecture = *architecture,
                         .sizes = sizes,
                         .mixture = {.count = architecture->head_count,
                                     .dimensions = sizes.actions,
                                     .uniform_share = (float)architecture->uniform_share}};
  for (int m = 0; m < architecture->head_count; m++) {
    const hmp_head *head = &architecture->heads[m];
    policy->mixture.components[m] =
        (hmp_component){.distribution = hmp_distributions[head->distribution],
                        .init = (float)head->init,
                        .bins = head->bins,
                        .tolerance = (float)head->tolerance,
                        .normalize_bins = architecture->normalize_bins};
  }
  hmp_mixture_lay_out(&policy->mixture);
  build_network(policy);
  policy->weight_count = hmp_network_size(&policy->network) + 2 * sizes.observations;
}

void hmp_policy_randomize(const hmp_policy *policy, float *weights, hmp_random *random) {
  hmp_network_randomize(&policy->network, weights, random);
  float *mean = weights + hmp_network_size(&policy->network);
  for (int s = 0; s < policy->sizes.observations; s++) {
    mean[s] = 0;
    mean[policy->sizes.observations + s] = 1;
  }
}

void hmp_policy_fill_head(const hmp_policy *policy, float *per_parameter, int m, float value) {
  const int torso = policy->architecture.torso.count;
  for (int layer = policy->output_layers[1 + m]; layer != torso;
       layer = policy->network.layers[layer].parent)
    hmp_network_fill_layer(&policy->network, per_parameter, layer, value);
}

HMP_KERNEL void hmp_policy_normalize(const hmp_policy *policy, float *observations,
                                     const float *weights, int lanes) {
  const int size = policy->sizes.observations;
  const float *normalizer = weights + hmp_network_size(&policy->network);
  for (int s = 0; s < size; s++, observations += lanes) {
    const float mean = normalizer[s];
    const float scale = normalizer[size + s];
    HMP_EACH_OF (i, lanes)
      observations[i] =
          hmp_clip((observations[i] - mean) * scale, -HMP_OBSERVATION_CLIP, HMP_OBSERVATION_CLIP);
  }
}

void hmp_policy_read_outputs(const hmp_policy *policy, hmp_row *outputs, const hmp_workspace *work,
                             int lane) {
  for (int branch = 0; branch <= policy->mixture.count; branch++) {
    const int layer = policy->output_layers[branch];
    const int rows = policy->network.layers[layer].shape.width;
    hmp_block_from_tile(outputs, hmp_workspace_values(work, layer) + lane, rows, work->lanes);
    outputs += rows;
  }
}

void hmp_policy_write_gradient(const hmp_policy *policy, hmp_workspace *work,
                               const hmp_row *gradient, int lane) {
  for (int branch = 0; branch <= policy->mixture.count; branch++) {
    const int layer = policy->output_layers[branch];
    const int rows = policy->network.layers[layer].shape.width;
    hmp_block_to_tile(hmp_workspace_gradient(work, layer) + lane, gradient, rows, work->lanes);
    gradient += rows;
  }
}
