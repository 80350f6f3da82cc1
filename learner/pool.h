// A pool of sampled states with their labels, in blocks of HMP_LANES.
//
// States take random slots before they are labelled. So the blocks are already shuffled batches,
// and fitting reads the labels where they were written. The batches come first, each padded to
// whole blocks. After them come the states that end a sequence, which need only their value.
#pragma once

#include "common/config/config.h"
#include "learner/m_step.h"
#include "proto/wire.pb-c.h"

// An array with `rows` rows for each block.
typedef struct {
  hmp_row *data;
  int rows;
} hmp_field;

static inline hmp_row *hmp_field_at(hmp_field field, int block) {
  return field.data + (size_t)block * field.rows;
}

// Of a field with one row.
static inline float *hmp_field_slot(hmp_field field, int slot) {
  return &field.data[slot / HMP_LANES][slot % HMP_LANES];
}

typedef struct {
  hmp_sizes sizes;
  int batch_size, batches, batch_blocks;
  int fitted_blocks;  // of all batches
  int blocks;         // with the states that end a sequence

  const Hmp__Sequences *sequences;
  int *record_slots;      // the slot of each of their records
  const float **records;  // the record in each slot; NULL if it is empty
  int *shuffled;          // the batches' slots

  hmp_field observations;   // [S], normalised
  hmp_field taken;          // [D]
  hmp_field actions;        // [N][D], from the target policy
  hmp_field spread;         // the same, spread over their bins, for the M-step
  hmp_field target;         // its parameters
  hmp_field log_densities;  // [M][N]
  hmp_field q, weights;     // [N]
  hmp_field mask, value, q_taken, log_pi, returns;
  hmp_row *memory;
} hmp_pool;

// The memory that a pool takes.
double hmp_pool_bytes(const hmp_config *config, const hmp_policy *policy);

hmp_pool *hmp_pool_new(const hmp_config *config, const hmp_policy *policy);
void hmp_pool_free(hmp_pool *pool);

// Gives each record a slot. `sequences` must hold exactly the pool's transitions, and last until
// they are labelled.
void hmp_pool_assign(hmp_pool *pool, const Hmp__Sequences *sequences, hmp_random *random);

// Copies a block's raw observations and taken actions out of the records.
void hmp_pool_gather(hmp_pool *pool, int block);

// Consecutive blocks that go through a network together.
typedef struct {
  int first, blocks;
} hmp_tile;

// Makes a tile's observations the input of a workspace.
void hmp_pool_feed(const hmp_pool *pool, hmp_workspace *work, hmp_tile tile);

hmp_labels hmp_pool_labels(const hmp_pool *pool, int block);
