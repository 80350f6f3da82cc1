#include "common/nn/basis.h"

#include <stdlib.h>
#include <string.h>

#include "common/base.h"
#include "common/nn/matmul.h"
#include "common/nn/vector_math.h"

enum { LONGEST_SIDE = 512 };
static const float MEMORY = 0.5F;  // of the running means, from one refinement to the next

typedef struct {
  int size;
  float *covariance;  // NULL if this side is not rotated
  float *axes;        // one in each row
  float *transposed;
} side;

struct hmp_basis {
  side left, right;
  float *scratch;
};

static side make_side(int size) {
  side s = {.size = size};
  if (size > LONGEST_SIDE || size == 1) return s;
  s.covariance = HMP_NEW(float, (size_t)size *size);
  s.axes = HMP_NEW(float, (size_t)size *size);
  s.transposed = HMP_NEW(float, (size_t)size *size);
  for (int i = 0; i < size; i++) s.axes[i * size + i] = s.transposed[i * size + i] = 1;
  return s;
}

hmp_basis *hmp_basis_new(int rows, int columns) {
  hmp_basis *basis = HMP_NEW(hmp_basis, 1);
  basis->left = make_side(rows);
  basis->right = make_side(columns);
  basis->scratch = HMP_NEW(float, (size_t)rows *columns);
  return basis;
}

static void free_side(const side *s) {
  free(s->covariance);
  free(s->axes);
  free(s->transposed);
}

void hmp_basis_free(hmp_basis *basis) {
  if (!basis) return;
  free_side(&basis->left);
  free_side(&basis->right);
  free(basis->scratch);
  free(basis);
}

static void archive_side(const side *s, hmp_archive *archive) {
  if (!s->covariance) return;
  const size_t count = (size_t)s->size * s->size;
  hmp_archive_floats(archive, "basis.covariance", s->covariance, count);
  hmp_archive_floats(archive, "basis.axes", s->axes, count);
  if (archive->loading) hmp_transpose(s->transposed, s->axes, s->size, s->size);
}

void hmp_basis_archive(hmp_basis *basis, hmp_archive *archive) {
  archive_side(&basis->left, archive);
  archive_side(&basis->right, archive);
}

static hmp_product plain(int rows, int columns, int depth) {
  return (hmp_product){.rows = rows, .columns = columns, .depth = depth, .a_stride = depth};
}

// covariance += M' M, for M[count][size].
static void add_covariance(const side *s, const float *matrix, int count) {
  hmp_matmul(
      s->covariance, matrix, matrix,
      (hmp_product){s->size, s->size, count, s->size, .a_transposed = true, .accumulate = true});
}

void hmp_basis_observe(hmp_basis *basis, const float *gradient) {
  if (basis->right.covariance) add_covariance(&basis->right, gradient, basis->left.size);
  if (!basis->left.covariance) return;
  hmp_transpose(basis->scratch, gradient, basis->left.size, basis->right.size);
  add_covariance(&basis->left, basis->scratch, basis->right.size);
}

HMP_KERNEL static void refine_side(const side *s) {
  if (!s->covariance) return;
  const int size = s->size;
  float trace = 0;
  for (int i = 0; i < size; i++) trace += s->covariance[i * size + i];
  if (!(trace > 1e-30F)) return;
  // Adding a little of the old axes keeps those that the gradients say nothing about.
  float *stretched = s->transposed;
  hmp_matmul(stretched, s->axes, s->covariance, plain(size, size, size));
  for (int i = 0; i < size * size; i++) {
    s->axes[i] = stretched[i] / trace + 1e-6F * s->axes[i];
    s->covariance[i] *= MEMORY;
  }
  hmp_orthonormalize(s->axes, s->transposed, size);
  hmp_transpose(s->transposed, s->axes, size, size);
}

void hmp_basis_refine(hmp_basis *basis) {
  refine_side(&basis->left);
  refine_side(&basis->right);
}

// matrix = left matrix right, where NULL is the identity.
static void rotate(hmp_basis *basis, float *matrix, const float *left, const float *right) {
  const int rows = basis->left.size;
  const int columns = basis->right.size;
  const size_t bytes = sizeof(float) * rows * columns;
  if (right)
    hmp_matmul(basis->scratch, matrix, right, plain(rows, columns, columns));
  else
    memcpy(basis->scratch, matrix, bytes);
  if (left)
    hmp_matmul(matrix, left, basis->scratch, plain(rows, columns, rows));
  else
    memcpy(matrix, basis->scratch, bytes);
}

void hmp_basis_enter(hmp_basis *basis, float *matrix) {
  rotate(basis, matrix, basis->left.axes, basis->right.transposed);
}

void hmp_basis_leave(hmp_basis *basis, float *matrix) {
  rotate(basis, matrix, basis->left.transposed, basis->right.axes);
}
