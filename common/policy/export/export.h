// A policy for use outside hmp. Both formats hold the normaliser, the selector, the components and
// the action scaling, describe the task's interface, and carry test vectors.
#pragma once

#include <jansson.h>

#include "common/policy/export/graph.h"
#include "common/policy/policy.h"

// From raw observations[S] to the greedy action[D], scaled to ranges[D][2].
hmp_graph hmp_graph_of_policy(const hmp_policy *policy, const float *weights, const double *ranges);

typedef struct {
  const hmp_graph *graph;
  hmp_sizes sizes;
  // task, control_period_s, hold_steps, observation (name, start, size), action (name, low, high)
  // and components.
  const json_t *interface;
  int vector_count;
  const float *observations, *actions;  // what hmp itself decides
  const char *name;                     // a C identifier, for the function
} hmp_export;

void hmp_export_onnx(const hmp_export *export, FILE *out);
void hmp_export_c(const hmp_export *export, FILE *out);
