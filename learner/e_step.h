// The E-step: weights over each state's sampled actions, softmax(Q / temperature).
#pragma once

#include "common/nn/vector_math.h"

typedef struct {
  int blocks, samples;
  hmp_row *q;           // [blocks][samples]; left with each state's largest subtracted
  hmp_row *weights;     // [blocks][samples]
  const hmp_row *mask;  // [blocks]: 1 in lanes that hold a state, else 0
} hmp_e_step_data;

// Finds the temperature that minimises the dual, which is where the weights' mean KL from uniform
// equals `epsilon`. Starts from `temperature` and returns the new one.
float hmp_e_step(hmp_e_step_data data, float epsilon, float temperature);
