#include "common/policy/export/graph.h"

#include <stdlib.h>
#include <string.h>

#include "common/base.h"

void hmp_graph_free(hmp_graph *graph) {
  for (int i = 0; i < graph->count; i++) free(graph->nodes[i].constant);
  free(graph->nodes);
}

hmp_value hmp_graph_add(hmp_graph *graph, hmp_graph_node node) {
  graph->nodes = hmp_grow(graph->nodes, graph->count, sizeof node);
  graph->nodes[graph->count] = node;
  return graph->count++;
}

hmp_value hmp_graph_constant(hmp_graph *graph, const float *values, int size) {
  float *copy = memcpy(HMP_NEW(float, size), values, sizeof(float) * size);
  return hmp_graph_add(graph, (hmp_graph_node){HMP_OP_CONSTANT, size, .constant = copy});
}

hmp_value hmp_graph_binary(hmp_graph *graph, hmp_op op, hmp_value a, hmp_value b) {
  return hmp_graph_add(graph, (hmp_graph_node){op, graph->nodes[a].size, a, .b = b});
}

hmp_value hmp_graph_unary(hmp_graph *graph, hmp_op op, hmp_value a) {
  return hmp_graph_binary(graph, op, a, 0);
}

hmp_value hmp_graph_scalar(hmp_graph *graph, hmp_op op, hmp_value a, float b) {
  return hmp_graph_binary(graph, op, a, hmp_graph_constant(graph, &b, 1));
}

hmp_value hmp_graph_affine(hmp_graph *graph, hmp_value a, float scale, float offset) {
  return hmp_graph_scalar(graph, HMP_OP_ADD, hmp_graph_scalar(graph, HMP_OP_MULTIPLY, a, scale),
                          offset);
}

hmp_value hmp_graph_clip(hmp_graph *graph, hmp_value a, float low, float high) {
  return hmp_graph_scalar(graph, HMP_OP_MIN, hmp_graph_scalar(graph, HMP_OP_MAX, a, low), high);
}

// An operand that a node does not have is 0, the input.
void hmp_graph_mark_used(const hmp_graph *graph, bool *used) {
  used[graph->action] = used[graph->component] = true;
  for (int i = graph->count - 1; i >= 0; i--)
    if (used[i]) used[graph->nodes[i].a] = used[graph->nodes[i].b] = used[graph->nodes[i].c] = true;
}
