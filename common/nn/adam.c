#include "common/nn/adam.h"

#include <stdlib.h>

#include "common/base.h"
#include "common/nn/vector_math.h"

enum { SLICE = 1 << 16 };  // parameters a job: enough to be worth waking a thread
static const float EPSILON = 1e-8F;

typedef struct {
  hmp_adam *adam;
  float *parameters;
  float clip, mean_correction, square_correction;
} step;

hmp_adam *hmp_adam_new(int size, int part_count, float rate, float max_norm) {
  hmp_adam *adam = HMP_NEW(hmp_adam, 1);
  *adam = (hmp_adam){.size = size,
                     .part_count = part_count,
                     .parts = HMP_NEW(float *, part_count),
                     .rates = HMP_NEW(float, size),
                     .mean = HMP_NEW(float, size),
                     .square = HMP_NEW(float, size),
                     .slice_norms = HMP_NEW(float, hmp_divide_up(size, SLICE)),
                     .momentum = 0.9F, .beta2 = 0.999F,
                     .rate_scale = 1,
                     .max_norm = max_norm};
  for (int part = 0; part < part_count; part++) adam->parts[part] = HMP_NEW(float, size);
  for (int i = 0; i < size; i++) adam->rates[i] = rate;
  return adam;
}

void hmp_adam_free(hmp_adam *adam) {
  for (int part = 0; part < adam->part_count; part++) free(adam->parts[part]);
  free((void *)adam->parts);
  free(adam->rates);
  free(adam->mean);
  free(adam->square);
  free(adam->slice_norms);
  free(adam);
}

// Adds the parts into the first, a piece at a time so that the running sum stays in cache.
HMP_KERNEL static void sum_slice(void *context, int slice, int) {
  enum { PIECE = 1024 };
  const hmp_adam *adam = context;
  const int slice_end = HMP_MIN(adam->size, (slice + 1) * SLICE);
  float *total = adam->parts[0];
  float squares = 0;
  for (int begin = slice * SLICE; begin < slice_end; begin += PIECE) {
    const int end = HMP_MIN(slice_end, begin + PIECE);
    for (int index = 1; index < adam->part_count; index++) {
      const float *part = adam->parts[index];
#pragma omp simd
      for (int i = begin; i < end; i++) total[i] += part[i];
    }
#pragma omp simd reduction(+ : squares)
    for (int i = begin; i < end; i++) squares += total[i] * total[i];
  }
  adam->slice_norms[slice] = squares;
}

HMP_KERNEL static void update_slice(void *context, int slice, int) {
  const step s = *(const step *)context;
  const hmp_adam adam = *s.adam;
  float *total = adam.parts[0];
  const int end = HMP_MIN(adam.size, (slice + 1) * SLICE);
#pragma omp simd
  for (int i = slice * SLICE; i < end; i++) {
    const float gradient = s.clip * total[i];
    const float mean = adam.mean[i] + (1 - adam.momentum) * (gradient - adam.mean[i]);
    const float square = adam.square[i] + (1 - adam.beta2) * (gradient * gradient - adam.square[i]);
    adam.mean[i] = mean;
    adam.square[i] = square;
    total[i] = s.mean_correction * mean / (sqrtf(s.square_correction * square) + EPSILON);
  }
}
HMP_KERNEL static void apply(hmp_adam *adam, float *p) {
  const float *total = adam->parts[0], *rates = adam->rates, k = adam->rate_scale, d = adam->decay;
#pragma omp simd
  for (int i = 0; i < adam->size; i++) p[i] -= k * rates[i] * (d * p[i] + total[i]);
}
void hmp_adam_rotate(hmp_adam *adam, const hmp_network *n, int longest) {
  for (int i = 1; i < n->layer_count; i++) {
    adam->bases[adam->basis_count].basis = hmp_basis_new(n->layers[i].shape.width, n->layers[i].inputs, longest);
    adam->bases[adam->basis_count++].offset = n->layers[i].weights;
  }
}

float hmp_adam_step(hmp_adam *adam, float *parameters, hmp_threads *threads) {
  const int slices = hmp_divide_up(adam->size, SLICE);
  hmp_parallel_for(threads, slices, sum_slice, adam);
  float squares = 0;
  for (int slice = 0; slice < slices; slice++) squares += adam->slice_norms[slice];
  const float norm = sqrtf(squares);
  if (!isfinite(norm)) return norm;

  adam->steps++;
  step s = {.adam = adam,
            .clip = norm > adam->max_norm ? adam->max_norm / norm : 1,
            .mean_correction = 1 / (1 - powf(adam->momentum, (float)adam->steps)),
            .square_correction = 1 / (1 - powf(adam->beta2, (float)adam->steps))};
  s.parameters = parameters;
  for (int b = 0; b < adam->basis_count; b++) {
    hmp_basis *basis = adam->bases[b].basis; const int o = adam->bases[b].offset;
    if (adam->steps < 8 || adam->steps % adam->observe == 0) hmp_basis_observe(basis, adam->parts[0] + o);
    if (adam->steps % adam->period == 0 || (adam->steps < adam->period && !(adam->steps & (adam->steps - 1)))) { hmp_basis_leave(basis, adam->mean + o); hmp_basis_refine(basis); hmp_basis_enter(basis, adam->mean + o); }
    hmp_basis_enter(basis, adam->parts[0] + o);
  }
  hmp_parallel_for(threads, slices, update_slice, &s);
  for (int b = 0; b < adam->basis_count; b++) hmp_basis_leave(adam->bases[b].basis, adam->parts[0] + adam->bases[b].offset);
  apply(adam, parameters);
  return norm;
}
