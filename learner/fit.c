// Fitting: Adam steps on the online networks, a batch of the labelled pool at a time.
#include "learner/penalties.h"
#include "learner/state.h"

typedef struct {
  hmp_learner *learner;
  const hmp_trainable *fit;
  int batch;
  hmp_m_step_totals totals[HMP_MOST_TILES];  // of each tile; the critic fills only the loss
} fitting;

hmp_tile hmp_batch_tile(const hmp_learner *learner, int batch, int index) {
  const int blocks = learner->pool->batch_blocks;
  const int begin = hmp_divide_up(index * blocks, learner->tiles);
  const int end = hmp_divide_up((index + 1) * blocks, learner->tiles);
  return (hmp_tile){batch * blocks + begin, end - begin};
}

static void critic_tile(void *context, int index, int thread) {
  fitting *job = context;
  const hmp_learner *learner = job->learner;
  const hmp_pool *pool = learner->pool;
  const hmp_trainable *fit = job->fit;
  hmp_workspace *work = learner->benches[thread].critic;
  const hmp_tile tile = hmp_batch_tile(learner, job->batch, index);
  hmp_pool_feed(pool, work, tile);
  for (int i = 0; i < tile.blocks; i++)
    hmp_critic_set_actions(&learner->critic, work, hmp_field_at(pool->taken, tile.first + i),
                           i * HMP_LANES);
  hmp_network_forward(work, fit->online, true);
  hmp_network_forward_late(work, fit->online, true);
  for (int i = 0, block = tile.first; i < tile.blocks; i++, block++)
    job->totals[index].loss +=
        hmp_critic_loss(&learner->critic, work, pool->returns.data[block], pool->mask.data[block],
                        learner->m_step.state_share, i * HMP_LANES);
  hmp_network_backward(work, fit->adam->parts[index], fit->online);
}

HMP_KERNEL static void apply_head_gains(const hmp_learner *learner, hmp_row *gradient) {
  for (int m = 0; m < learner->policy.mixture.count; m++) {
    const hmp_component *c = &learner->policy.mixture.components[m];
    for (int row = c->row; row < c->row + c->rows[0] + c->rows[1]; row++)
      HMP_EACH_LANE (i) gradient[row][i] *= learner->head_gains[m];
  }
}

static void policy_tile(void *context, int index, int thread) {
  fitting *job = context;
  const hmp_learner *learner = job->learner;
  const hmp_policy *policy = &learner->policy;
  const hmp_trainable *fit = job->fit;
  const hmp_bench *bench = &learner->benches[thread];
  const hmp_tile tile = hmp_batch_tile(learner, job->batch, index);
  hmp_m_step_totals totals = {};
  hmp_pool_feed(learner->pool, bench->policy, tile);
  hmp_network_forward(bench->policy, fit->online, true);
  for (int i = 0; i < tile.blocks; i++) {
    const hmp_labels labels = hmp_pool_labels(learner->pool, tile.first + i);
    hmp_policy_read_outputs(policy, bench->outputs, bench->policy, i * HMP_LANES);
    hmp_mixture_link(&policy->mixture, bench->parameters, bench->outputs);
    hmp_m_step_block(&learner->m_step, bench->gradient, &totals, bench->scratch, bench->parameters,
                     labels);
    hmp_mixture_link_backward(&policy->mixture, bench->gradient, bench->parameters, bench->outputs);
    totals.loss += hmp_penalize_outputs(&learner->config, &learner->m_step, bench->gradient,
                                        bench->outputs, labels);
    apply_head_gains(learner, bench->gradient);
    hmp_policy_write_gradient(policy, bench->policy, bench->gradient, i * HMP_LANES);
  }
  hmp_network_backward(bench->policy, fit->adam->parts[index], fit->online);
  job->totals[index] = totals;
}

static hmp_m_step_totals run_tiles(hmp_learner *learner, const hmp_trainable *fit, int batch,
                                   hmp_job *tile_job) {
  fitting job = {.learner = learner, .fit = fit, .batch = batch};
  hmp_parallel_for(learner->threads, learner->tiles, tile_job, &job);
  hmp_m_step_totals sum = {};
  for (const hmp_m_step_totals *tile = job.totals; tile < job.totals + learner->tiles; tile++) {
    sum.loss += tile->loss;
    for (int k = 0; k < HMP_MAX_KLS; k++) sum.kls[k] += tile->kls[k];
    for (int m = 0; m < HMP_MAX_COMPONENTS; m++) {
      sum.usage[m] += tile->usage[m];
      sum.entropies[m] += tile->entropies[m];
    }
  }
  return sum;
}

float hmp_critic_gradient(hmp_learner *learner, int critic, int batch) {
  return run_tiles(learner, &learner->critic_fits[critic], batch, critic_tile).loss;
}

hmp_m_step_totals hmp_policy_gradient(hmp_learner *learner, int batch) {
  return run_tiles(learner, &learner->policy_fit, batch, policy_tile);
}

bool hmp_descend(hmp_learner *learner, const hmp_trainable *fit) {
  return isfinite(hmp_adam_step(fit->adam, fit->online, learner->threads));
}

// The second critic takes the batches backwards, so that their errors differ more.
void hmp_step_critics(hmp_learner *learner, int update) {
  double *metrics = learner->metrics.values;
  for (int critic = 0; critic < learner->config.critics; critic++) {
    const int batch = learner->batch_order[critic ? learner->pool_updates - 1 - update : update];
    metrics[HMP_METRIC_critic_loss] = hmp_critic_gradient(learner, critic, batch);
    metrics[HMP_METRIC_skipped_critic_updates] +=
        !hmp_descend(learner, &learner->critic_fits[critic]);
  }
}

void hmp_fit_critics(hmp_learner *learner) {
  for (int update = 0; update < learner->pool_updates; update++) hmp_step_critics(learner, update);
}

static void report_policy(hmp_learner *learner, const hmp_m_step_totals *totals) {
  const hmp_mixture *mixture = &learner->policy.mixture;
  hmp_metrics *metrics = &learner->metrics;
  metrics->values[HMP_METRIC_policy_loss] = totals->loss;
  metrics->values[HMP_METRIC_kl_selector] = totals->kls[0];
  for (int m = 0, k = 1; m < mixture->count; m++) {
    metrics->components[HMP_METRIC_component_usage][m] = totals->usage[m];
    metrics->components[HMP_METRIC_component_entropy][m] = hmp_component_entropy(totals, m);
    for (int which = 0; which < hmp_parameter_count(&mixture->components[m]); which++)
      metrics->components[HMP_METRIC_component_kl_first + which][m] = totals->kls[k++];
  }
}

void hmp_fit_policy(hmp_learner *learner) {
  for (int update = 0; update < learner->policy_updates; update++) {
    const hmp_m_step_totals totals = hmp_policy_gradient(learner, learner->batch_order[update]);
    if (hmp_descend(learner, &learner->policy_fit)) {
      hmp_duals_update(&learner->duals, &learner->m_step, &totals, learner->updates);
      report_policy(learner, &totals);
    } else {
      learner->metrics.values[HMP_METRIC_skipped_policy_updates]++;
    }
  }
}
