#include "actor/actor.h"

#include <unistd.h>

#include "actor/tasks/definition.h"
#include "actor/tasks/task.h"
#include "common/policy/policy_file.h"
#include "tests/test.h"

enum { OBSERVATIONS = 5, ACTION = 5, REWARD = 6, DISCOUNT = 7, LOG_B = 8, RECORD = 9 };

// An actor on one cartpole, whose time limit and terminations a test can change.
typedef struct {
  Hmp__TaskBundle *task;
  hmp_actor *actor;
  hmp_environment *environment;
  hmp_domain domain;

} fixture;

// With all weights 0, a lone Gaussian is N(0, 1.001).
static void set_up(fixture *f, const char *setting, int index) {
  hmp_config config = test_config(
      "{environments: 1, policy: gaussian, discount: 0.5, init_std: 1, restart_after: none}");
  assert_ok(hmp_config_assign(&config, setting, &test_error));
  f->task = hmp_task_compile("cartpole-balance", &test_error);
  assert_ok(f->task);
  f->actor = hmp_actor_new(&config, f->task, index, &test_error);
  assert_ok(f->actor);
  f->environment = hmp_actor_environment(f->actor, 0);
  f->domain = *f->environment->domain;

  f->environment->domain = &f->domain;
}

static void tear_down(fixture *f) {
  hmp_actor_free(f->actor);
  hmp_task_free(f->task);
}

static const float *record_at(const Hmp__Transitions *message, size_t index) {
  return message->runs->records + index * RECORD;
}

TEST(two_steps_are_squashed_exactly_across_messages) {
  fixture f;
  fixture twin;
  set_up(&f, "seed=1", 0);
  set_up(&twin, "seed=1", 0);
  for (uint64_t sequence = 1; sequence <= 2; sequence++) {
    const Hmp__Transitions *message = hmp_actor_collect(f.actor);
    const uint32_t length = message->runs->lengths[0];
    ck_assert(message->sequence == sequence && message->runs->n_lengths == 1);
    ck_assert(message->continues[0] == (sequence > 1) && message->env_steps == 2 * length);
    for (uint32_t t = 0; t <= length; t++) {
      const float *record = record_at(message, t);
      float observation[OBSERVATIONS];
      hmp_environment_observe(twin.environment, observation);
      ck_assert_mem_eq(record, observation, sizeof observation);
      if (t == length) break;
      const double first = hmp_environment_step(twin.environment, record + ACTION).reward;
      const double second = hmp_environment_step(twin.environment, record + ACTION).reward;
      assert_near(record[REWARD], first + 0.5 * second, 1e-6);
      assert_near(record[DISCOUNT], 0.25, 1e-9);
      assert_near(record[LOG_B],
                  -0.5 * pow(record[ACTION] / 1.001, 2) - log(1.001 * sqrt(2 * M_PI)), 1e-5);
    }
  }
  tear_down(&f);
  tear_down(&twin);
}

static double squared_control(const hmp_environment *env) {
  return env->data->ctrl[0] * env->data->ctrl[0];
}

TEST(without_holding_the_policy_acts_at_both_steps) {
  fixture f;
  set_up(&f, "hold_action=false", 0);
  f.domain.reward = squared_control;
  const Hmp__Transitions *message = hmp_actor_collect(f.actor);
  int fresh = 0;
  for (uint32_t t = 0; t < message->runs->lengths[0]; t++) {
    const float *record = record_at(message, t);
    const double first = fmin(1, record[ACTION] * record[ACTION]);
    const double second = (record[REWARD] - first) / 0.5;
    ck_assert(second > -1e-5 && second < 1 + 1e-5);
    fresh += fabs(second - first) > 1e-3;
  }
  ck_assert_int_gt(fresh, message->runs->lengths[0] / 2);
  tear_down(&f);
}

static int terminal_step;

static bool at_terminal_step(const hmp_environment *env) {
  return env->elapsed == terminal_step;
}

static const struct {
  int time_limit, terminal_step;
  uint32_t length;
  float discount;
} ENDINGS[] = {{6, -1, 3, 0.25F}, {5, -1, 3, 0.5F}, {99, 6, 3, 0},
               {99, 5, 3, 0},     {6, 6, 3, 0},     {1, 1, 1, 0}};

TEST_EACH(a_time_limit_bootstraps_and_a_termination_wins, 2 * HMP_LENGTH(ENDINGS)) {
  const typeof(*ENDINGS) ending = ENDINGS[test_case / 2];
  fixture f;
  set_up(&f, test_case % 2 ? "hold_action=true" : "hold_action=false", 0);
  f.environment->limits.episode_steps = ending.time_limit;
  f.domain.terminated = at_terminal_step;
  terminal_step = ending.terminal_step;
  const Hmp__Transitions *message = hmp_actor_collect(f.actor);
  ck_assert_int_gt(hmp_sequences_check(message->runs, hmp_bundle_sizes(f.task), ending.length), 0);
  ck_assert(message->runs->lengths[0] == ending.length && !message->continues[1]);
  assert_near(record_at(message, ending.length - 1)[DISCOUNT], ending.discount, 1e-9);
  // The true last observation is kept: the cart has moved on a little, where a reset would jump.
  assert_near(record_at(message, ending.length)[0], record_at(message, ending.length - 1)[0], 0.02);
  ck_assert(record_at(message, ending.length)[0] != record_at(message, ending.length + 1)[0]);
  tear_down(&f);
}

TEST(a_restart_bootstraps_too) {
  fixture f;
  set_up(&f, "restart_after=8", 0);
  const Hmp__Transitions *message = hmp_actor_collect(f.actor);
  assert_near((double)message->runs->n_lengths, message->env_steps / 8.0, 10);
  assert_near(record_at(message, message->runs->lengths[0] - 1)[DISCOUNT], 0.25, 1e-9);
  ck_assert(!message->continues[1]);
  tear_down(&f);
}

static double nan_at_step_7(const hmp_environment *env) {
  return env->elapsed == 7 ? NAN : 1;
}

static double explode_after_step_6(const hmp_environment *env) {
  if (env->elapsed == 6) env->data->qvel[0] = 1e12;
  return 1;
}

TEST_EACH(divergence_and_nan_rewards_end_the_episode_and_are_dropped, 2) {
  fixture f;
  set_up(&f, "seed=1", 0);
  FILE *log = fopen("log", "we");
  ck_assert_ptr_nonnull(log);
  hmp_log_to(log);
  f.domain.reward = test_case ? nan_at_step_7 : explode_after_step_6;
  const Hmp__Transitions *message = hmp_actor_collect(f.actor);
  ck_assert_int_eq(hmp_sequences_check(message->runs, hmp_bundle_sizes(f.task), 3),
                   3L * message->dropped);
  ck_assert(message->dropped > 0 && isfinite(message->reward_sum));
  ck_assert_int_ne(access("MUJOCO_LOG.TXT", F_OK), 0);
  fclose(log);
  tear_down(&f);
}

TEST(actors_and_seeds_have_their_own_noise) {
  fixture f[3];
  float first[3][RECORD];
  for (int i = 0; i < 3; i++) {
    set_up(&f[i], i == 2 ? "seed=1" : "seed=0", i == 1);
    memcpy(first[i], record_at(hmp_actor_collect(f[i].actor), 0), sizeof first[i]);
    tear_down(&f[i]);
    for (int j = 0; j < i; j++)
      ck_assert(first[i][0] != first[j][0] && first[i][ACTION] != first[j][ACTION]);
  }
}

TEST(weights_of_the_wrong_size_are_refused) {
  fixture f;
  set_up(&f, "seed=0", 0);
  assert_fails(
      hmp_actor_load(f.actor, &(Hmp__Weights){.n_values = 1, .values = &(float){}}, &test_error),
      "got 1 weights");
  tear_down(&f);
}

// With all weights 0, the two components are equally likely: one acts at ±1, and one near 0.
TEST(a_state_free_actor_keeps_a_component_for_an_episode_and_is_scored_by_it) {
  hmp_config config = test_config(
      "{environments: 1, restart_after: 20, normalize_bins: false, "
      "policy: [{distribution: gaussian, init: 0.01}, {distribution: categorical, bins: 2}]}");
  config.policy.method = HMP_STATE_FREE;
  Hmp__TaskBundle *task = hmp_task_compile("cartpole-balance", &test_error);
  hmp_actor *actor = hmp_actor_new(&config, task, 0, &test_error);
  int episodes[2] = {};
  for (int i = 0; i < 30; i++) {
    const Hmp__Transitions *message = hmp_actor_collect(actor);
    for (size_t run = 0, at = 0; run < message->runs->n_lengths; run++, at++) {
      const bool bang = fabsf(record_at(message, at)[ACTION]) == 1;
      episodes[bang]++;
      for (uint32_t t = 0; t < message->runs->lengths[run]; t++, at++) {
        ck_assert(bang == (fabsf(record_at(message, at)[ACTION]) == 1));
        if (bang) assert_near(record_at(message, at)[LOG_B], log(0.5), 1e-5);
      }
    }
  }
  assert_near((double)episodes[0] / (episodes[0] + episodes[1]), 0.5, 0.12);
  hmp_actor_free(actor);
  hmp_task_free(task);
}
