// Holds the transitions sampled to a fixed multiple of those inserted, so that learning does not
// depend on how many actors there are or how fast they run.
//
// One number decides both sides: the lead, which is how many more transitions are in than the next
// sample needs. Sampling waits while it is negative, and actors while it exceeds the slack. As the
// slack is not negative, the two never wait at once. Credit that an actor holds but has not used
// does not count, so a stalled actor holds nobody up.
#pragma once

#include <stdint.h>

typedef struct {
  double samples_per_insert;
  int64_t start;        // transitions before the first sample
  int64_t sample_size;  // transitions in a sample
  int64_t allowance;    // transitions of slack, besides one sample's worth
  int64_t inserted, sampled;
} hmp_limiter;

bool hmp_limiter_may_sample(const hmp_limiter *limiter);
bool hmp_limiter_may_insert(const hmp_limiter *limiter);

// Sets what has been sampled, up to the most that the inserts could have allowed.
void hmp_limiter_rebase(hmp_limiter *limiter, int64_t sampled);
