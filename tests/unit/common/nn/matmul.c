#include "common/nn/matmul.h"

#include <libxsmm.h>

#include "tests/test.h"

static void check_product(hmp_product p, hmp_random *random) {
  const size_t a_size = (size_t)p.a_stride * (p.a_transposed ? p.depth : p.rows);
  const size_t c_size = (size_t)p.rows * p.columns;
  float *a = HMP_NEW(float, a_size);
  float *b = HMP_NEW(float, (size_t)p.depth *p.columns);
  float *c = HMP_NEW(float, c_size);
  test_fill_normal(a, a_size, 1, random);
  test_fill_normal(b, (size_t)p.depth * p.columns, 1, random);
  for (size_t i = 0; i < c_size; i++) c[i] = p.accumulate ? 3 : NAN;
  hmp_matmul(c, a, b, p);
  double worst = 0;
  for (int row = 0; row < p.rows; row++) {
    for (int column = 0; column < p.columns; column++) {
      double sum = p.accumulate ? 3 : 0;
      for (int k = 0; k < p.depth; k++)
        sum += a[p.a_transposed ? k * p.a_stride + row : row * p.a_stride + k] *
               b[k * p.columns + column];
      const double miss = fabs(c[row * p.columns + column] - sum);
      worst = miss <= worst ? worst : miss;
    }
  }
  ck_assert_double_lt(worst, 1e-4);
  free(a);
  free(b);
  free(c);
}

// With this CPU's kernels, AVX2's, and OpenBLAS alone.
TEST_EACH(products_agree_with_plain_sums, 3) {
  libxsmm_init();
  const int own = libxsmm_get_target_archid();
  libxsmm_set_target_archid(
      (int[]){own, HMP_MIN(own, LIBXSMM_X86_AVX2), LIBXSMM_TARGET_ARCH_GENERIC}[test_case]);
  if (test_case == 2) ck_assert_str_eq(hmp_matmul_kernel(), "none");
  hmp_random random = {2};
  for (int i = 0; i < 200; i++) {
    hmp_product p = {.rows = 1 + (int)hmp_random_below(&random, 70),
                     .columns = 1 + (int)hmp_random_below(&random, 90),
                     .depth = 1 + (int)hmp_random_below(&random, 70),
                     .a_transposed = i & 1,
                     .accumulate = i & 2};
    p.a_stride = (p.a_transposed ? p.rows : p.depth) + (int)hmp_random_below(&random, 3);
    check_product(p, &random);
  }
}

TEST(transposing_moves_every_entry) {
  float in[37 * 48];
  float out[48 * 37];
  test_fill_normal(in, HMP_LENGTH(in), 1, &(hmp_random){3});
  hmp_transpose(out, in, 37, 48);
  for (int i = 0; i < HMP_LENGTH(in); i++) ck_assert(out[i % 48 * 37 + i / 48] == in[i]);
}
