// The greedy policy as a list of operations on vectors of floats. It is built once, and written out
// as ONNX or as C.
#pragma once

#include "common/nn/activation.h"

typedef enum {
  // On each element of `a`.
  HMP_OP_RELU,
  HMP_OP_LEAKY_RELU,
  HMP_OP_ELU,
  HMP_OP_TANH,
  HMP_OP_SOFTPLUS,
  HMP_OP_EXP,
  HMP_OP_LOG,
  HMP_OP_CEIL,
  // On each element of `a` and of `b`, which may have only one.
  HMP_OP_ADD,
  HMP_OP_MULTIPLY,
  HMP_OP_DIVIDE,
  HMP_OP_MIN,
  HMP_OP_MAX,

  HMP_OP_INPUT,
  HMP_OP_CONSTANT,
  HMP_OP_PRODUCT,     // of `a` and the constant matrix `b`, [inputs][size]
  HMP_OP_LAYER_NORM,  // without gain or bias
  HMP_OP_ARGMAX,      // within each of `size` equal groups of `a`; the first wins a tie
  HMP_OP_CHOOSE,      // `a` where the single value `c` is not 0, else `b`
} hmp_op;

// The index of the node that computes it.
typedef int hmp_value;

typedef struct {
  hmp_op op;
  int size;
  hmp_value a, b, c;
  float *constant;
} hmp_graph_node;

// Start it zeroed. Nodes only use earlier ones, and the first is the input.
typedef struct {
  hmp_graph_node *nodes;
  int count;
  hmp_value action, component;
} hmp_graph;

void hmp_graph_free(hmp_graph *graph);

hmp_value hmp_graph_add(hmp_graph *graph, hmp_graph_node node);
hmp_value hmp_graph_constant(hmp_graph *graph, const float *values, int size);
hmp_value hmp_graph_unary(hmp_graph *graph, hmp_op op, hmp_value a);
hmp_value hmp_graph_binary(hmp_graph *graph, hmp_op op, hmp_value a, hmp_value b);
hmp_value hmp_graph_scalar(hmp_graph *graph, hmp_op op, hmp_value a, float b);
// scale a + offset
hmp_value hmp_graph_affine(hmp_graph *graph, hmp_value a, float scale, float offset);
hmp_value hmp_graph_clip(hmp_graph *graph, hmp_value a, float low, float high);

// Marks what the outputs need, which leaves out such as a Gaussian's std. `used` starts cleared.
void hmp_graph_mark_used(const hmp_graph *graph, bool *used);
