// Adam on a flat block of parameters, with the gradient's norm clipped.
#pragma once

#include <stdint.h>

#include "common/nn/basis.h"
#include "common/nn/network.h"
#include "common/parallel.h"

typedef struct {
  int size;
  // The gradient arrives in parts, one for each tile of the batch. They are added in a fixed order,
  // so the result does not depend on which thread computed which.
  int part_count;
  float **parts;
  float *rates;  // the learning rate of each parameter
  float *mean, *square;
  float *slice_norms;
  float max_norm;
  float momentum, decay, rate_scale;
  int64_t steps;
  float beta2; int basis_count, period, observe; struct { hmp_basis *basis; int offset; } bases[HMP_MAX_LAYERS];
} hmp_adam;

hmp_adam *hmp_adam_new(int size, int part_count, float rate, float max_norm);
void hmp_adam_rotate(hmp_adam *adam, const hmp_network *network, int longest);
void hmp_adam_free(hmp_adam *adam);

// Consumes the parts and returns the gradient's norm. If that is not finite, nothing changes.
float hmp_adam_step(hmp_adam *adam, float *parameters, hmp_threads *threads);
