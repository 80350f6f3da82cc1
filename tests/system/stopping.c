#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "tests/system/process.h"

static const char *const ENDLESS =
    "exec hmp train cartpole-swingup steps=unlimited actors=2 eval_every=5000 --out run";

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

TEST(a_frozen_actor_holds_nobody_up_and_does_not_outlive_the_run) {
  const pid_t launcher = start(ENDLESS);
  json_t *live = await_metric("best_return", 0);
  signal_role(live, "actor", SIGSTOP);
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
