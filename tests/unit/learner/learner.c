#include "common/nn/vector.h"
#include "learner/state.h"
#include "tests/test.h"

static const hmp_sizes SIZES = {5, 3};
enum { RECORD = 5 + 3 + HMP_OUTCOME_SIZE, POOL = 160 };

typedef struct {
  hmp_learner *learner;
  hmp_random random;
  Hmp__Sequences sequences;
  uint32_t lengths[POOL];
  float records[2 * POOL * RECORD];
} fixture;

// Two batches of two tiles each, the second with empty lanes.
static void set_up(fixture *f, const char *more) {
  hmp_config config = test_config(
      "{batch_size: 80, target_period: 4, reuse: 2, policy_period: 1, threads: 1,"
      " torso: [12, 9], selector: [5], head: [7], critic: [11, 6], activation: elu}");
  assert_ok(hmp_config_parse(&config, more, strlen(more), "more", &test_error));
  *f = (fixture){.learner = hmp_learner_new(&config, SIZES), .random = {1}};
  f->sequences = (Hmp__Sequences){.lengths = f->lengths, .records = f->records};
}

// A bandit: each episode is one step, whose reward is highest where the action's first entry
// follows the observation's. Longer sequences are noise.
static void draw_pool(fixture *f, int length) {
  f->sequences.n_lengths = POOL / length;
  f->sequences.n_records = (POOL + f->sequences.n_lengths) * RECORD;
  for (int i = 0; i < POOL / length; i++) f->lengths[i] = length;
  test_fill_normal(f->records, f->sequences.n_records, 0.7, &f->random);
  for (float *record = f->records; record < f->records + f->sequences.n_records; record += RECORD) {
    float *outcome = record + hmp_record_outcome(SIZES);
    const float miss = hmp_clip(record[SIZES.observations], -1, 1) - copysignf(0.5F, record[0]);
    outcome[HMP_REWARD] = -miss * miss;
    outcome[HMP_DISCOUNT] = length == 1 ? 0 : 0.9F;
  }
}

static void learn(fixture *f, int pools, int length) {
  for (int i = 0; i < pools; i++) {
    draw_pool(f, length);
    assert_ok(hmp_learner_learn(f->learner, &f->sequences, &test_error));
  }
}

static float policy_loss(hmp_learner *learner, int batch) {
  return hmp_policy_gradient(learner, batch).loss;
}

static float last_critic_loss(hmp_learner *learner, int batch) {
  return hmp_critic_gradient(learner, learner->config.critics - 1, batch);
}

static void jitter(float *parameters, int count, double std, hmp_random *random) {
  for (int i = 0; i < count; i++) parameters[i] += (float)(std * hmp_random_normal(random));
}

// Along the gradient of a range of parameters, and across it.
static void check_range(hmp_learner *learner, typeof(policy_loss) *loss, float *parameters,
                        const float *gradient, int count, hmp_random *random) {
  float *saved = HMP_NEW(float, count);
  float *direction = HMP_NEW(float, count);
  memcpy(saved, parameters, sizeof(float) * count);
  double norm = 0;
  for (int i = 0; i < count; i++) norm = hypot(norm, gradient[i]);
  for (int trial = 0; trial < 3; trial++) {
    test_fill_normal(direction, count, 1 / sqrt(count), random);
    double expected = 0;
    for (int i = 0; i < count; i++) {
      if (trial == 0 && norm > 0) direction[i] = (float)(gradient[i] / norm);
      expected += direction[i] * gradient[i];
    }
    const float step = 3e-3F;
    double difference = 0;
    for (int side = -1; side <= 1; side += 2) {
      for (int i = 0; i < count; i++) parameters[i] = saved[i] + (float)side * step * direction[i];
      difference += (double)side * loss(learner, 1) / (2 * step);
    }
    // A difference that straddles a ReLU's kink is itself a little off.
    const hmp_activation activation = learner->config.activation;
    const bool kinked = activation == HMP_RELU || activation == HMP_LEAKY_RELU;
    assert_near(difference, expected, (kinked ? 0.04 : 0.01) * norm + 1e-3);
  }
  memcpy(parameters, saved, sizeof(float) * count);
  free(saved);
  free(direction);
}

static void check_gradient(fixture *f, const hmp_network *network, const hmp_trainable *fit,
                           typeof(policy_loss) *loss) {
  const int size = hmp_network_size(network);
  jitter(fit->online, size, 0.08, &f->random);
  loss(f->learner, 1);
  float *gradient = HMP_NEW(float, size);
  for (int part = 0; part < fit->adam->part_count; part++)
    for (int i = 0; i < size; i++) gradient[i] += fit->adam->parts[part][i];
  for (const hmp_layer *layer = network->layers + 1; layer < network->layers + network->layer_count;
       layer++) {
    const int biases = network->weight_count + layer->biases;
    check_range(f->learner, loss, fit->online + layer->weights, gradient + layer->weights,
                layer->shape.width * layer->inputs, &f->random);
    // One by one for outputs, so that no parameter of a distribution hides behind a larger one.
    const int together = layer->shape.activation == HMP_LINEAR ? 1 : layer->shape.width;
    for (int i = biases; i < biases + layer->shape.width; i += together)
      check_range(f->learner, loss, fit->online + i, gradient + i, together, &f->random);
  }
  free(gradient);
}

// Those with kinks go without preconditioning. Its axes differ between CPUs, and so would the kinks
// that a difference straddles.
static const char *const VARIANTS[] = {
    "{entropy_bonus: 0.3, saturation_penalty: 5, selector_penalty: 2, std_penalty: 9, "
    "critics: 2, action_gain: 3}",
    "{activation: tanh, uniform_share: 0, normalize_bins: false, tolerance: 0.5, "
    "critic_layer_norm: first}",
    "{activation: relu, policy_layer_norm: false, head: [], selector: [], action_samples: 5, "
    "precondition: false}",
    "{activation: leaky_relu, policy: rhpo, torso: [], precondition: false}",
    "{policy: kumaraswamy, init_kumaraswamy: 0.2, entropy_bonus: 0.5}",
    "policy: [{distribution: categorical, bins: 2, layers: [6, 5], activation: tanh, "
    "entropy_bonus: 1},"
    " {distribution: discrete_gaussian, bins: 9, init: 0.4, layers: [], entropy_bonus: 1},"
    " {distribution: gaussian, init: 3, entropy_bonus: 1}]",
};

TEST_EACH(every_gradient_agrees_with_finite_differences, HMP_LENGTH(VARIANTS)) {
  static fixture f;
  set_up(&f, VARIANTS[test_case]);
  hmp_learner *learner = f.learner;
  jitter(learner->policy_fit.online, hmp_network_size(&learner->policy.network), 0.2, &f.random);
  learn(&f, 1, 5);
  draw_pool(&f, 5);
  hmp_pool_assign(learner->pool, &f.sequences, &f.random);
  hmp_label(learner);
  for (int k = 0; k < HMP_MAX_KLS; k++)
    learner->m_step.multipliers[k] = (float)hmp_random_uniform(&f.random, 1, 5);
  check_gradient(&f, &learner->policy.network, &learner->policy_fit, policy_loss);
  check_gradient(&f, &learner->critic.network, &learner->critic_fits[learner->config.critics - 1],
                 last_critic_loss);
  hmp_learner_free(learner);
}

// The batch's mean of minus the online Q, at the online policy's means.
static float ddpg_loss(hmp_learner *learner, int batch) {
  float loss = 0;
  for (int index = 0; index < learner->tiles; index++) {
    const hmp_tile tile = hmp_batch_tile(learner, batch, index);
    const hmp_bench *bench = learner->benches;
    hmp_pool_feed(learner->pool, bench->policy, tile);
    hmp_pool_feed(learner->pool, bench->critic, tile);
    hmp_network_forward(bench->policy, learner->policy_fit.online, false);
    hmp_network_forward(bench->critic, learner->critic_fits->online, false);
    for (int i = 0; i < tile.blocks; i++) {
      hmp_policy_read_outputs(&learner->policy, bench->outputs, bench->policy, i * HMP_LANES);
      hmp_mixture_link(&learner->policy.mixture, bench->parameters, bench->outputs);
      hmp_mixture_greedy(&learner->policy.mixture, bench->gradient, bench->scratch,
                         bench->parameters);
      hmp_critic_set_actions(&learner->critic, bench->critic, bench->gradient, i * HMP_LANES);
    }
    hmp_network_forward_late(bench->critic, learner->critic_fits->online, false);
    const float *q = hmp_workspace_values(bench->critic, learner->critic.network.layer_count - 1);
    for (int i = 0; i < tile.blocks * HMP_LANES; i++)
      loss -= q[i] * *hmp_field_slot(learner->pool->mask, tile.first * HMP_LANES + i) /
              (float)learner->pool->batch_size;
  }
  hmp_ddpg_gradient(learner, batch);
  return loss;
}

TEST(ddpgs_gradient_agrees_with_finite_differences) {
  static fixture f;
  set_up(&f, "{policy: ddpg, action_gain: 2}");
  learn(&f, 1, 5);
  jitter(f.learner->critic_fits->online, hmp_network_size(&f.learner->critic.network), 0.5,
         &f.random);
  check_gradient(&f, &f.learner->policy.network, &f.learner->policy_fit, ddpg_loss);
  hmp_learner_free(f.learner);
}

TEST_EACH(what_is_frozen_or_free_of_the_state_stays_so, 2) {
  static fixture f;
  set_up(&f, test_case ? "policy: state_free"
                       : "policy: [{distribution: gaussian, frozen: both}, {distribution: "
                         "gaussian, frozen: second}]");
  learn(&f, 20, 1);
  const hmp_row *target = f.learner->pool->target.data;
  const hmp_component *components = f.learner->policy.mixture.components;
  if (test_case) {
    ck_assert(target[0][0] == target[0][1] && target[0][0] != target[1][0]);
  } else {
    const hmp_parameters both = hmp_parameters_of(&components[0], target);
    const hmp_parameters second = hmp_parameters_of(&components[1], target);
    ck_assert(both.first[0][0] == 0 && second.first[0][0] != second.first[0][1]);
    assert_near(both.second[0][0], 1.001, 1e-6);
    assert_near(second.second[2][1], 1.001, 1e-6);
  }
  hmp_learner_free(f.learner);
}

TEST(compression_is_undone_and_leaves_small_returns_alone) {
  const hmp_critic critic = {.linear_range = 10};
  assert_near(hmp_critic_compress(&critic, 0.01F), 0.01, 1e-5);
  assert_near(hmp_critic_compress(&critic, -990), -180, 1e-3);
  assert_near(hmp_critic_expand(&critic, hmp_critic_compress(&critic, 300)), 300, 1e-3);
}

TEST(the_bits_do_not_depend_on_the_threads) {
  static fixture f[2];
  for (int i = 0; i < 2; i++) {
    set_up(&f[i], i ? "{threads: 3, critic: [200, 200]}" : "{threads: 1, critic: [200, 200]}");
    learn(&f[i], 15, 4);
  }
  const Hmp__Weights weights[] = {hmp_learner_weights(f[0].learner),
                                  hmp_learner_weights(f[1].learner)};
  ck_assert(weights[0].version == 15 && weights[0].updates == 60);
  ck_assert_mem_eq(weights[0].values, weights[1].values, sizeof(float) * weights[0].n_values);
  for (int i = 0; i < 2; i++) hmp_learner_free(f[i].learner);
}

TEST_EACH(the_policy_does_not_depend_on_the_scale_of_the_rewards, 2) {
  fixture f[2];
  for (int i = 0; i < 2; i++) {
    set_up(&f[i], "{precondition: false, compress_returns: 0.5}");
    for (int pool = 0; pool < 6; pool++) {
      draw_pool(&f[i], 4);
      for (size_t at = hmp_record_outcome(SIZES) + HMP_REWARD; i && at < f[i].sequences.n_records;
           at += RECORD)
        f[i].records[at] *= test_case ? 4096 : 1.0F / 4096;
      assert_ok(hmp_learner_learn(f[i].learner, &f[i].sequences, &test_error));
    }
  }
  for (int i = 0; i < f->learner->policy.weight_count; i++)
    assert_near(f[0].learner->policy_fit.online[i], f[1].learner->policy_fit.online[i], 1e-3);
  for (int i = 0; i < 2; i++) hmp_learner_free(f[i].learner);
}

TEST(each_labelling_draws_new_noise) {
  static fixture f;
  set_up(&f, "policy: gaussian");
  learn(&f, 1, 5);
  float first_actions[2];
  for (int i = 0; i < 2; i++) {
    hmp_label(f.learner);
    first_actions[i] = f.learner->pool->actions.data[0][0];
  }
  ck_assert_double_gt(fabsf(first_actions[0] - first_actions[1]), 1e-3);
  hmp_learner_free(f.learner);
}

TEST(a_pool_never_outlives_a_target_copy) {
  static fixture f;
  set_up(&f, "target_period: 3");
  learn(&f, 4, 5);
  ck_assert(f.learner->version == 4 && f.learner->updates == 12);
  hmp_learner_free(f.learner);
}

TEST(rescaling_the_critic_keeps_q) {
  static fixture f;
  set_up(&f, "critics: 2");
  learn(&f, 3, 5);
  float q[2];
  for (int i = 0; i < 2; i++) {
    if (i) hmp_rescale_critics(f.learner, 7, 30);
    hmp_label(f.learner);
    q[i] = f.learner->pool->q_taken.data[0][0];
  }
  assert_near(q[0], q[1], 1e-5);
  hmp_learner_free(f.learner);
}

TEST(q_is_the_lower_of_two_critics) {
  static fixture f;
  set_up(&f, "critics: 2");
  learn(&f, 3, 5);
  hmp_trainable *fits = f.learner->critic_fits;
  float *targets[] = {fits[0].target, fits[1].target};
  hmp_row q[3];
  for (int i = 0; i < 3; i++) {  // the first twice, the second twice, and both
    fits[0].target = targets[i == 1];
    fits[1].target = targets[i > 0];
    hmp_label(f.learner);
    memcpy(q[i], f.learner->pool->q_taken.data, sizeof(hmp_row));
  }
  int first_is_lower = 0;
  for (int lane = 0; lane < HMP_LANES; lane++) {
    ck_assert(q[2][lane] == fminf(q[0][lane], q[1][lane]));
    first_is_lower += q[0][lane] < q[1][lane];
  }
  ck_assert(first_is_lower > 0 && first_is_lower < HMP_LANES);
  hmp_learner_free(f.learner);
}

TEST(a_target_critic_moves_at_its_rate) {
  static fixture f;
  set_up(&f, "critic_target_rate: 0.25");
  learn(&f, 1, 5);
  const hmp_trainable *fit = f.learner->critic_fits;
  const float before = fit->target[0];
  ck_assert(before == fit->online[0]);
  f.learner->version = 1000;
  learn(&f, 1, 5);
  ck_assert(before != fit->online[0]);
  assert_near(fit->target[0], 0.75 * before + 0.25 * fit->online[0], 1e-7);
  hmp_learner_free(f.learner);
}

// A sensor that reads 1 in a 32nd of the states has a variance of 31 / 1024 and a kurtosis of 931
// / 31.
TEST(a_rare_event_is_not_magnified) {
  static fixture f;
  set_up(&f, "observation_kurtosis: 3");
  draw_pool(&f, 1);
  for (ptrdiff_t i = 0; i < 2L * POOL; i++) {
    f.records[i * RECORD] = i % 32 ? 0 : 1;
    f.records[i * RECORD + 1] = i % 2 ? 4 : 0;
  }
  assert_ok(hmp_learner_learn(f.learner, &f.sequences, &test_error));
  const float *factors =
      f.learner->policy_fit.target + f.learner->policy.weight_count - SIZES.observations;
  assert_near(factors[0], sqrt(1024.0 / 31 * 3 / (931.0 / 31)), 1e-5);
  assert_near(factors[1], 0.5, 1e-6);
  hmp_learner_free(f.learner);
}

TEST_EACH(each_distribution_solves_a_bandit_and_keeps_its_entropy, 4) {
  static fixture f;
  char *settings = hmp_format(
      "{policy: %s, entropy_decay: none, entropy_loss: 0.1, kumaraswamy_entropy_loss: 0.1, "
      "discrete_entropy_loss: 0.062, kl_std: "
      "0.01, "
      "kl_discrete_std: "
      "0.01}",
      hmp_distribution_names[test_case]);
  set_up(&f, settings);
  free(settings);
  learn(&f, 800, 1);
  const hmp_pool *pool = f.learner->pool;
  double value = 0;
  for (int slot = 0; slot < POOL; slot++) value += *hmp_field_slot(pool->value, slot) / POOL;
  ck_assert_double_gt(value, -0.45);  // it starts below -0.55
  double lost = 0;  // on average, as it swings about the bound from batch to batch
  for (int i = 0; i < 100; i++) {
    learn(&f, 1, 1);
    lost += (f.learner->duals.entropies[0].initial -
             f.learner->metrics.components[HMP_METRIC_component_entropy][0]) /
            100;
  }
  ck_assert_double_lt(lost, 0.14);
  ck_assert_double_gt(lost, 0.03);  // and none widens in the dimensions that do not matter
  hmp_learner_free(f.learner);
}

TEST(a_head_learns_at_its_own_rate) {
  static fixture f;
  set_up(&f, "policy: [{distribution: gaussian, learning_rate: 0}, gaussian]");
  const hmp_policy *policy = &f.learner->policy;
  const float *outputs[2];
  float before[2];
  for (int m = 0; m < 2; m++) {
    outputs[m] =
        f.learner->policy_fit.online + policy->network.layers[policy->output_layers[1 + m]].weights;
    before[m] = *outputs[m];
  }
  learn(&f, 2, 5);
  ck_assert(*outputs[0] == before[0] && *outputs[1] != before[1]);
  hmp_learner_free(f.learner);
}

// The size of the torso's gradient, while the second head's mean is far beyond its trust region.
static double pull_on_torso(const char *policy) {
  static fixture f;
  set_up(&f, policy);
  hmp_learner *learner = f.learner;
  draw_pool(&f, 5);
  hmp_pool_assign(learner->pool, &f.sequences, &f.random);
  hmp_label(learner);
  jitter(learner->policy_fit.online, hmp_network_size(&learner->policy.network), 0.1, &f.random);
  learner->m_step.multipliers[3] = 1e9F;
  hmp_policy_gradient(learner, 0);
  const hmp_layer *torso = &learner->policy.network.layers[1];
  double norm = 0;
  for (int i = 0; i < torso->shape.width * torso->inputs; i++)
    norm = hypot(norm, learner->policy_fit.adam->parts[0][torso->weights + i]);
  hmp_learner_free(learner);
  return norm;
}

TEST(a_head_that_outruns_the_others_has_less_say_in_the_torso) {
  const struct {
    double first_rate, second_rate, say;
  } cases[] = {{1, 2, 1.0 / 16}, {1, 10, 1e-4}, {1, 100, 1e-4}, {0.1, 1, 1}, {10, 10, 1}};
  const double usual = pull_on_torso("policy: [gaussian, gaussian]");
  for (int i = 0; i < HMP_LENGTH(cases); i++) {
    char policy[256];
    snprintf(policy, sizeof policy,
             "{learning_rate: 1e-3, policy: [{distribution: gaussian, learning_rate: %g},"
             " {distribution: gaussian, learning_rate: %g}]}",
             1e-3 * cases[i].first_rate, 1e-3 * cases[i].second_rate);
    assert_near(pull_on_torso(policy) / usual, cases[i].say, 0.01 * cases[i].say);
  }
}

TEST(weights_that_are_not_finite_are_never_published) {
  static fixture f;
  set_up(&f, "");
  learn(&f, 2, 5);
  f.learner->policy_fit.online[3] = NAN;
  assert_fails(hmp_learner_learn(f.learner, &f.sequences, &test_error), "diverged");
  const Hmp__Weights weights = hmp_learner_weights(f.learner);
  ck_assert(weights.version == 2 && hmp_all_finite(weights.values, weights.n_values));
  hmp_learner_free(f.learner);
}

TEST(a_sample_with_a_nan_reward_is_refused) {
  static fixture f;
  set_up(&f, "");
  draw_pool(&f, 5);
  f.records[hmp_record_outcome(SIZES) + HMP_REWARD] = NAN;
  ck_assert(!hmp_learner_accepts(f.learner, &f.sequences));
  hmp_learner_free(f.learner);
}
