// OpenBLAS is the base. Where libxsmm can generate a kernel for the exact shape (AVX2 and later),
// that runs instead: it packs nothing, so it reaches the core's peak on cache-sized tiles.
#include "common/nn/matmul.h"

#include <cblas.h>
#include <lapack.h>
#include <libxsmm.h>
#include <stdlib.h>

#include "common/base.h"

// OpenBLAS exports this, but declares it in no header that it installs.
int blas_thread_shutdown_(void);

// Callers bring their own threads, which OpenBLAS's pool would fight. Even unused, the pool spins
// for a tenth of a second after loading.
__attribute__((constructor)) static void use_one_blas_thread(void) {
  openblas_set_num_threads(1);
  blas_thread_shutdown_();
}

static bool generates_kernels(void) {
  return libxsmm_get_target_archid() >= LIBXSMM_X86_AVX2;
}

static void blas_product(float *c, const float *a, const float *b, hmp_product p) {
  cblas_sgemm(CblasRowMajor, p.a_transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, p.rows,
              p.columns, p.depth, 1, a, p.a_stride, b, p.columns, p.accumulate, c, p.columns);
}

void hmp_matmul(float *c, const float *a, const float *b, hmp_product p) {
  // libxsmm is column-major, so it computes the transpose, B' A'. It caches its kernels.
  const int flags = p.a_transposed ? LIBXSMM_GEMM_FLAG_TRANS_B : LIBXSMM_GEMM_FLAG_NONE;
  const libxsmm_smmfunction kernel =
      generates_kernels() ? libxsmm_smmdispatch(p.columns, p.rows, p.depth, &p.columns, &p.a_stride,
                                                &p.columns, &(float){1}, &(float){p.accumulate},
                                                &flags, &(int){LIBXSMM_GEMM_PREFETCH_NONE})
                          : NULL;
  if (kernel)
    kernel(b, a, c);
  else
    blas_product(c, a, b, p);
}

void hmp_transpose(float *out, const float *in, int rows, int columns) {
  libxsmm_otrans(out, in, sizeof(float), columns, rows, columns, rows);
}

void hmp_orthonormalize(float *matrix, float *scratch, int size) {
  float *reflectors = scratch;
  const int room = size * size - size;
  int status = 0;
  LAPACK_sgeqrf(&size, &size, matrix, &size, reflectors, scratch + size, &room, &status);
  LAPACK_sorgqr(&size, &size, &size, matrix, &size, reflectors, scratch + size, &room, &status);
}

const char *hmp_matmul_kernel(void) {
  return generates_kernels() ? libxsmm_get_target_arch() : "none";
}

const char *hmp_openblas_kernel(void) {
  return openblas_get_corename();
}

double hmp_sgemm_gflops(void) {
  enum { SIDE = 1024, REPEATS = 8 };
  float *in = HMP_NEW(float, (size_t)SIDE *SIDE);
  float *out = HMP_NEW(float, (size_t)SIDE *SIDE);
  for (int i = 0; i < SIDE * SIDE; i++) in[i] = (float)(i % 97) / 97;
  double best = 0;
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    const double start = hmp_now();
    blas_product(out, in, in,
                 (hmp_product){.rows = SIDE, .columns = SIDE, .depth = SIDE, .a_stride = SIDE});
    const double rate = 2e-9 * SIDE * SIDE * SIDE / (hmp_now() - start);
    best = HMP_MAX(best, rate);
  }
  free(in);
  free(out);
  return best;
}
