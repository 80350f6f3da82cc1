// The one matrix product. It runs on the calling thread.
#pragma once

// C[rows][columns] = A[rows][depth] B[depth][columns], all row-major; B and C have no padding.
typedef struct {
  int rows, columns, depth;
  int a_stride;
  bool a_transposed;  // A is stored as [depth][rows]
  bool accumulate;    // add to C
} hmp_product;

void hmp_matmul(float *c, const float *a, const float *b, hmp_product product);

// out[columns][rows] = in[rows][columns]
void hmp_transpose(float *out, const float *in, int rows, int columns);

// Makes the rows of matrix[size][size] orthonormal, each in turn. `scratch` is as large.
void hmp_orthonormalize(float *matrix, float *scratch, int size);

// The kernels that this CPU gets, for benchmarks to print.
const char *hmp_matmul_kernel(void);
const char *hmp_openblas_kernel(void);

// OpenBLAS's rate on one thread, on large square matrices: the yardstick for the learner.
double hmp_sgemm_gflops(void);
