#include "common/nn/network.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base.h"
#include "common/nn/matmul.h"

void hmp_network_init(hmp_network *network, int inputs) {
  *network = (hmp_network){.layer_count = 1, .rows = inputs};
  network->layers[0] = (hmp_layer){.shape.width = inputs, .parent = -1};
}

int hmp_network_add(hmp_network *network, int parent, hmp_layer_shape shape) {
  const int index = network->layer_count++;
  assert(index < HMP_MAX_LAYERS && parent < index);
  const int late_inputs = index == network->late_layer ? network->late_inputs : 0;
  hmp_layer *layer = &network->layers[index];
  *layer = (hmp_layer){.shape = shape,
                       .parent = parent,
                       .inputs = network->layers[parent].shape.width + late_inputs,
                       .row = network->rows,
                       .saved_row = network->saved_rows,
                       .weights = network->weight_count,
                       .biases = network->bias_count};
  network->rows += shape.width;
  network->saved_rows += shape.layer_norm ? shape.width + 1 : 0;
  network->weight_count += shape.width * layer->inputs;
  network->bias_count += shape.width;
  return index;
}

void hmp_network_add_late_input(hmp_network *network, int inputs) {
  network->late_layer = network->layer_count;
  network->late_inputs = inputs;
  network->rows += inputs;
}

void hmp_network_randomize(const hmp_network *network, float *parameters, hmp_random *random) {
  for (int index = 1; index < network->layer_count; index++) {
    const hmp_layer *layer = &network->layers[index];
    const double bound = (layer->shape.activation == HMP_LINEAR ? 0.01 : 1) / sqrt(layer->inputs);
    for (int i = 0; i < layer->shape.width * layer->inputs; i++)
      parameters[layer->weights + i] = (float)hmp_random_uniform(random, -bound, bound);
    // Random biases keep a layer norm from discarding the size of its input.
    for (int i = 0; i < layer->shape.width; i++)
      parameters[network->weight_count + layer->biases + i] =
          (float)hmp_random_uniform(random, -bound, bound);
  }
}

void hmp_network_fill_rows(const hmp_network *network, float *per_parameter, int layer,
                           int first_row, bool biases, float value) {
  const hmp_layer *filled = &network->layers[layer];
  const int row_size = biases ? 1 : filled->inputs;
  float *entries =
      per_parameter + (biases ? network->weight_count + filled->biases : filled->weights);
  for (int i = first_row * row_size; i < filled->shape.width * row_size; i++) entries[i] = value;
}

void hmp_network_fill_layer(const hmp_network *network, float *per_parameter, int layer,
                            float value) {
  hmp_network_fill_rows(network, per_parameter, layer, 0, false, value);
  hmp_network_fill_rows(network, per_parameter, layer, 0, true, value);
}

hmp_workspace *hmp_workspace_new(const hmp_network *network, int max_lanes) {
  int most_inputs = 0;
  for (int index = 1; index < network->layer_count; index++)
    most_inputs = HMP_MAX(most_inputs, network->layers[index].inputs);
  const size_t lanes = max_lanes;
  hmp_workspace *work = HMP_NEW(hmp_workspace, 1);
  *work = (hmp_workspace){
      .network = network,
      .lanes = max_lanes,
      .values = HMP_NEW(float, lanes * network->rows),
      .gradients = HMP_NEW(float, lanes * network->rows),
      .saved = HMP_NEW(float, lanes * network->saved_rows),
      .early_product = HMP_NEW(float, lanes * network->layers[network->late_layer].shape.width),
      .transposed = HMP_NEW(float, lanes *most_inputs)};
  return work;
}

void hmp_workspace_free(hmp_workspace *work) {
  free(work->values);
  free(work->gradients);
  free(work->saved);
  free(work->early_product);
  free(work->transposed);
  free(work);
}

float *hmp_workspace_values(const hmp_workspace *work, int layer) {
  return work->values + (size_t)work->network->layers[layer].row * work->lanes;
}

float *hmp_workspace_gradient(const hmp_workspace *work, int layer) {
  return work->gradients + (size_t)work->network->layers[layer].row * work->lanes;
}

float *hmp_workspace_late_input(const hmp_workspace *work) {
  return hmp_workspace_values(work, work->network->late_layer) -
         (size_t)work->network->late_inputs * work->lanes;
}

static float *saved_by(const hmp_workspace *work, int layer) {
  return work->saved + (size_t)work->network->layers[layer].saved_row * work->lanes;
}

static bool is_first_child(const hmp_network *network, int index) {
  return network->layers[index].parent != network->layers[index - 1].parent;
}

// The product of a first child and its siblings with their parent's output.
static hmp_product family_product(const hmp_workspace *work, int first) {
  const hmp_layer *layers = work->network->layers;
  hmp_product product = {.rows = layers[first].shape.width,
                         .columns = work->lanes,
                         .depth = layers[layers[first].parent].shape.width,
                         .a_stride = layers[first].inputs};
  for (int i = first + 1; i < work->network->layer_count && !is_first_child(work->network, i); i++)
    product.rows += layers[i].shape.width;
  return product;
}

static void multiply(hmp_workspace *work, float *out, const float *parameters, int first) {
  const hmp_layer *layer = &work->network->layers[first];
  hmp_matmul(out, parameters + layer->weights, hmp_workspace_values(work, layer->parent),
             family_product(work, first));
}

static void forward_layers(hmp_workspace *work, const float *parameters, int begin, int end,
                           bool for_backward) {
  const hmp_network *network = work->network;
  for (int index = begin; index < end; index++) {
    const hmp_layer *layer = &network->layers[index];
    float *values = hmp_workspace_values(work, index);
    if (index != network->late_layer && is_first_child(network, index))
      multiply(work, values, parameters, index);
    hmp_activate(values, for_backward ? saved_by(work, index) : NULL,
                 parameters + network->weight_count + layer->biases, layer->shape, work->lanes);
  }
}

void hmp_network_forward(hmp_workspace *work, const float *parameters, bool for_backward) {
  const int late = work->network->late_layer;
  forward_layers(work, parameters, 1, late ? late : work->network->layer_count, for_backward);
  if (late) multiply(work, work->early_product, parameters, late);
}

void hmp_network_forward_late(hmp_workspace *work, const float *parameters, bool for_backward) {
  const hmp_network *network = work->network;
  const hmp_layer *layer = &network->layers[network->late_layer];
  float *values = hmp_workspace_values(work, network->late_layer);
  memcpy(values, work->early_product, sizeof(float) * layer->shape.width * work->lanes);
  hmp_matmul(values, parameters + layer->weights + layer->inputs - network->late_inputs,
             hmp_workspace_late_input(work),
             (hmp_product){.rows = layer->shape.width,
                           .columns = work->lanes,
                           .depth = network->late_inputs,
                           .a_stride = layer->inputs,
                           .accumulate = true});
  forward_layers(work, parameters, network->late_layer, network->layer_count, for_backward);
}

static void family_backward(hmp_workspace *work, float *gradient, const float *parameters,
                            int first) {
  const hmp_layer *layer = &work->network->layers[first];
  const hmp_product forward = family_product(work, first);
  const float *output_gradient = hmp_workspace_gradient(work, first);
  // dW = dY X'. A late input's rows follow its parent's, so they come along.
  hmp_transpose(work->transposed, hmp_workspace_values(work, layer->parent), layer->inputs,
                work->lanes);
  hmp_matmul(gradient + layer->weights, output_gradient, work->transposed,
             (hmp_product){.rows = forward.rows,
                           .columns = layer->inputs,
                           .depth = work->lanes,
                           .a_stride = work->lanes});
  if (layer->parent == 0) return;
  // dX = W' dY
  hmp_matmul(hmp_workspace_gradient(work, layer->parent), parameters + layer->weights,
             output_gradient,
             (hmp_product){.rows = forward.depth,
                           .columns = work->lanes,
                           .depth = forward.rows,
                           .a_stride = layer->inputs,
                           .a_transposed = true});
}

void hmp_network_backward(hmp_workspace *work, float *gradient, const float *parameters) {
  const hmp_network *network = work->network;
  for (int index = network->layer_count - 1; index > 0; index--) {
    const hmp_layer *layer = &network->layers[index];
    hmp_activate_backward(
        hmp_workspace_gradient(work, index), gradient + network->weight_count + layer->biases,
        hmp_workspace_values(work, index), saved_by(work, index), layer->shape, work->lanes);
    if (is_first_child(network, index)) family_backward(work, gradient, parameters, index);
  }
}

float *hmp_workspace_late_gradient(const hmp_workspace *work) {
  return work->gradients + (hmp_workspace_late_input(work) - work->values);
}

void hmp_network_backward_to_late_input(hmp_workspace *work, const float *parameters) {
  const hmp_network *network = work->network;
  const hmp_layer *layer = &network->layers[network->late_layer];
  hmp_matmul(hmp_workspace_late_gradient(work),
             parameters + layer->weights + layer->inputs - network->late_inputs,
             hmp_workspace_gradient(work, network->late_layer),
             (hmp_product){.rows = network->late_inputs,
                           .columns = work->lanes,
                           .depth = layer->shape.width,
                           .a_stride = layer->inputs,
                           .a_transposed = true});
}
