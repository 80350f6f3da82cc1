#include "learner/moments.h"

#include <stdlib.h>

#include "common/base.h"
#include "common/nn/vector_math.h"

enum { MEMORY = 100 };  // batches

hmp_moments hmp_moments_new(int size) {
  return (hmp_moments){
      .size = size, .mean = HMP_NEW(double, size), .square = HMP_NEW(double, size)};
}

void hmp_moments_free(hmp_moments *moments) {
  free(moments->mean);
  free(moments->square);
}

HMP_KERNEL void hmp_moments_add(hmp_moments *moments, const float *vectors, int count, int stride) {
  moments->batches += moments->batches < MEMORY;
  const double rate = 1.0 / moments->batches;
  const double share = rate / count;
  double *mean = moments->mean;
  double *square = moments->square;
  for (int i = 0; i < moments->size; i++) {
    mean[i] *= 1 - rate;
    square[i] *= 1 - rate;
  }
  for (int row = 0; row < count; row++, vectors += stride) {
#pragma omp simd
    for (int i = 0; i < moments->size; i++) {
      mean[i] += share * vectors[i];
      square[i] += share * vectors[i] * vectors[i];
    }
  }
}

double hmp_moments_std(const hmp_moments *moments, int index) {
  return sqrt(fmax(0, moments->square[index] - moments->mean[index] * moments->mean[index]));
}
