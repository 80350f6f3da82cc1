#include "common/random.h"

#include <math.h>

#include "common/nn/vector_math.h"

hmp_random hmp_random_stream(uint64_t seed, hmp_stream stream, uint64_t index) {
  hmp_random random = {seed};
  random.state = hmp_random_bits(&random) ^ stream;
  random.state = hmp_random_bits(&random) ^ index;
  return hmp_random_split(&random);
}

double hmp_random_uniform(hmp_random *random, double low, double high) {
  return low + (high - low) * 0x1p-53 * (double)(hmp_random_bits(random) >> 11);
}

double hmp_random_normal(hmp_random *random) {
  const double radius = sqrt(-2 * log(1 - hmp_random_uniform(random, 0, 1)));
  return radius * cos(hmp_random_uniform(random, 0, 2 * M_PI));
}

void hmp_random_shuffle(hmp_random *random, int *values, int count) {
  for (int i = count - 1; i > 0; i--) {
    const uint64_t other = hmp_random_below(random, i + 1);
    const int value = values[i];
    values[i] = values[other];
    values[other] = value;
  }
}

// MurmurHash3's finaliser: 32-bit multiplies vectorise on every instruction set.
HMP_INLINE uint32_t scramble(uint32_t bits) {
  bits = (bits ^ (bits >> 16)) * 0x85ebca6b;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35;
  return bits ^ (bits >> 16);
}

HMP_KERNEL void hmp_random_fill(hmp_random *random, float *uniforms, int count) {
  const uint64_t key = hmp_random_bits(random);
  const uint32_t low = (uint32_t)key;
  const uint32_t high = key >> 32;
#pragma omp simd
  for (int i = 0; i < count; i++) {
    const uint32_t bits = scramble(scramble(low + i) ^ high);
    uniforms[i] = ((float)(int32_t)(bits >> 9) + 0.5F) * 0x1p-23F;
  }
}
