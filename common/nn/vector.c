#include "common/nn/vector.h"

HMP_KERNEL bool hmp_all_within(const float *values, size_t count, float bound) {
  int bad = 0;
#pragma omp simd reduction(| : bad)
  for (size_t i = 0; i < count; i++) bad |= !(fabsf(values[i]) <= bound);
  return !bad;
}

HMP_KERNEL void hmp_block_from_tile(hmp_row *block, const float *tile, int rows, int lanes) {
  for (int row = 0; row < rows; row++, tile += lanes)
    HMP_EACH_LANE (i) block[row][i] = tile[i];
}

HMP_KERNEL void hmp_block_to_tile(float *tile, const hmp_row *block, int rows, int lanes) {
  for (int row = 0; row < rows; row++, tile += lanes)
    HMP_EACH_LANE (i) tile[i] = block[row][i];
}

HMP_KERNEL void hmp_blend(float *values, const float *goal, float share, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; i++) values[i] = (1 - share) * values[i] + share * goal[i];
}
