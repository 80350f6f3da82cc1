#include "replay/limiter.h"

static double lead(const hmp_limiter *limiter) {
  return (double)(limiter->inserted - limiter->start) -
         (double)limiter->sampled / limiter->samples_per_insert;
}

bool hmp_limiter_may_sample(const hmp_limiter *limiter) {
  return lead(limiter) >= 0;
}

// The slack is at least one sample's worth, so that actors work while the learner does.
bool hmp_limiter_may_insert(const hmp_limiter *limiter) {
  return lead(limiter) <=
         (double)limiter->sample_size / limiter->samples_per_insert + (double)limiter->allowance;
}

void hmp_limiter_rebase(hmp_limiter *limiter, int64_t sampled) {
  const double paid = (double)(limiter->inserted - limiter->start) * limiter->samples_per_insert;
  const double most = paid < 0 ? 0 : paid + (double)limiter->sample_size;
  limiter->sampled = (double)sampled <= most ? sampled : (int64_t)most;
}
