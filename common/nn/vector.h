// Whole-array operations.
#pragma once

#include <stddef.h>

#include "common/nn/vector_math.h"

bool hmp_all_finite(const float *values, size_t count);

// Moves one block of states between a tile, whose rows are `lanes` apart, and rows of its own.
// `tile` points at the block's first lane.
void hmp_block_from_tile(hmp_row *block, const float *tile, int rows, int lanes);
void hmp_block_to_tile(float *tile, const hmp_row *block, int rows, int lanes);
