#include "replay/limiter.h"

static double lead(const hmp_limiter *limiter) {
  return (double)(limiter->inserted - limiter->start) -
         (double)limiter->sampled / limiter->samples_per_insert;
}

bool hmp_limiter_may_sample(const hmp_limiter *limiter) {
  return lead(limiter) >= 0;
}

// The slack is one sample's worth, so that actors work while the learner does.
bool hmp_limiter_may_insert(const hmp_limiter *limiter) {
  return lead(limiter) <= (double)limiter->sample_size / limiter->samples_per_insert;
}
