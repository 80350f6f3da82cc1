#include <stdlib.h>

#include "common/policy/export/export.h"

// `count` of a layer's rows from `first` on, before its layer norm and activation.
static hmp_value dense(hmp_graph *g, const hmp_network *network, const float *weights, int index,
                       hmp_value input, int first, int count) {
  const hmp_layer *layer = &network->layers[index];
  float *matrix = HMP_NEW(float, (size_t)count * layer->inputs);
  for (int row = 0; row < count; row++)
    for (int i = 0; i < layer->inputs; i++)
      matrix[i * count + row] = weights[layer->weights + (first + row) * layer->inputs + i];
  const hmp_value constant = hmp_graph_constant(g, matrix, count * layer->inputs);
  free(matrix);
  const hmp_value product =
      hmp_graph_add(g, (hmp_graph_node){HMP_OP_PRODUCT, count, input, .b = constant});
  const float *biases = weights + network->weight_count + layer->biases;
  return hmp_graph_binary(g, HMP_OP_ADD, product, hmp_graph_constant(g, biases + first, count));
}

static hmp_value normalize(hmp_graph *g, const hmp_policy *policy, const float *weights) {
  const int size = policy->sizes.observations;
  const float *mean = weights + hmp_network_size(&policy->network);
  hmp_value x = hmp_graph_add(g, (hmp_graph_node){HMP_OP_INPUT, .size = size});
  const hmp_value shift = hmp_graph_constant(g, mean, size);
  for (int s = 0; s < size; s++) g->nodes[shift].constant[s] *= -1;
  x = hmp_graph_binary(g, HMP_OP_ADD, x, shift);
  x = hmp_graph_binary(g, HMP_OP_MULTIPLY, x, hmp_graph_constant(g, mean + size, size));
  return hmp_graph_clip(g, x, -HMP_OBSERVATION_CLIP, HMP_OBSERVATION_CLIP);
}

static void add_hidden_layers(hmp_graph *g, hmp_value *outputs, const hmp_network *network,
                              const float *weights) {
  static const hmp_op ACTIVATIONS[] = {[HMP_ELU] = HMP_OP_ELU,
                                       [HMP_RELU] = HMP_OP_RELU,
                                       [HMP_LEAKY_RELU] = HMP_OP_LEAKY_RELU,
                                       [HMP_TANH] = HMP_OP_TANH};
  for (int i = 1; i < network->layer_count; i++) {
    const hmp_layer *layer = &network->layers[i];
    if (layer->shape.activation == HMP_LINEAR) continue;
    hmp_value x = dense(g, network, weights, i, outputs[layer->parent], 0, layer->shape.width);
    if (layer->shape.layer_norm) x = hmp_graph_unary(g, HMP_OP_LAYER_NORM, x);
    outputs[i] = hmp_graph_unary(g, ACTIVATIONS[layer->shape.activation], x);
  }
}

static hmp_value scale_action(hmp_graph *g, hmp_value action, const double *ranges) {
  const int size = g->nodes[action].size;
  float *halves = HMP_NEW(float, 2L * size);
  float *middles = halves + size;
  for (int d = 0; d < size; d++, ranges += 2) {
    halves[d] = (float)((ranges[1] - ranges[0]) / 2);
    middles[d] = (float)((ranges[1] + ranges[0]) / 2);
  }
  action = hmp_graph_binary(g, HMP_OP_MULTIPLY, action, hmp_graph_constant(g, halves, size));
  action = hmp_graph_binary(g, HMP_OP_ADD, action, hmp_graph_constant(g, middles, size));
  free(halves);
  return action;
}

hmp_graph hmp_graph_of_policy(const hmp_policy *policy, const float *weights,
                              const double *ranges) {
  const hmp_network *network = &policy->network;
  const hmp_mixture *mixture = &policy->mixture;
  hmp_graph graph = {};
  hmp_graph *g = &graph;
  hmp_value outputs[HMP_MAX_LAYERS] = {normalize(g, policy, weights)};
  add_hidden_layers(g, outputs, network, weights);

  // The selector's probabilities rise with its outputs, unless all of it is uniform.
  int layer = policy->output_layers[0];
  hmp_value logits =
      dense(g, network, weights, layer, outputs[network->layers[layer].parent], 0, mixture->count);
  if (mixture->uniform_share == 1) logits = hmp_graph_scalar(g, HMP_OP_MULTIPLY, logits, 0);
  g->component = hmp_graph_add(g, (hmp_graph_node){HMP_OP_ARGMAX, 1, .a = logits});

  for (int m = 0; m < mixture->count; m++) {
    const hmp_component *c = &mixture->components[m];
    hmp_value parameters[2] = {};
    layer = policy->output_layers[1 + m];
    for (int which = 0; which < hmp_parameter_count(c); which++)
      parameters[which] =
          hmp_link_graph(g, c, which,
                         dense(g, network, weights, layer, outputs[network->layers[layer].parent],
                               which * c->rows[0], c->rows[which]));
    const hmp_value greedy = c->distribution->greedy_graph(g, c, parameters[0], parameters[1]);
    const hmp_value is_other = hmp_graph_scalar(g, HMP_OP_ADD, g->component, (float)-m);
    g->action = m == 0 ? greedy
                       : hmp_graph_add(g, (hmp_graph_node){HMP_OP_CHOOSE, c->dimensions, g->action,
                                                           greedy, .c = is_other});
  }
  g->action = scale_action(g, g->action, ranges);
  return graph;
}
