// DDPG, the paper's other baseline. The policy's mean climbs the first online critic's gradient,
// and the critic bootstraps from the target policy's mean. Actors add the Gaussian's fixed noise.
#include <string.h>

#include "common/nn/vector.h"
#include "learner/state.h"

// On the square of each input of the mean's tanh, which would otherwise saturate for good.
static const float SATURATION_PENALTY = 1e-4F;

typedef struct {
  hmp_learner *learner;
  int batch;
} climbing;

static void take_means(const hmp_learner *learner, hmp_bench *bench, int block, hmp_random *) {
  hmp_mixture_greedy(&learner->policy.mixture, hmp_field_at(learner->pool->actions, block),
                     bench->scratch, hmp_field_at(learner->pool->target, block));
}

// Leaves the derivative of the batch's mean of -Q by the actions in the critic's workspace. The
// critic's own gradient is of no use, and goes where its next step overwrites it.
static void ask_critic(const hmp_learner *learner, const hmp_bench *bench, hmp_tile tile,
                       int index) {
  const hmp_trainable *fit = learner->critic_fits;
  const hmp_mixture *mixture = &learner->policy.mixture;
  hmp_workspace *work = bench->critic;
  hmp_pool_feed(learner->pool, work, tile);
  float *slope = hmp_workspace_gradient(work, learner->critic.network.layer_count - 1);
  for (int i = 0; i < tile.blocks; i++, slope += HMP_LANES) {
    hmp_policy_read_outputs(&learner->policy, bench->outputs, bench->policy, i * HMP_LANES);
    hmp_mixture_link(mixture, bench->parameters, bench->outputs);
    hmp_critic_set_actions(&learner->critic, work, bench->parameters + mixture->components->row,
                           i * HMP_LANES);
    for (int lane = 0; lane < HMP_LANES; lane++)
      slope[lane] = -learner->critic.action_gain * learner->m_step.state_share *
                    learner->pool->mask.data[tile.first + i][lane];
  }
  hmp_network_forward(work, fit->online, true);
  hmp_network_forward_late(work, fit->online, true);
  hmp_network_backward(work, fit->adam->parts[index], fit->online);
  hmp_network_backward_to_late_input(work, fit->online);
}

static void policy_tile(void *context, int index, int thread) {
  const climbing *job = context;
  const hmp_learner *learner = job->learner;
  const hmp_policy *policy = &learner->policy;
  const hmp_trainable *fit = &learner->policy_fit;
  const hmp_bench *bench = &learner->benches[thread];
  const hmp_tile tile = hmp_batch_tile(learner, job->batch, index);
  const int mean = policy->mixture.components->row;
  hmp_pool_feed(learner->pool, bench->policy, tile);
  hmp_network_forward(bench->policy, fit->online, true);
  ask_critic(learner, bench, tile, index);
  for (int i = 0; i < tile.blocks; i++) {
    hmp_policy_read_outputs(policy, bench->outputs, bench->policy, i * HMP_LANES);
    hmp_mixture_link(&policy->mixture, bench->parameters, bench->outputs);
    memset(bench->gradient, 0, sizeof(hmp_row) * policy->mixture.rows);
    hmp_block_from_tile(bench->gradient + mean,
                        hmp_workspace_late_gradient(bench->critic) + (ptrdiff_t)i * HMP_LANES,
                        policy->sizes.actions, bench->critic->lanes);
    hmp_mixture_link_backward(&policy->mixture, bench->gradient, bench->parameters, bench->outputs);
    const float *mask = learner->pool->mask.data[tile.first + i];
    for (int row = mean; row < mean + policy->sizes.actions; row++)
      HMP_EACH_LANE (lane)
        bench->gradient[row][lane] += SATURATION_PENALTY * learner->m_step.state_share *
                                      mask[lane] * bench->outputs[row][lane];
    hmp_policy_write_gradient(policy, bench->policy, bench->gradient, i * HMP_LANES);
  }
  hmp_network_backward(bench->policy, fit->adam->parts[index], fit->online);
}

void hmp_ddpg_gradient(hmp_learner *learner, int batch) {
  hmp_parallel_for(learner->threads, learner->tiles, policy_tile, &(climbing){learner, batch});
}

void hmp_ddpg_label(hmp_learner *learner) {
  hmp_label_actions(learner, take_means);
  hmp_label_returns(learner);
}

void hmp_ddpg_fit(hmp_learner *learner) {
  for (int update = 0; update < learner->pool_updates; update++) {
    hmp_step_critics(learner, update);
    if (update % learner->config.policy_period != 0) continue;
    hmp_ddpg_gradient(learner, learner->batch_order[update]);
    learner->metrics.values[HMP_METRIC_skipped_policy_updates] +=
        !hmp_descend(learner, &learner->policy_fit);
  }
}
