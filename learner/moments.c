#include "learner/moments.h"

#include <stdlib.h>

#include "common/base.h"
#include "common/nn/vector_math.h"

enum { MEMORY = 100 };  // batches

hmp_moments hmp_moments_new(int size) {
  return (hmp_moments){.size = size,
                       .mean = HMP_NEW(double, size),
                       .square = HMP_NEW(double, size),
                       .fourth = HMP_NEW(double, size)};
}

void hmp_moments_free(hmp_moments *moments) {
  free(moments->mean);
  free(moments->square);
  free(moments->fourth);
}

HMP_KERNEL void hmp_moments_add(hmp_moments *moments, const float *vectors, int count, int stride) {
  moments->batches += moments->batches < MEMORY;
  const double rate = 1.0 / moments->batches;
  const double share = rate / count;
  double *mean = moments->mean;
  double *square = moments->square;
  double *fourth = moments->fourth;
  for (int i = 0; i < moments->size; i++) {
    mean[i] *= 1 - rate;
    square[i] *= 1 - rate;
    fourth[i] *= 1 - rate;
  }
  const float *end = vectors + (ptrdiff_t)count * stride;
  for (const float *vector = vectors; vector < end; vector += stride) {
#pragma omp simd
    for (int i = 0; i < moments->size; i++) {
      mean[i] += share * vector[i];
      square[i] += share * vector[i] * vector[i];
    }
  }
  for (const float *vector = vectors; vector < end; vector += stride) {
#pragma omp simd
    for (int i = 0; i < moments->size; i++) {
      const double deviation = vector[i] - mean[i];
      fourth[i] += share * (deviation * deviation) * (deviation * deviation);
    }
  }
}

double hmp_moments_std(const hmp_moments *moments, int index) {
  return sqrt(fmax(0, moments->square[index] - moments->mean[index] * moments->mean[index]));
}
