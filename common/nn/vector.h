// Whole-array operations.
#pragma once

#include <float.h>
#include <stddef.h>

#include "common/nn/vector_math.h"

// Whether none is NaN, or further than `bound` from 0.
bool hmp_all_within(const float *values, size_t count, float bound);

static inline bool hmp_all_finite(const float *values, size_t count) {
  return hmp_all_within(values, count, FLT_MAX);
}

// Moves one block of states between a tile, whose rows are `lanes` apart, and rows of its own.
// `tile` points at the block's first lane.
void hmp_block_from_tile(hmp_row *block, const float *tile, int rows, int lanes);
void hmp_block_to_tile(float *tile, const hmp_row *block, int rows, int lanes);

// Moves `values` a share of the way to `goal`. A share of 1 copies it exactly.
void hmp_blend(float *values, const float *goal, float share, size_t count);
