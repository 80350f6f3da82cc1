#include "replay/limiter.h"

#include "tests/test.h"

// Actors that overshoot by their credit, and a learner, take turns at random.
TEST_EACH(never_deadlocks_and_keeps_its_ratio, 50) {
  hmp_random random = {test_case};
  hmp_limiter limiter = {
      .samples_per_insert = exp(hmp_random_uniform(&random, log(0.05), log(500))),
      .start = 1 + (int64_t)hmp_random_below(&random, 3000),
      .sample_size = 1 + (int64_t)hmp_random_below(&random, 4096)};
  const int64_t burst = 1 + (int64_t)hmp_random_below(&random, 2000);
  const double actors_eagerness = hmp_random_uniform(&random, 0.02, 0.98);
  const double per_sample = (double)limiter.sample_size / limiter.samples_per_insert;
  for (int turn = 0; turn < 20000; turn++) {
    const bool may_insert = hmp_limiter_may_insert(&limiter);
    const bool may_sample = hmp_limiter_may_sample(&limiter);
    if (!may_insert && !may_sample) ck_abort_msg("deadlock at turn %d", turn);
    if (may_insert && (!may_sample || hmp_random_uniform(&random, 0, 1) < actors_eagerness))
      limiter.inserted += 1 + (int64_t)hmp_random_below(&random, burst);
    else
      limiter.sampled += limiter.sample_size;
    if (limiter.sampled == 0) continue;
    const double surplus = (double)(limiter.inserted - limiter.start) -
                           (double)limiter.sampled / limiter.samples_per_insert;
    if (limiter.inserted < limiter.start || surplus < -per_sample - 1e-3 ||
        surplus > per_sample + (double)burst + 1e-3)
      ck_abort_msg("%g transitions off the ratio at turn %d", surplus, turn);
  }
  ck_assert_int_gt(limiter.sampled, 0);
}
