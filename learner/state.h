// The learner's state, shared by the phases of an update. Internal to learner/.
#pragma once

#include "common/nn/adam.h"
#include "learner/critic.h"
#include "learner/duals.h"
#include "learner/learner.h"
#include "learner/moments.h"
#include "learner/pool.h"

// A tile of 64 states keeps a layer's activations in cache and fills the widest kernels.
enum { HMP_TILE_BLOCKS = 4, HMP_MOST_TILES = 16 };

typedef struct {
  float *online, *target;
  hmp_adam *adam;
} hmp_trainable;

// What one thread computes in.
typedef struct {
  hmp_workspace *policy, *critic;
  hmp_row *outputs, *parameters, *gradient;  // a mixture's rows
  hmp_row *scratch;
} hmp_bench;

struct hmp_learner {
  hmp_config config;
  hmp_policy policy;
  hmp_critic critic;
  hmp_trainable policy_fit, critic_fits[HMP_MAX_CRITICS];
  hmp_m_step m_step;  // with the multipliers
  hmp_duals duals;
  float head_gains[HMP_MAX_COMPONENTS];  // a factor on each head's gradient
  float temperature, largest_reward;
  hmp_moments observation_moments, return_moments;
  hmp_random random;
  int64_t updates, version;
  int updates_since_copy;

  hmp_pool *pool;
  int *batch_order;  // the batch of each update on this pool
  int pool_updates, policy_updates;
  int tiles;  // in a batch
  hmp_threads *threads;
  int thread_count;
  hmp_bench *benches;  // one for each thread
  hmp_metrics metrics;
  double flops;
};

// Fills the pool's labels, with the target networks only.
void hmp_label(hmp_learner *learner);

// Two of its parts. The first has `choose` fill a block's actions, given its target parameters.
typedef void hmp_chooser(const hmp_learner *learner, hmp_bench *bench, int block,
                         hmp_random *random);
void hmp_label_actions(hmp_learner *learner, hmp_chooser *choose);
void hmp_label_returns(hmp_learner *learner);

// Each takes the pool's updates of its online networks. They share nothing, so they can run at
// once.
void hmp_fit_critics(hmp_learner *learner);
void hmp_fit_policy(hmp_learner *learner);

// The gradient of a batch's loss, left in the optimiser's parts.
float hmp_critic_gradient(hmp_learner *learner, int critic, int batch);
hmp_m_step_totals hmp_policy_gradient(hmp_learner *learner, int batch);

// Changes the units of the critics' outputs, and not Q.
void hmp_rescale_critics(hmp_learner *learner, float offset, float scale);

hmp_tile hmp_batch_tile(const hmp_learner *learner, int batch, int index);
// Returns false if the gradient was not finite, and so the step was skipped.
bool hmp_descend(hmp_learner *learner, const hmp_trainable *fit);
void hmp_step_critics(hmp_learner *learner, int update);

// DDPG's counterparts of hmp_label, of both fits, and of hmp_policy_gradient.
void hmp_ddpg_label(hmp_learner *learner);
void hmp_ddpg_fit(hmp_learner *learner);
void hmp_ddpg_gradient(hmp_learner *learner, int batch);
