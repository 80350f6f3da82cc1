// Running moments, which follow their data as it drifts.
#pragma once

typedef struct {
  int size;
  int batches;
  double *mean, *square;
  double *fourth;  // about the mean
} hmp_moments;

hmp_moments hmp_moments_new(int size);
void hmp_moments_free(hmp_moments *moments);

// Blends in a batch of `count` vectors that lie `stride` floats apart.
void hmp_moments_add(hmp_moments *moments, const float *vectors, int count, int stride);

double hmp_moments_std(const hmp_moments *moments, int index);
