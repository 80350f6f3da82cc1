#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "tests/system/process.h"

static const char *const ENDLESS =
    "exec hmp train cartpole-swingup steps=unlimited actors=2 eval_every=5000 --out run";

static pid_t pid_of(const json_t *stats, const char *role) {
  const json_t *processes = json_object_get(stats, "processes");
  for (size_t i = 0; i < json_array_size(processes); i++) {
    const json_t *process = json_array_get(processes, i);
    if (!strcmp(json_string_value(json_object_get(process, "role")), role))
      return (pid_t)number_of(process, "pid");
  }
  ck_abort_msg("the stats list no %s", role);
}

TEST_EACH(a_signal_leaves_the_best_policy_and_no_process, 4) {
  const int signal = (int[]){SIGINT, SIGTERM, SIGHUP, SIGKILL}[test_case];
  const pid_t launcher = start(ENDLESS);
  json_t *live = await_metric("best_return", 0);
  char sockets[PATH_MAX];
  ck_assert_ptr_nonnull(realpath("run/.sockets", sockets));
  kill(signal == SIGINT ? -launcher : launcher, signal);  // Ctrl-C goes to the whole group
  assert_status(finish(launcher), signal == SIGKILL ? 128 + SIGKILL : 0);
  ck_assert(!any_survivor(live));
  ck_assert_int_ne(access(sockets, F_OK), 0);
  json_t *score = json_of("hmp eval run --episodes 1 --json");
  const double best_steps =
      strtod(output_of("tail -n+2 run/eval.csv | LC_ALL=C sort -s -t, -k4,4gr | head -n1"), NULL);
  assert_near(number_of(score, "env_steps"), best_steps, 0.5);
  assert_contains(output_of("hmp stats run"), "interrupted");
}

TEST_EACH(an_interrupt_before_any_evaluation_still_leaves_a_policy, 2) {
  const pid_t launcher = start(hmp_format(
      "exec hmp train walker-walk steps=unlimited eval_every=1e9 deterministic=%d --out run",
      test_case));
  while (access("run/config.yaml", F_OK) != 0) usleep(200);
  kill(launcher, SIGINT);
  assert_status(finish(launcher), 0);
  output_of("hmp eval run --episodes 1");
}

TEST(the_step_limit_leaves_no_process) {
  const pid_t launcher = start("exec hmp train walker-walk steps=5e4 --out run");
  json_t *live = await_metric("env_steps", 5000);
  assert_status(finish(launcher), 0);
  ck_assert(!any_survivor(live));
}

TEST_EACH(a_dead_role_is_named_and_ends_the_run, 4) {
  const char *role = (const char *[]){"actor", "evaluator", "replay", "learner"}[test_case];
  const pid_t launcher = start(ENDLESS);
  json_t *live = await_metric("best_return", 0);
  kill(pid_of(live, role), SIGKILL);
  const outcome *result = finish(launcher);
  assert_status(result, 1);
  char host[256] = "";
  gethostname(host, sizeof host - 1);
  assert_contains(result->err, hmp_format("hmp: %s", role));
  assert_contains(result->err,
                  hmp_format("(pid %d on %s) was killed by signal 9", pid_of(live, role), host));
  assert_contains(result->err, "Its last message: 2");
  ck_assert(!any_survivor(live));
  output_of("hmp eval run --episodes 1");
}

TEST(a_frozen_actor_holds_nobody_up_and_does_not_outlive_the_run) {
  const pid_t launcher = start(ENDLESS);
  json_t *live = await_metric("best_return", 0);
  kill(pid_of(live, "actor"), SIGSTOP);
  await_metric("env_steps", number_of(live, "env_steps") + 30000);
  kill(launcher, SIGKILL);
  finish(launcher);
  ck_assert(!any_survivor(live));
}

TEST(a_failed_write_is_reported_with_its_cause) {
  const pid_t launcher =
      start("exec hmp train cartpole-swingup steps=unlimited eval_every=1e9 --out run");
  await_metric("updates", 1);
  output_of("mkdir run/policy.hmp.partial");
  kill(launcher, SIGTERM);
  const outcome *result = finish(launcher);
  assert_status(result, 1);
  assert_contains(result->err, "exited with status 1");
  assert_contains(result->err, "cannot write run/policy.hmp: Is a directory");
}
