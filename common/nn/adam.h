// Adam on a network's flat block of parameters, with the gradient's norm clipped.
#pragma once

#include <stdint.h>

#include "common/nn/basis.h"
#include "common/nn/network.h"
#include "common/parallel.h"

typedef struct {
  float rate, beta1, beta2, max_norm;
  float decay_steps;  // the rate falls as 1 / sqrt(1 + steps / decay_steps); may be infinite
  bool precondition;  // keep each layer's moments along the axes of basis.h
} hmp_adam_settings;

// A range of parameters that is stepped together.
typedef struct {
  int begin, end;
  hmp_basis *basis;  // or NULL
  float squares;     // of its gradient
} hmp_adam_piece;

typedef struct {
  hmp_adam_settings settings;
  int size;
  // The gradient arrives in parts, one for each tile of the batch. They are added in a fixed order,
  // so the result does not depend on which thread computed which.
  int part_count;
  float **parts;
  float *rates;  // of each parameter; they start as settings.rate
  float *mean, *square;
  int piece_count;
  hmp_adam_piece *pieces;
  int64_t steps;
} hmp_adam;

hmp_adam *hmp_adam_new(const hmp_network *network, int part_count, hmp_adam_settings settings);
void hmp_adam_free(hmp_adam *adam);

void hmp_adam_archive(hmp_adam *adam, hmp_archive *archive);

// Consumes the parts and returns the gradient's norm. If that is not finite, nothing changes.
float hmp_adam_step(hmp_adam *adam, float *parameters, hmp_threads *threads);
