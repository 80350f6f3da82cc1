// What holds for all built-in tasks. Those whose models would have to be fetched are left out.
#include "actor/actor.h"
#include "actor/tasks/definition.h"
#include "actor/tasks/task.h"
#include "deploy/commands/bench.h"
#include "tests/test.h"

enum { TASKS = 111, SHARES = 4 };  // a test case takes every fourth

static Hmp__TaskBundle *compile_if_present(int index) {
  if (!test_has_models(hmp_task_models(hmp_task_name(index)))) return NULL;
  Hmp__TaskBundle *task = hmp_task_compile(hmp_task_name(index), &test_error);
  assert_ok(task);
  return task;
}

TEST(the_list_has_every_suite) {
  int gym = 0;
  int metaworld = 0;
  for (int i = 0; i < TASKS; i++) {
    gym += strstr(hmp_task_name(i), "gym/") != NULL;
    metaworld += strstr(hmp_task_name(i), "metaworld/") != NULL;
  }
  ck_assert(gym == 10 && metaworld == 50 && !hmp_task_name(TASKS));
}

// The episode starts shortly before its time limit.
static void check_last_steps(const Hmp__TaskBundle *task) {
  hmp_environment *env = hmp_environment_new(task, (hmp_random){1}, &test_error);
  assert_ok(env);
  const hmp_limits limits = hmp_environment_limits(env);
  hmp_environment_reset(env);
  for (env->elapsed = limits.episode_steps - 40; env->elapsed < limits.episode_steps;) {
    float action[HMP_MAX_ACTIONS];
    test_fill_normal(action, task->action_size, 1, &env->random);
    const hmp_step step = hmp_environment_step(env, action);
    if (step.diverged || step.reward > limits.max_reward ||
        step.timed_out != (env->elapsed == limits.episode_steps && !step.terminated))
      ck_abort_msg("%s goes wrong at step %d", task->name, env->elapsed);
  }
  hmp_environment_free(env);
}

static void check_archive(const Hmp__TaskBundle *task) {
  hmp_actor *steady = hmp_bench_make_actor(task, &test_error);
  hmp_actor *resumed = hmp_bench_make_actor(task, &test_error);
  hmp_actor_collect(steady);
  hmp_archive archive = hmp_archive_new("");
  hmp_actor_archive(steady, &archive);
  archive.loading = true;
  hmp_actor_archive(resumed, &archive);
  ck_assert(!archive.failed);
  archive.loading = false;  // it is freed as it was made
  const Hmp__Sequences *a = hmp_actor_collect(steady)->runs;
  const Hmp__Sequences *b = hmp_actor_collect(resumed)->runs;
  ck_assert_msg(
      a->n_records == b->n_records && !memcmp(a->records, b->records, sizeof(float) * a->n_records),
      "%s differs", task->name);
  hmp_archive_free(&archive);
  hmp_actor_free(steady);
  hmp_actor_free(resumed);
}

TEST_EACH(a_task_keeps_to_its_sizes_and_limits_and_carries_on_exactly_from_an_archive, SHARES) {
  for (int index = test_case; index < TASKS; index += SHARES) {
    Hmp__TaskBundle *task = compile_if_present(index);
    if (!task) continue;
    ck_assert_int_eq(task->observation_size, hmp_task_sizes(index).observations);
    ck_assert_int_eq(task->action_size, hmp_task_sizes(index).actions);
    ck_assert_msg(task->model.len < 4 << 20, "%s has a model of %zu bytes", task->name,
                  task->model.len);
    check_last_steps(task);
    check_archive(task);
    hmp_task_free(task);
  }
}
