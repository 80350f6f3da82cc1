#include <stdlib.h>
#include <string.h>

#include "common/nn/vector.h"
#include "learner/state.h"

static const double OBSERVATION_STD_FLOOR = 0.01;
// A floor, as a share of the mean return or the largest reward, that keeps nearly constant returns
// from magnifying the critic's noise.
static const double RETURN_SCALE_SHARE = 0.05;
enum { TARGET_RATE_HALVING = 50 };  // copies; early critics are not worth remembering
enum { NORMALIZER_SAMPLES = 512 };  // observations of a pool that the normaliser sees

static int tiles_in_batch(const hmp_config *config) {
  return HMP_MIN(hmp_divide_up(config->batch_size, HMP_TILE_BLOCKS * HMP_LANES), HMP_MOST_TILES);
}

static int widest_tile(const hmp_config *config) {
  const int blocks = hmp_divide_up(config->batch_size, HMP_LANES * tiles_in_batch(config));
  return HMP_LANES * HMP_MAX(blocks, HMP_TILE_BLOCKS);
}

static void shape_networks(hmp_learner *learner, const hmp_config *config, hmp_sizes sizes) {
  const hmp_architecture architecture = hmp_config_architecture(config);
  learner->config = *config;
  if (config->policy.method == HMP_DDPG) {  // one action a state, and no density to correct by
    learner->config.action_samples = 1;
    learner->config.trace_exponent = 0;
  }
  hmp_policy_init(&learner->policy, &architecture, sizes);
  hmp_critic_init(&learner->critic, config, sizes);
}

double hmp_learner_bytes(const hmp_config *config, hmp_sizes sizes) {
  hmp_learner shape = {};
  shape_networks(&shape, config, sizes);
  const double parameters = (double)shape.policy.weight_count +
                            (double)config->critics * hmp_network_size(&shape.critic.network);
  const double activations = 2.0 * (shape.policy.network.rows + shape.critic.network.rows) *
                             widest_tile(config) * hmp_config_threads(config);
  return sizeof(float) * (parameters * (5 + tiles_in_batch(config)) + activations) +
         hmp_pool_bytes(config, &shape.policy);
}

// It takes a step every `period` updates.
static hmp_trainable make_trainable(const hmp_learner *learner, const hmp_network *network,
                                    int size, double rate, int period) {
  const hmp_config *config = &learner->config;
  const hmp_adam_settings settings = {.rate = (float)rate,
                                      .beta1 = (float)config->adam_beta1,
                                      .beta2 = (float)config->adam_beta2,
                                      .max_norm = (float)config->max_gradient_norm,
                                      .decay_steps = (float)(config->learning_rate_decay / period),
                                      .precondition = config->precondition};
  return (hmp_trainable){.online = HMP_NEW(float, size),
                         .target = HMP_NEW(float, size),
                         .adam = hmp_adam_new(network, learner->tiles, settings)};
}

static void free_trainable(hmp_trainable *fit) {
  free(fit->online);
  free(fit->target);
  hmp_adam_free(fit->adam);
}

// A head that learns much faster than the torso and another head breaks its trust region at each
// step, and the gradient of that drowns all else in the torso. So its gradient is scaled down,
// which Adam undoes for the head's own weights as long as that stays above its epsilon.
static float head_gain(const hmp_config *config, double rate) {
  double slowest = rate;
  for (int m = 0; m < config->policy.count; m++)
    slowest = fmin(slowest, hmp_config_component(config, m).learning_rate);
  const double usual = fmax(slowest, config->learning_rate);
  return rate > usual ? (float)fmax(pow(usual / rate, 4), 1e-4) : 1;
}

static void configure_components(hmp_learner *learner) {
  const hmp_config *config = &learner->config;
  const hmp_mixture *mixture = &learner->policy.mixture;
  learner->m_step = (hmp_m_step){.mixture = mixture,
                                 .samples = config->action_samples,
                                 .state_share = 1 / (float)config->batch_size};
  hmp_duals_init(&learner->duals, &learner->m_step, config);
  for (int m = 0; m < mixture->count; m++) {
    const double rate = hmp_config_component(config, m).learning_rate;
    hmp_policy_fill_head(&learner->policy, learner->policy_fit.adam->rates, m, (float)rate);
    learner->head_gains[m] = head_gain(config, rate);
    learner->metrics.components[HMP_METRIC_component_usage][m] = 1.0 / mixture->count;
    for (int which = 0; which < 2; which++)
      learner->metrics.components[HMP_METRIC_component_kl_first_bound + which][m] =
          which < hmp_parameter_count(&mixture->components[m])
              ? hmp_config_component(config, m).kl_bounds[which]
              : NAN;
  }
  learner->metrics.values[HMP_METRIC_kl_selector_bound] = config->kl_selector;
  learner->metrics.component_count = mixture->count;
}

// What is not to learn is zero, and has a learning rate of zero.
static void freeze_rows(hmp_learner *learner, int branch, int first_row, bool biases) {
  const hmp_policy *policy = &learner->policy;
  float *blocks[] = {learner->policy_fit.online, learner->policy_fit.adam->rates};
  for (int i = 0; i < HMP_LENGTH(blocks); i++)
    hmp_network_fill_rows(&policy->network, blocks[i], policy->output_layers[branch], first_row,
                          biases, 0);
}

// A very narrow Gaussian's mean starts and moves in units of its std. Otherwise each step breaks
// its trust region many times over, and the gradient of that drowns all else in the torso.
static void scale_narrow_head(hmp_learner *learner, int m) {
  const float narrow = 0.1F;
  const hmp_component_config component = hmp_config_component(&learner->config, m);
  const float scale = (float)component.head.init / narrow;
  if (component.head.distribution != HMP_GAUSSIAN || scale >= 1) return;
  const hmp_network *network = &learner->policy.network;
  const int layer = learner->policy.output_layers[1 + m];
  hmp_network_fill_layer(network, learner->policy_fit.online, layer, 0);
  hmp_network_fill_layer(network, learner->policy_fit.adam->rates, layer,
                         scale * scale * (float)component.learning_rate);
}

static void freeze(hmp_learner *learner) {
  if (learner->config.policy.method == HMP_STATE_FREE) freeze_rows(learner, 0, 0, false);
  for (int m = 0; m < learner->policy.mixture.count; m++) {
    const int frozen = hmp_config_component(&learner->config, m).frozen;
    const int first_row =
        frozen == HMP_BOTH_FROZEN ? 0 : learner->policy.mixture.components[m].rows[0];
    scale_narrow_head(learner, m);
    if (frozen == HMP_FREE) continue;
    freeze_rows(learner, 1 + m, first_row, false);
    freeze_rows(learner, 1 + m, first_row, true);
  }
}

static hmp_bench make_bench(const hmp_learner *learner) {
  const hmp_mixture *mixture = &learner->policy.mixture;
  const int lanes = widest_tile(&learner->config);
  const int sampling = hmp_mixture_scratch_rows(mixture, learner->config.action_samples);
  const int fitting = hmp_m_step_scratch_rows(&learner->m_step);
  return (hmp_bench){.policy = hmp_workspace_new(&learner->policy.network, lanes),
                     .critic = hmp_workspace_new(&learner->critic.network, lanes),
                     .outputs = HMP_NEW(hmp_row, mixture->rows),
                     .parameters = HMP_NEW(hmp_row, mixture->rows),
                     .gradient = HMP_NEW(hmp_row, mixture->rows),
                     .scratch = HMP_NEW(hmp_row, HMP_MAX(sampling, fitting))};
}

static void free_bench(hmp_bench *bench) {
  hmp_workspace_free(bench->policy);
  hmp_workspace_free(bench->critic);
  free(bench->outputs);
  free(bench->parameters);
  free(bench->gradient);
  free(bench->scratch);
}

static void copy_to_targets(hmp_learner *learner) {
  memcpy(learner->policy_fit.target, learner->policy_fit.online,
         sizeof(float) * learner->policy.weight_count);
  const float rate = (float)fmax(learner->config.critic_target_rate,
                                 1 / (1 + (double)learner->version / TARGET_RATE_HALVING));
  for (int critic = 0; critic < learner->config.critics; critic++)
    hmp_blend(learner->critic_fits[critic].target, learner->critic_fits[critic].online, rate,
              hmp_network_size(&learner->critic.network));
  learner->updates_since_copy = 0;
}

hmp_learner *hmp_learner_new(const hmp_config *config, hmp_sizes sizes) {
  hmp_learner *learner = HMP_NEW(hmp_learner, 1);
  shape_networks(learner, config, sizes);
  const hmp_network *critic = &learner->critic.network;
  learner->tiles = tiles_in_batch(config);
  learner->policy_fit =
      make_trainable(learner, &learner->policy.network, learner->policy.weight_count,
                     config->learning_rate, config->policy_period);
  hmp_random random = hmp_random_stream(config->seed, HMP_STREAM_NETWORKS, 0);
  hmp_policy_randomize(&learner->policy, learner->policy_fit.online, &random);
  for (hmp_trainable *fit = learner->critic_fits; fit < learner->critic_fits + config->critics;
       fit++) {
    *fit =
        make_trainable(learner, critic, hmp_network_size(critic), config->critic_learning_rate, 1);
    hmp_network_randomize(critic, fit->online, &random);
  }
  configure_components(learner);
  freeze(learner);
  copy_to_targets(learner);

  learner->temperature = 1;
  learner->observation_moments = hmp_moments_new(sizes.observations);
  learner->return_moments = hmp_moments_new(1);
  learner->random = hmp_random_stream(config->seed, HMP_STREAM_LEARNER, 0);
  learner->pool = hmp_pool_new(&learner->config, &learner->policy);
  learner->batch_order = HMP_NEW(int, (size_t)learner->pool->batches * config->reuse);
  learner->thread_count = hmp_config_threads(config);
  learner->threads = hmp_threads_new(learner->thread_count);
  learner->benches = HMP_NEW(hmp_bench, learner->thread_count);
  for (int i = 0; i < learner->thread_count; i++) learner->benches[i] = make_bench(learner);
  return learner;
}

void hmp_learner_free(hmp_learner *learner) {
  hmp_threads_free(learner->threads);
  for (int i = 0; i < learner->thread_count; i++) free_bench(&learner->benches[i]);
  free(learner->benches);
  free(learner->batch_order);
  hmp_pool_free(learner->pool);
  hmp_moments_free(&learner->observation_moments);
  hmp_moments_free(&learner->return_moments);
  free_trainable(&learner->policy_fit);
  for (int i = 0; i < learner->config.critics; i++) free_trainable(&learner->critic_fits[i]);
  free(learner);
}

static void update_normalizer(hmp_learner *learner) {
  const hmp_moments *moments = &learner->observation_moments;
  if (!learner->config.normalize_observations) return;
  float *normalizer = learner->policy_fit.online + hmp_network_size(&learner->policy.network);
  for (int s = 0; s < moments->size; s++) {
    normalizer[s] = (float)moments->mean[s];
    const double std = fmax(hmp_moments_std(moments, s), OBSERVATION_STD_FLOOR);
    const double tails = sqrt(moments->fourth[s] / learner->config.observation_kurtosis) / std;
    normalizer[moments->size + s] = (float)(1 / fmax(std, tails));
  }
}

// Nothing else in the learner depends on the rewards' scale.
static float reward_unit(const hmp_learner *learner) {
  return learner->largest_reward > 1e-12F ? learner->largest_reward : 1;
}

void hmp_rescale_critics(hmp_learner *learner, float offset, float scale) {
  for (int i = 0; i < learner->config.critics; i++) {
    hmp_critic_rescale(&learner->critic, learner->critic_fits[i].online, offset, scale);
    hmp_critic_rescale(&learner->critic, learner->critic_fits[i].target, offset, scale);
  }
  learner->critic.offset = offset;
  learner->critic.scale = scale;
}

static void update_return_scale(hmp_learner *learner) {
  const hmp_moments *moments = &learner->return_moments;
  if (!learner->config.normalize_returns) return;
  const double scale =
      fmax(hmp_moments_std(moments, 0),
           RETURN_SCALE_SHARE * fmax(fabs(moments->mean[0]), reward_unit(learner)));
  hmp_rescale_critics(learner, (float)moments->mean[0], (float)scale);
}

// The normalisers change only here, so that a pool's labels hold for as long as it is fitted.
static bool renew_targets(hmp_learner *learner, hmp_error *error) {
  update_normalizer(learner);
  update_return_scale(learner);
  bool finite = hmp_all_finite(learner->policy_fit.online, learner->policy.weight_count);
  for (int i = 0; i < learner->config.critics; i++)
    finite &=
        hmp_all_finite(learner->critic_fits[i].online, hmp_network_size(&learner->critic.network));
  if (!finite)
    return HMP_FAIL(error, "the networks diverged after %ld updates; try a lower learning rate",
                    learner->updates);
  copy_to_targets(learner);
  learner->version++;
  return true;
}

// Returns their mean size.
static double observe_rewards(hmp_learner *learner, const Hmp__Sequences *sequences) {
  const int record_size = hmp_record_size(learner->policy.sizes);
  const float *reward = sequences->records + hmp_record_outcome(learner->policy.sizes) + HMP_REWARD;
  double sum = 0;
  for (uint32_t run = 0; run < sequences->n_lengths; run++, reward += record_size) {
    for (uint32_t t = 0; t < sequences->lengths[run]; t++, reward += record_size) {
      learner->largest_reward = hmp_max(learner->largest_reward, fabsf(*reward));
      sum += fabsf(*reward);
    }
  }
  return sum / (learner->pool->batches * learner->pool->batch_size);
}

// The first pool gives the critic its units. Without any reward in it, returns stay uncompressed.
static void set_units(hmp_learner *learner, double mean_reward) {
  const hmp_config *config = &learner->config;
  if (config->normalize_returns) learner->critic.scale = reward_unit(learner) / 2;
  const double usual_return = mean_reward / fmax(1 - config->discount * config->discount, 1e-3);
  if (isfinite(config->compress_returns) && learner->largest_reward > 0)
    learner->critic.linear_range =
        (float)(config->compress_returns * fmax(usual_return, reward_unit(learner)));
}

static void observe_pool(hmp_learner *learner, const Hmp__Sequences *sequences) {
  const int record_size = hmp_record_size(learner->policy.sizes);
  const int records = (int)(sequences->n_records / record_size);
  const int spacing = hmp_divide_up(records, NORMALIZER_SAMPLES);
  hmp_moments_add(&learner->observation_moments, sequences->records, records / spacing,
                  spacing * record_size);
  const double mean_reward = observe_rewards(learner, sequences);
  if (learner->updates > 0) return;
  if (learner->return_moments.batches == 0) set_units(learner, mean_reward);
  update_normalizer(learner);
  copy_to_targets(learner);
}

// Each pass over the pool takes its batches in a new order. The last pool of a period may be cut
// short.
static void plan_updates(hmp_learner *learner) {
  const int batches = learner->pool->batches;
  int *order = learner->batch_order;
  for (int pass = 0; pass < learner->config.reuse; pass++, order += batches) {
    for (int batch = 0; batch < batches; batch++) order[batch] = batch;
    if (pass > 0) hmp_random_shuffle(&learner->random, order, batches);
  }
  learner->pool_updates = HMP_MIN(batches * learner->config.reuse,
                                  learner->config.target_period - learner->updates_since_copy);
  learner->policy_updates = hmp_divide_up(learner->pool_updates, learner->config.policy_period);
}

static void fit_network(void *learner, int index, int) {
  (index ? hmp_fit_critics : hmp_fit_policy)(learner);
}

// A forward pass multiplies by each weight once, and a backward pass twice, but for the first
// layer, which passes no gradient on.
static double training_products(const hmp_network *network) {
  return 3.0 * network->weight_count -
         (double)network->layers[1].shape.width * network->layers[1].inputs;
}

static void count_flops(hmp_learner *learner) {
  const hmp_pool *pool = learner->pool;
  const hmp_network *policy = &learner->policy.network;
  const hmp_network *critic = &learner->critic.network;
  const hmp_layer *late = &critic->layers[critic->late_layer];
  const double early =
      late->weights + (double)late->shape.width * (late->inputs - critic->late_inputs);
  const double critics = learner->config.critics;
  const double transitions = (double)pool->batches * pool->batch_size;
  const double states = transitions + (double)pool->sequences->n_lengths;
  const double labelling = states * (policy->weight_count + critics * early) +
                           critics * (states * learner->config.action_samples + transitions) *
                               (critic->weight_count - early);
  const double fitting = critics * learner->pool_updates * training_products(critic) +
                         learner->policy_updates * training_products(policy);
  learner->flops += 2 * (labelling + pool->batch_size * fitting);
}

bool hmp_learner_accepts(const hmp_learner *learner, const Hmp__Sequences *sequences) {
  const hmp_pool *pool = learner->pool;
  return hmp_sequences_check(sequences, pool->sizes, HMP_MAX_SEQUENCE) ==
         (int64_t)pool->batches * pool->batch_size;
}

bool hmp_learner_learn(hmp_learner *learner, const Hmp__Sequences *sequences, hmp_error *error) {
  hmp_pool *pool = learner->pool;
  const double start = hmp_now();
  observe_pool(learner, sequences);
  hmp_pool_assign(pool, sequences, &learner->random);
  plan_updates(learner);
  const bool ddpg = learner->config.policy.method == HMP_DDPG;
  (ddpg ? hmp_ddpg_label : hmp_label)(learner);
  hmp_moments_add(&learner->return_moments, (const float *)pool->returns.data, pool->batch_size, 1);
  const double labelled = hmp_now();

  if (ddpg)
    hmp_ddpg_fit(learner);
  else
    hmp_parallel_for(learner->threads, 2, fit_network, learner);
  learner->updates += learner->pool_updates;
  learner->updates_since_copy += learner->pool_updates;
  count_flops(learner);

  double *metrics = learner->metrics.values;
  metrics[HMP_METRIC_updates] = (double)learner->updates;
  metrics[HMP_METRIC_label_s] += labelled - start;
  metrics[HMP_METRIC_fit_s] += hmp_now() - labelled;
  return learner->updates_since_copy < learner->config.target_period ||
         renew_targets(learner, error);
}

Hmp__Weights hmp_learner_weights(const hmp_learner *learner) {
  Hmp__Weights weights = HMP__WEIGHTS__INIT;
  weights.version = learner->version;
  weights.updates = learner->updates - learner->updates_since_copy;
  weights.n_values = learner->policy.weight_count;
  weights.values = learner->policy_fit.target;
  return weights;
}

const hmp_metrics *hmp_learner_metrics(const hmp_learner *learner) {
  return &learner->metrics;
}

double hmp_learner_flops(const hmp_learner *learner) {
  return learner->flops;
}
