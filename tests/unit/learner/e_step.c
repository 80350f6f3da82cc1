#include "learner/e_step.h"

#include "tests/test.h"

enum { SAMPLES = 8, STATES = 11 };

// Returns the weights' mean KL from uniform. The lanes past STATES are empty.
static double solve(hmp_row *q, float epsilon, float start) {
  hmp_row weights[SAMPLES];
  hmp_row mask;
  HMP_EACH_LANE (i) mask[i] = i < STATES ? 1 : 0;
  const float temperature =
      hmp_e_step((hmp_e_step_data){1, SAMPLES, q, weights, &mask}, epsilon, start);
  ck_assert(temperature > 0 && isfinite(temperature));
  double kl = 0;
  for (int i = 0; i < HMP_LANES; i++) {
    double sum = 0;
    for (int n = 0; n < SAMPLES; n++) {
      sum += weights[n][i];
      if (weights[n][i] > 0) kl += weights[n][i] * log((double)weights[n][i] * SAMPLES) / STATES;
    }
    assert_near(sum, mask[i], 1e-5);
  }
  return kl;
}

TEST_EACH(the_bound_is_met_at_any_scale_from_any_start, 40) {
  hmp_random random = {test_case};
  hmp_row q[SAMPLES];
  test_fill_normal((float *)q, (size_t)SAMPLES * HMP_LANES,
                   exp(hmp_random_uniform(&random, -8, 14)), &random);
  const float epsilon = (float)hmp_random_uniform(&random, 0.02, 1.8);
  assert_near(solve(q, epsilon, (float)exp(hmp_random_uniform(&random, -15, 25))), epsilon, 1e-3);
}

TEST(a_constant_q_gives_uniform_weights) {
  hmp_row q[SAMPLES];
  for (int n = 0; n < SAMPLES; n++)
    HMP_EACH_LANE (i) q[n][i] = 1e6F;
  assert_near(solve(q, 0.5F, 1), 0, 1e-6);
}
