#include "learner/pool.h"

#include <stdlib.h>

#include "common/nn/vector.h"

// Sets the sizes, and places the fields in `pool->memory` if there is any. Returns their rows.
static size_t lay_out(hmp_pool *pool, const hmp_config *config, const hmp_policy *policy) {
  const int samples = config->action_samples;
  const int transitions = hmp_config_pool_size(config);
  pool->sizes = policy->sizes;
  pool->batch_size = config->batch_size;
  pool->batches = transitions / config->batch_size;
  pool->batch_blocks = hmp_divide_up(config->batch_size, HMP_LANES);
  pool->fitted_blocks = pool->batches * pool->batch_blocks;
  pool->blocks = pool->fitted_blocks + hmp_divide_up(transitions, HMP_LANES);  // at most
  const struct {
    hmp_field *field;
    int rows;
  } fields[] = {
      {&pool->observations, pool->sizes.observations},
      {&pool->taken, pool->sizes.actions},
      {&pool->actions, samples * pool->sizes.actions},
      {&pool->spread, samples * pool->sizes.actions},
      {&pool->target, policy->mixture.rows},
      {&pool->log_densities, samples * policy->mixture.count},
      {&pool->q, samples},
      {&pool->weights, samples},
      {&pool->mask, 1},
      {&pool->value, 1},
      {&pool->q_taken, 1},
      {&pool->log_pi, 1},
      {&pool->returns, 1},
  };
  size_t rows = 0;
  for (int i = 0; i < HMP_LENGTH(fields); i++) {
    if (pool->memory) *fields[i].field = (hmp_field){pool->memory + rows, fields[i].rows};
    rows += (size_t)fields[i].rows * pool->blocks;
  }
  return rows;
}

double hmp_pool_bytes(const hmp_config *config, const hmp_policy *policy) {
  return (double)(sizeof(hmp_row) * lay_out(&(hmp_pool){}, config, policy));
}

hmp_pool *hmp_pool_new(const hmp_config *config, const hmp_policy *policy) {
  hmp_pool *pool = HMP_NEW(hmp_pool, 1);
  pool->memory = HMP_NEW(hmp_row, lay_out(pool, config, policy));
  lay_out(pool, config, policy);
  const int transitions = pool->batches * pool->batch_size;
  pool->record_slots = HMP_NEW(int, 2L * transitions);
  pool->records = HMP_NEW(const float *, (size_t)pool->blocks *HMP_LANES);
  pool->shuffled = HMP_NEW(int, transitions);
  return pool;
}

void hmp_pool_free(hmp_pool *pool) {
  free(pool->memory);
  free(pool->record_slots);
  free((void *)pool->records);
  free(pool->shuffled);
  free(pool);
}

void hmp_pool_assign(hmp_pool *pool, const Hmp__Sequences *sequences, hmp_random *random) {
  int *shuffled = pool->shuffled;
  for (int batch = 0; batch < pool->batches; batch++)
    for (int i = 0; i < pool->batch_size; i++)
      *shuffled++ = batch * pool->batch_blocks * HMP_LANES + i;
  hmp_random_shuffle(random, pool->shuffled, pool->batches * pool->batch_size);

  pool->sequences = sequences;
  const float *record = sequences->records;
  int *record_slot = pool->record_slots;
  int end_slot = pool->fitted_blocks * HMP_LANES;
  shuffled = pool->shuffled;
  for (size_t run = 0; run < sequences->n_lengths; run++) {
    for (uint32_t t = 0; t <= sequences->lengths[run];
         t++, record += hmp_record_size(pool->sizes)) {
      const int slot = t < sequences->lengths[run] ? *shuffled++ : end_slot++;
      pool->records[slot] = record;
      *record_slot++ = slot;
    }
  }
  while (end_slot % HMP_LANES) pool->records[end_slot++] = NULL;
  pool->blocks = end_slot / HMP_LANES;
}

void hmp_pool_gather(hmp_pool *pool, int block) {
  hmp_row *observations = hmp_field_at(pool->observations, block);
  hmp_row *taken = hmp_field_at(pool->taken, block);
  const hmp_sizes sizes = pool->sizes;
  for (int lane = 0; lane < HMP_LANES; lane++) {
    const float *record = pool->records[block * HMP_LANES + lane];
    pool->mask.data[block][lane] = record ? 1 : 0;
    if (!record) record = pool->sequences->records;  // any real state keeps the lane finite
    for (int s = 0; s < sizes.observations; s++) observations[s][lane] = record[s];
    for (int d = 0; d < sizes.actions; d++) taken[d][lane] = record[sizes.observations + d];
  }
}

void hmp_pool_feed(const hmp_pool *pool, hmp_workspace *work, hmp_tile tile) {
  work->lanes = tile.blocks * HMP_LANES;
  float *input = hmp_workspace_values(work, 0);
  for (int i = 0; i < tile.blocks; i++, input += HMP_LANES)
    hmp_block_to_tile(input, hmp_field_at(pool->observations, tile.first + i),
                      pool->sizes.observations, work->lanes);
}

hmp_labels hmp_pool_labels(const hmp_pool *pool, int block) {
  return (hmp_labels){.target = hmp_field_at(pool->target, block),
                      .actions = hmp_field_at(pool->spread, block),
                      .log_densities = hmp_field_at(pool->log_densities, block),
                      .weights = hmp_field_at(pool->weights, block),
                      .mask = pool->mask.data[block]};
}
