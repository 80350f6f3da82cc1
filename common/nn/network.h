// A tree of dense layers, run on a tile of states: [rows][lanes], as in vector_math.h.
//
// The network is constant once built. Its parameters are one flat block that the caller owns: each
// layer's weights [width][inputs] in the order added, then each layer's biases in that order.
#pragma once

#include "common/nn/activation.h"
#include "common/random.h"

enum { HMP_MAX_DEPTH = 6, HMP_MAX_WIDTH = 4096, HMP_MAX_LAYERS = 128 };

typedef struct {
  int count;
  int widths[HMP_MAX_DEPTH];
} hmp_widths;

typedef struct {
  hmp_layer_shape shape;
  int parent;
  int inputs;
  int row;              // of its output in a workspace
  int saved_row;        // of what its layer norm saves
  int weights, biases;  // offsets into the weights and into the biases
} hmp_layer;

// Layer 0 stands for the input.
typedef struct {
  hmp_layer layers[HMP_MAX_LAYERS];
  int layer_count;
  int rows, saved_rows;
  int weight_count, bias_count;
  int late_layer, late_inputs;  // see hmp_network_add_late_input; 0 if there is none
} hmp_network;

void hmp_network_init(hmp_network *network, int inputs);

// Adds a layer fed by `parent` and returns its index. A parent's children must be added one after
// another: they share one matrix product.
int hmp_network_add(hmp_network *network, int parent, hmp_layer_shape shape);

// Gives the next layer, whose parent must be the last one, further inputs. What precedes them is
// computed once however often they change, as a critic's state is for many actions.
void hmp_network_add_late_input(hmp_network *network, int inputs);

static inline int hmp_network_size(const hmp_network *network) {
  return network->weight_count + network->bias_count;
}

// Linear layers are outputs, and start near zero.
void hmp_network_randomize(const hmp_network *network, float *parameters, hmp_random *random);

// Sets the entries of `per_parameter` that belong to a layer.
void hmp_network_fill_layer(const hmp_network *network, float *per_parameter, int layer,
                            float value);

// The same for the weights of its rows from one on, or else for their biases.
void hmp_network_fill_rows(const hmp_network *network, float *per_parameter, int layer,
                           int first_row, bool biases, float value);

// One thread's activations for a tile.
typedef struct {
  const hmp_network *network;
  int lanes;  // of the current tile; set it before writing the input
  float *values, *gradients, *saved, *early_product, *transposed;
} hmp_workspace;

hmp_workspace *hmp_workspace_new(const hmp_network *network, int max_lanes);
void hmp_workspace_free(hmp_workspace *work);

// A layer's output, or its gradient: [width][lanes].
float *hmp_workspace_values(const hmp_workspace *work, int layer);
float *hmp_workspace_gradient(const hmp_workspace *work, int layer);
float *hmp_workspace_late_input(const hmp_workspace *work);

// Runs as far as possible without the late input, and from there on. `for_backward` also keeps what
// hmp_network_backward needs.
void hmp_network_forward(hmp_workspace *work, const float *parameters, bool for_backward);
void hmp_network_forward_late(hmp_workspace *work, const float *parameters, bool for_backward);

// From the gradients of the childless layers, writes the parameters' gradient summed over lanes.
void hmp_network_backward(hmp_workspace *work, float *gradient, const float *parameters);

// After that, goes on to the late input. Its gradient is then at hmp_workspace_late_gradient.
void hmp_network_backward_to_late_input(hmp_workspace *work, const float *parameters);
float *hmp_workspace_late_gradient(const hmp_workspace *work);
