#include "learner/retrace.h"

#include "tests/test.h"

// Q[t] plus the sum over k >= t of the temporal differences, each discounted and traced back to t.
static double brute_force(const hmp_retrace_step *steps, int t, int length, double decay) {
  double target = steps[t].q_taken;
  for (int k = t; k < length; k++) {
    double weight = 1;
    for (int j = t + 1; j <= k; j++)
      weight *= steps[j - 1].discount * decay * fmin(1, exp((double)steps[j].log_ratio));
    target +=
        weight * (steps[k].reward + steps[k].discount * steps[k].next_value - steps[k].q_taken);
  }
  return target;
}

TEST_EACH(retrace_agrees_with_its_definition, 3 * HMP_MAX_SEQUENCE) {
  hmp_random random = {test_case};
  const int length = 1 + test_case % HMP_MAX_SEQUENCE;
  const float decay = test_case < HMP_MAX_SEQUENCE ? 1 : (float)hmp_random_uniform(&random, 0, 1);
  hmp_retrace_step steps[HMP_MAX_SEQUENCE] = {};
  for (int t = 0; t < length; t++) {
    float noise[4];
    test_fill_normal(noise, 4, 1, &random);
    steps[t] = (hmp_retrace_step){noise[0], hmp_random_below(&random, 8) ? 0.98F : 0, noise[1],
                                  noise[2], hmp_random_below(&random, 8) ? noise[3] : -1e30F};
  }
  float targets[HMP_MAX_SEQUENCE];
  hmp_retrace(targets, steps, length, decay);
  for (int t = 0; t < length; t++)
    assert_near(targets[t], brute_force(steps, t, length, decay), 1e-5);
}
