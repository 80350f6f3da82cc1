#include "learner/critic.h"

void hmp_critic_init(hmp_critic *critic, const hmp_config *config, hmp_sizes sizes) {
  *critic = (hmp_critic){.sizes = sizes, .action_gain = (float)config->action_gain, .scale = 1};
  hmp_network *network = &critic->network;
  hmp_network_init(network, sizes.observations);
  int last = 0;
  hmp_network_add_late_input(network, sizes.actions);
  for (int i = 0; i < config->critic.count; i++)
    last = hmp_network_add(network, last,
                           (hmp_layer_shape){config->critic.widths[i], config->activation,
                                             i == 0 || config->critic_layer_norm == HMP_NORM_ALL});
  hmp_network_add(network, last, (hmp_layer_shape){.width = 1, .activation = HMP_LINEAR});
}

// With a logarithm, errors would grow in proportion to the return, which the discount cannot damp.
float hmp_critic_compress(const hmp_critic *critic, float value) {
  const float range = critic->linear_range;
  return range > 0 ? 2 * value / (1 + sqrtf(1 + fabsf(value) / range)) : value;
}

float hmp_critic_expand(const hmp_critic *critic, float q) {
  const float range = critic->linear_range;
  return range > 0 ? q * (1 + fabsf(q) / (4 * range)) : q;
}

static int output_layer(const hmp_critic *critic) {
  return critic->network.layer_count - 1;
}

void hmp_critic_rescale(const hmp_critic *critic, float *parameters, float offset, float scale) {
  const hmp_layer *output = &critic->network.layers[output_layer(critic)];
  for (int i = 0; i < output->inputs; i++) parameters[output->weights + i] *= critic->scale / scale;
  float *bias = parameters + critic->network.weight_count + output->biases;
  *bias = (critic->scale * *bias + critic->offset - offset) / scale;
}

HMP_KERNEL void hmp_critic_set_actions(const hmp_critic *critic, hmp_workspace *work,
                                       const hmp_row *actions, int lane) {
  float *input = hmp_workspace_late_input(work) + lane;
  for (int d = 0; d < critic->sizes.actions; d++, input += work->lanes)
    HMP_EACH_LANE (i) input[i] = critic->action_gain * hmp_clip(actions[d][i], -1, 1);
}

HMP_KERNEL void hmp_critic_read(const hmp_critic *critic, hmp_row q, const hmp_workspace *work,
                                int lane) {
  const float *output = hmp_workspace_values(work, output_layer(critic)) + lane;
  HMP_EACH_LANE (i) q[i] = critic->offset + critic->scale * output[i];
}

HMP_KERNEL float hmp_critic_loss(const hmp_critic *critic, hmp_workspace *work,
                                 const hmp_row targets, const hmp_row mask, float share, int lane) {
  float *gradient = hmp_workspace_gradient(work, output_layer(critic)) + lane;
  hmp_row loss;
  hmp_critic_read(critic, loss, work, lane);
  HMP_EACH_LANE (i) {
    const float error = mask[i] * (loss[i] - targets[i]) / critic->scale;
    gradient[i] = 2 * share * error;
    loss[i] = share * error * error;
  }
  return hmp_row_sum(loss);
}
