// Labelling: sampled actions, their Q and weights, and Retrace targets, for every state of a pool.
#include "learner/e_step.h"
#include "learner/retrace.h"
#include "learner/state.h"

typedef struct {
  hmp_learner *learner;
  hmp_chooser *choose;
  uint64_t seed;
} labelling;

// The policy's updates take the first batches, and may not get to all of them.
static int policy_blocks(const hmp_learner *learner) {
  return HMP_MIN(learner->policy_updates, learner->pool->batches) * learner->pool->batch_blocks;
}

static void sample_actions(const hmp_learner *learner, hmp_bench *bench, int block,
                           hmp_random *random) {
  const hmp_pool *pool = learner->pool;
  const hmp_mixture *mixture = &learner->policy.mixture;
  const int samples = learner->config.action_samples;
  const hmp_row *target = hmp_field_at(pool->target, block);
  hmp_row *actions = hmp_field_at(pool->actions, block);
  hmp_mixture_sample(mixture, actions, bench->scratch, target, samples, random);
  if (block >= pool->fitted_blocks) return;
  hmp_mixture_log_density(mixture, pool->log_pi.data[block], target,
                          hmp_field_at(pool->taken, block));
  if (block >= policy_blocks(learner)) return;
  hmp_row *spread = hmp_field_at(pool->spread, block);
  hmp_mixture_spread(mixture, spread, bench->scratch, actions, samples, random);
  hmp_component_log_densities(mixture, hmp_field_at(pool->log_densities, block), target, spread,
                              samples);
}

static void choose_actions(const labelling *job, hmp_bench *bench, hmp_tile tile,
                           hmp_random *random) {
  const hmp_learner *learner = job->learner;
  hmp_pool_feed(learner->pool, bench->policy, tile);
  hmp_network_forward(bench->policy, learner->policy_fit.target, false);
  for (int i = 0, block = tile.first; i < tile.blocks; i++, block++) {
    hmp_policy_read_outputs(&learner->policy, bench->outputs, bench->policy, i * HMP_LANES);
    hmp_mixture_link(&learner->policy.mixture, hmp_field_at(learner->pool->target, block),
                     bench->outputs);
    job->choose(learner, bench, block, random);
  }
}

HMP_KERNEL static void keep_lower(hmp_row lowest, const hmp_row q) {
  HMP_EACH_LANE (i) lowest[i] = hmp_min(lowest[i], q[i]);
}

// Scores action n of `actions` into row n of `q`, at the states that `work` has been run on.
static void score(const hmp_learner *learner, int critic, hmp_workspace *work, hmp_tile tile,
                  hmp_field q, hmp_field actions, int n) {
  const size_t first_row = (size_t)n * learner->policy.sizes.actions;
  for (int i = 0; i < tile.blocks; i++)
    hmp_critic_set_actions(&learner->critic, work,
                           hmp_field_at(actions, tile.first + i) + first_row, i * HMP_LANES);
  hmp_network_forward_late(work, learner->critic_fits[critic].target, false);
  for (int i = 0; i < tile.blocks; i++) {
    float *lowest = hmp_field_at(q, tile.first + i)[n];
    hmp_row own;
    hmp_critic_read(&learner->critic, critic ? own : lowest, work, i * HMP_LANES);
    if (critic) keep_lower(lowest, own);
  }
}

HMP_KERNEL static void average(hmp_row mean, const hmp_row *rows, int count) {
  hmp_row sum = {};
  for (int n = 0; n < count; n++)
    HMP_EACH_LANE (i) sum[i] += rows[n][i];
  HMP_EACH_LANE (i) mean[i] = sum[i] / (float)count;
}

static void label_tile(void *context, int index, int thread) {
  const labelling *job = context;
  const hmp_learner *learner = job->learner;
  hmp_pool *pool = learner->pool;
  hmp_bench *bench = &learner->benches[thread];
  const int samples = learner->config.action_samples;
  const int first = index * HMP_TILE_BLOCKS;
  const hmp_tile tile = {first, HMP_MIN(HMP_TILE_BLOCKS, pool->blocks - first)};
  for (int block = first; block < first + tile.blocks; block++) {
    hmp_pool_gather(pool, block);
    hmp_policy_normalize(&learner->policy, (float *)hmp_field_at(pool->observations, block),
                         learner->policy_fit.target, HMP_LANES);
  }
  hmp_random random = hmp_random_stream(job->seed, HMP_STREAM_LEARNER, index);
  choose_actions(job, bench, tile, &random);

  hmp_pool_feed(pool, bench->critic, tile);
  for (int critic = 0; critic < learner->config.critics; critic++) {
    hmp_network_forward(bench->critic, learner->critic_fits[critic].target, false);
    for (int n = 0; n < samples; n++)
      score(learner, critic, bench->critic, tile, pool->q, pool->actions, n);
    if (first < pool->fitted_blocks)
      score(learner, critic, bench->critic, tile, pool->q_taken, pool->taken, 0);
  }
  for (int block = first; block < first + tile.blocks; block++)
    average(pool->value.data[block], hmp_field_at(pool->q, block), samples);
}

// What turns a stored discount, of two steps, into that of the horizon so far.
static float discount_factor(const hmp_learner *learner) {
  const double first_share = 0.15;
  const double full = learner->config.discount;
  if ((double)learner->updates >= learner->config.horizon_warmup || full == 0) return 1;
  const double share =
      first_share + (1 - first_share) * (double)learner->updates / learner->config.horizon_warmup;
  return (float)pow(fmax(0, 1 - (1 - full) / share) / full, 2);
}

// Along one sequence, whose length + 1 records are in `slots`.
static void trace_sequence(const hmp_learner *learner, const int *slots, int length, float factor) {
  const hmp_pool *pool = learner->pool;
  const hmp_critic *critic = &learner->critic;
  hmp_retrace_step steps[HMP_MAX_SEQUENCE];
  float returns[HMP_MAX_SEQUENCE];
  for (int t = 0; t < length; t++) {
    const float *outcome = pool->records[slots[t]] + hmp_record_outcome(pool->sizes);
    const float log_ratio = *hmp_field_slot(pool->log_pi, slots[t]) - outcome[HMP_LOG_BEHAVIOUR];
    steps[t] = (hmp_retrace_step){
        .reward = outcome[HMP_REWARD],
        .discount = factor * outcome[HMP_DISCOUNT],
        .q_taken = hmp_critic_expand(critic, *hmp_field_slot(pool->q_taken, slots[t])),
        .next_value = hmp_critic_expand(critic, *hmp_field_slot(pool->value, slots[t + 1])),
        .log_ratio = (float)learner->config.trace_exponent * log_ratio};
  }
  hmp_retrace(returns, steps, length, (float)learner->config.trace_decay);
  for (int t = 0; t < length; t++)
    *hmp_field_slot(pool->returns, slots[t]) = hmp_critic_compress(critic, returns[t]);
}

void hmp_label_returns(hmp_learner *learner) {
  const hmp_pool *pool = learner->pool;
  const int *slots = pool->record_slots;
  const float factor = discount_factor(learner);
  for (size_t run = 0; run < pool->sequences->n_lengths;
       slots += pool->sequences->lengths[run++] + 1)
    trace_sequence(learner, slots, (int)pool->sequences->lengths[run], factor);

  // The first batch is a fair sample of the pool.
  const float *q = (const float *)pool->q_taken.data;
  float lowest = q[0];
  float highest = q[0];
  float sum = 0;
  for (int i = 0; i < pool->batch_size; i++) {
    lowest = hmp_min(lowest, q[i]);
    highest = hmp_max(highest, q[i]);
    sum += hmp_critic_expand(&learner->critic, q[i]);
  }
  learner->metrics.values[HMP_METRIC_q_min] = hmp_critic_expand(&learner->critic, lowest);
  learner->metrics.values[HMP_METRIC_q_mean] = sum / (float)pool->batch_size;
  learner->metrics.values[HMP_METRIC_q_max] = hmp_critic_expand(&learner->critic, highest);
}

static void weigh_actions(hmp_learner *learner) {
  const hmp_pool *pool = learner->pool;
  const hmp_e_step_data data = {.blocks = policy_blocks(learner),
                                .samples = learner->config.action_samples,
                                .q = pool->q.data,
                                .weights = pool->weights.data,
                                .mask = pool->mask.data};
  learner->temperature = hmp_e_step(data, (float)learner->config.epsilon, learner->temperature);
  learner->metrics.values[HMP_METRIC_temperature] = learner->temperature;
}

static void finish_labels(void *learner, int index, int) {
  (index ? hmp_label_returns : weigh_actions)(learner);
}

void hmp_label_actions(hmp_learner *learner, hmp_chooser *choose) {
  labelling job = {learner, choose, hmp_random_bits(&learner->random)};
  hmp_parallel_for(learner->threads, hmp_divide_up(learner->pool->blocks, HMP_TILE_BLOCKS),
                   label_tile, &job);
}

void hmp_label(hmp_learner *learner) {
  hmp_label_actions(learner, sample_actions);
  hmp_parallel_for(learner->threads, 2, finish_labels, learner);
}
