#include "actor/tasks/disturber.h"

#include "actor/tasks/environment.h"
#include "actor/tasks/task.h"
#include "tests/test.h"

enum { SENSORS = 3, STEPS = 20000 };

// Sensor i truly reads 1 + step + i / 4. Returns the readings, [steps][SENSORS].
static float (*readings_under(const char *yaml, int steps)) [SENSORS] {
  static float readings[STEPS][SENSORS];
  const hmp_config config = test_config(yaml);
  hmp_disturber *d = hmp_disturber_new(&config.disturbances, (hmp_sizes){SENSORS, 1});
  for (int step = 0; step < steps; step++) {
    const float truth[] = {1 + (float)step, 1.25F + (float)step, 1.5F + (float)step};
    float *row = readings[step];
    if (step == 0) hmp_disturber_reset(d, truth, (hmp_random){7});
    if (step > 0) hmp_disturber_send(d, truth, &(int){});
    if (step > 0) hmp_disturber_sense(d, truth);
    for (int i = 0; i < SENSORS; i++) row[i] = hmp_disturber_reading(d)[i];
  }
  free(d);
  return readings;
}

TEST(a_delayed_observation_is_that_of_so_many_steps_before) {
  const float (*readings)[SENSORS] = readings_under("observation_delay: 3", 10);
  for (int step = 0; step < 10; step++)
    ck_assert_float_eq(readings[step][1], 1.25F + (float)HMP_MAX(step - 3, 0));
}

TEST(noise_is_the_seeded_normal_times_its_std) {
  const float (*readings)[SENSORS] = readings_under("observation_noise: 0.5", 5);
  hmp_random random = {7};
  for (int step = 0; step < 5; step++)
    for (int i = 0; i < SENSORS; i++)
      ck_assert_float_eq(readings[step][i], 1 + (float)step + (float)i / 4 +
                                                (float)(0.5 * hmp_random_normal(&random)));
}

// A fault starts at a healthy step with its probability, so it covers 5 * 0.05 / (0.95 + 5 * 0.05).
TEST_EACH(a_faulty_sensor_holds_its_last_reading_or_reads_zero_for_whole_spells, 2) {
  const bool drops = test_case;
  const float (*readings)[SENSORS] =
      readings_under(drops ? "{drop_probability: 0.05, drop_steps: 5}"
                           : "{stuck_probability: 0.05, stuck_steps: 5}",
                     STEPS);
  int faulty = 0;
  int together = 0;
  for (int step = 100, spell = -1; step < STEPS; step++) {
    const bool healthy = readings[step][0] == 1 + (float)step;
    if (!healthy && readings[step][0] != (drops ? 0 : readings[step - 1][0]))
      ck_abort_msg("a wrong reading");
    if (healthy && spell > 0) ck_assert_int_eq(spell % 5, 0);
    spell = healthy ? 0 : spell < 0 ? -1 : spell + 1;
    faulty += !healthy;
    together += !healthy && readings[step][1] != 1.25F + (float)step;
  }
  assert_near((double)faulty / STEPS, 0.25 / 1.2, 0.02);
  assert_near((double)together / faulty, 0.25 / 1.2, 0.04);  // sensors fail independently
}

static hmp_environment *cartpole(const char *yaml) {
  Hmp__TaskBundle *task = hmp_task_compile("cartpole-swingup", &test_error);
  const hmp_config config = test_config(yaml);
  hmp_task_disturb(task, &config.disturbances);
  hmp_environment *env = hmp_environment_new(task, (hmp_random){3}, &test_error);
  assert_ok(env);
  hmp_task_free(task);
  hmp_environment_reset(env);
  return env;
}

static void assert_same_and_free(hmp_environment *a, hmp_environment *b) {
  float seen[2][5];
  hmp_environment_observe(a, seen[0]);
  hmp_environment_observe(b, seen[1]);
  ck_assert_mem_eq(seen[0], seen[1], sizeof *seen);
  hmp_environment_free(a);
  hmp_environment_free(b);
}

TEST(a_delayed_action_arrives_so_many_steps_later) {
  hmp_environment *late = cartpole("action_delay: 2");
  hmp_environment *plain = cartpole("");
  for (int step = 0; step < 30; step++)
    ck_assert_double_eq(
        hmp_environment_step(late, &(float){cosf((float)step)}).reward,
        hmp_environment_step(plain, &(float){step < 2 ? 0 : cosf((float)step - 2)}).reward);
  assert_same_and_free(late, plain);
}

TEST(a_lower_frequency_holds_each_action_and_sums_the_rewards) {
  hmp_environment *slow = cartpole("control_frequency: 0.4");
  hmp_environment *plain = cartpole("");
  assert_near(hmp_environment_period(slow), 0.025, 1e-12);
  ck_assert_int_eq(hmp_environment_limits(slow).episode_steps, 400);
  for (int step = 0; step < 400; step++) {
    const float action = cosf((float)step);
    double sum = 0;
    for (int i = 0; i < (step % 2 ? 2 : 3); i++) sum += hmp_environment_step(plain, &action).reward;
    const hmp_step taken = hmp_environment_step(slow, &action);
    ck_assert(taken.reward == sum && taken.timed_out == (step == 399));
  }
  assert_same_and_free(slow, plain);
}

TEST(a_disturbed_environment_carries_on_exactly_from_its_archive) {
  const char *yaml =
      "{action_delay: 3, observation_delay: 2, observation_noise: 1, stuck_probability: 0.3, "
      "stuck_steps: 9}";
  hmp_environment *steady = cartpole(yaml);
  hmp_environment *resumed = cartpole(yaml);
  for (int step = 0; step < 7; step++) hmp_environment_step(steady, &(float){1});
  hmp_archive archive = hmp_archive_new("");
  hmp_environment_archive(steady, &archive);
  archive.loading = true;
  hmp_environment_archive(resumed, &archive);
  archive.loading = false;  // it is freed as it was made
  hmp_archive_free(&archive);
  for (int step = 0; step < 4; step++) {
    hmp_environment_step(steady, &(float){-1});
    hmp_environment_step(resumed, &(float){-1});
  }
  assert_same_and_free(steady, resumed);
}
