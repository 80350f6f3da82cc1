#include "deploy/experiments/statistics.h"

#include "tests/test.h"

TEST(the_iqm_ignores_the_outer_quarters_and_the_mean_weighs_tasks_alike) {
  const hmp_stratum strata[] = {{(double[]){-100, 3}, 2}, {}, {(double[]){4, 1, 2, 6, 7, 1000}, 6}};
  const hmp_summary summary = hmp_summarize(strata, 3);
  ck_assert(summary.count == 8 && summary.iqm == 3.75);
  assert_near(summary.mean, (-48.5 + 170) / 2, 1e-9);
}

TEST(the_bootstrap_stays_within_each_task) {
  const hmp_stratum steady[] = {{(double[]){1, 1, 1}, 3}, {(double[]){9, 9, 9}, 3}};
  ck_assert(hmp_summarize(steady, 2).low == 5 && hmp_summarize(steady, 2).high == 5);
  ck_assert(isnan(hmp_summarize((hmp_stratum[]){{(double[]){1}, 1}, {(double[]){2}, 1}}, 2).low));
}

TEST(the_interval_covers_the_true_iqm_about_as_often_as_it_says) {
  enum { TRIALS = 100, SEEDS = 12 };
  hmp_random random = {1};
  int covered = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    double values[2][SEEDS];
    for (int i = 0; i < 2 * SEEDS; i++)
      values[i % 2][i / 2] = (i % 2 ? 0.5 : -0.5) + hmp_random_normal(&random);
    const hmp_summary summary =
        hmp_summarize((hmp_stratum[]){{values[0], SEEDS}, {values[1], SEEDS}}, 2);
    covered += summary.low < 0 && summary.high > 0;
  }
  ck_assert(covered >= 86 && covered <= 99);
}
