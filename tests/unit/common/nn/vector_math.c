#include "common/nn/vector.h"
#include "tests/test.h"

static void assert_relative(float actual, double expected, double tolerance) {
  if (!(fabs(actual - expected) <= tolerance * fabs(expected) + 1e-37))
    ck_abort_msg("%.9g, expected %.9g", actual, expected);
}

TEST(elementary_functions_agree_with_libm) {
  hmp_random random = {1};
  for (int i = 0; i < 200000; i++) {
    const float positive = (float)exp(hmp_random_uniform(&random, -20, 4.3));
    const float x = i % 2 ? positive : -positive;
    assert_relative(hmp_exp(x), exp((double)x), 4e-7);
    assert_relative(hmp_expm1(x), expm1((double)x), 6e-7);
    assert_relative(hmp_tanh(x), tanh((double)x), 6e-7);
    assert_relative(hmp_softplus(x), log1p(exp((double)x)), 8e-7);
    assert_relative(hmp_sigmoid(x), 1 / (1 + exp((double)-x)), 6e-7);
    assert_relative(hmp_log_of(positive), log((double)positive), 6e-7);
    if (x > -1) assert_relative(hmp_log1p(x), log1p((double)x), 8e-7);
  }
}

TEST(extreme_arguments_saturate) {
  ck_assert(hmp_exp(-1e30F) >= 0 && hmp_exp(-1e30F) < 1e-37F);
  ck_assert(hmp_tanh(1e30F) == 1 && hmp_tanh(-1e30F) == -1);
  ck_assert(hmp_log_of(0) < -87 && isfinite(hmp_log_of(0)));
  ck_assert(hmp_softplus(1e30F) == 1e30F && hmp_sigmoid(-1e30F) < 1e-30F);
}

TEST(normal_quantile_inverts_the_distribution_function) {
  for (int step = 0; step < 1600; step++) {
    const float u = (float)(0.5 * exp(-step / 100.0));
    assert_relative(u, 0.5 * erfc(-hmp_normal_quantile(u) / M_SQRT2), 1e-4);
  }
  assert_near(hmp_normal_quantile(0.975F), 1.959964, 1e-5);
}

TEST_EACH(one_bad_value_is_found_anywhere, 3) {
  float values[37] = {3e38F, -3e38F};
  ck_assert(hmp_all_finite(values, HMP_LENGTH(values)));
  for (int i = 0; i < HMP_LENGTH(values); i++) {
    values[i] = (float[]){NAN, INFINITY, -INFINITY}[test_case];
    ck_assert(!hmp_all_finite(values, HMP_LENGTH(values)));
    values[i] = 0;
  }
}
