// Seeded random numbers (SplitMix64). The whole state is one integer, so it is easy to save.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t state;
} hmp_random;

// What a generator is for. With the seed and an index, it selects an independent stream.
typedef enum {
  HMP_STREAM_NETWORKS,
  HMP_STREAM_LEARNER,
  HMP_STREAM_REPLAY,
  HMP_STREAM_ACTOR,
  HMP_STREAM_EVALUATOR,
  HMP_STREAM_TEST_EPISODES,
} hmp_stream;

hmp_random hmp_random_stream(uint64_t seed, hmp_stream stream, uint64_t index);

static inline uint64_t hmp_random_bits(hmp_random *random) {
  uint64_t bits = random->state += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

static inline hmp_random hmp_random_split(hmp_random *random) {
  return (hmp_random){hmp_random_bits(random)};
}

// In [0, bound).
static inline uint64_t hmp_random_below(hmp_random *random, uint64_t bound) {
  return (uint64_t)(((unsigned __int128)hmp_random_bits(random) * bound) >> 64);
}

double hmp_random_uniform(hmp_random *random, double low, double high);
double hmp_random_normal(hmp_random *random);
void hmp_random_shuffle(hmp_random *random, int *values, int count);

// Vectorised. The values lie strictly inside (0, 1), and so does 1 minus each.
void hmp_random_fill(hmp_random *random, float *uniforms, int count);
