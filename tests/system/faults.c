#include <signal.h>
#include <unistd.h>

#include "tests/system/process.h"

static const char *const ENDLESS =
    "exec hmp train cartpole-swingup steps=unlimited actors=1 eval_every=5000 "
    "checkpoint_seconds=0.2 replay_size=1e6 --out run";
static const char *const ROLES[] = {"actor", "evaluator", "replay", "learner"};

static json_t *await_other(const char *role, pid_t gone) {
  for (;; usleep(20000)) {
    json_t *stats = await_metric("updates", 1);
    if (pid_of(stats, role) && pid_of(stats, role) != gone) return stats;
  }
}

TEST_EACH(a_killed_role_is_named_and_replaced, 4) {
  const char *role = ROLES[test_case];
  const pid_t launcher = start(ENDLESS);
  json_t *live = await_metric("env_steps", 20000);
  const pid_t victim = signal_role(live, role, SIGKILL);
  json_t *mended = await_other(role, victim);
  for (int i = 0; i < HMP_LENGTH(ROLES); i++)
    if (i != test_case)
      ck_assert_int_eq(pid_of(await_other(ROLES[i], 0), ROLES[i]), pid_of(live, ROLES[i]));
  json_t *later = await_metric("env_steps", number_of(mended, "env_steps") + 30000);
  ck_assert_double_eq(number_of(later, "refused_messages"), 0);
  // Nothing is missing from the replay, and nothing is there twice.
  ck_assert_double_eq(number_of(later, "replay_size"), number_of(later, "env_steps") / 2);
  output_of("hmp stop run");
  const outcome *result = finish(launcher);
  assert_status(result, 0);
  assert_contains(result->err, hmp_format("Restarting: %s", role));
  assert_contains(result->err,
                  hmp_format("(pid %d on %s) was killed by signal 9", victim, hmp_host_name()));
  assert_contains(result->err, "Its last message: 2");
  ck_assert(!any_survivor(later));
  output_of(CSV_FILES_ARE_IN_ORDER);
}

// The replay answers the dead learner's last requests, and the next learner must not go by those.
TEST(a_restarted_learner_makes_up_for_the_updates_that_it_lost) {
  const pid_t launcher = start(
      "exec hmp train cartpole-swingup steps=2e5 checkpoint_seconds=30 samples_per_insert=16 --out "
      "run");
  const pid_t learner = signal_role(await_metric("env_steps", 2e4), "learner", SIGSTOP);
  usleep(1200000);
  kill(learner, SIGKILL);
  const outcome *result = finish(launcher);
  assert_status(result, 0);
  json_t *stats = json_of("hmp stats run --json");
  assert_near(number_of(stats, "updates"),
              (number_of(stats, "env_steps") / 2 - 1000) * 16 * 2 / 128, 12.5);
}

TEST_EACH(a_frozen_role_is_waited_for_visibly, 3) {
  const char *role = (const char *[]){"actor", "replay", "learner"}[test_case];
  const pid_t launcher = start(ENDLESS);
  json_t *live = await_metric("updates", 1);
  const pid_t frozen = signal_role(live, role, SIGSTOP);
  await_in_file(hmp_format("%d.err", launcher),
                hmp_format("%s %s", test_case ? "for the" : "for an", role));
  if (test_case < 2) await_text("waiting_for", role);
  kill(frozen, SIGCONT);
  await_metric("env_steps", number_of(await_text("waiting_for", ""), "env_steps") + 20000);
}

TEST(a_crash_loop_ends_the_run_with_its_cause) {
  const pid_t launcher = start(ENDLESS);
  json_t *live = NULL;
  for (pid_t victim = 0, crashes = 0; crashes < 3; crashes++)
    victim = signal_role(live = await_other("actor", victim), "actor", SIGBUS);
  const outcome *result = finish(launcher);
  assert_status(result, 1);
  assert_contains(result->err, "hmp: giving up on a crash loop: actor-0");
  assert_contains(result->err, "signal 7");
  ck_assert(!any_survivor(live));
  output_of("hmp resume run max_seconds=0.2");
}

// A limit on the size of files fails a write the way that a full disk does.
TEST_EACH(a_disk_that_fills_is_a_clear_error_and_leaves_the_last_good_state, 2) {
  output_of(
      hmp_format("hmp train cartpole-swingup steps=4000 deterministic=%d --out run", test_case));
  const char *before = hmp_format("%s", output_of("cksum run/checkpoints/*"));
  const outcome *full = run("ulimit -f 100; hmp resume run steps=1e6 checkpoint_seconds=0.01");
  assert_status(full, 1);
  assert_contains(full->err, "File too large");
  ck_assert_str_eq(output_of("cksum run/checkpoints/*"), before);
  const outcome *resumed = run("hmp resume run steps=40000");
  assert_status(resumed, 0);
  ck_assert_ptr_null(strstr(resumed->err, "damaged"));
  output_of(CSV_FILES_ARE_IN_ORDER);
}

TEST(a_learner_of_an_older_epoch_touches_no_file) {
  start(ENDLESS);
  json_t *live = await_metric("best_return", 0);
  const pid_t old = signal_role(live, "learner", SIGSTOP);
  // Its launcher would start another.
  const pid_t launcher = (pid_t)strtol(output_of(hmp_format("ps -o ppid= -p %d", old)), NULL, 10);
  kill(launcher, SIGSTOP);
  output_of("sed -i 's/\"epoch\": 1/\"epoch\": 2/' run/launch.json");
  const char *const listing = "cksum run/*.csv run/policy.hmp";
  const char *before = hmp_format("%s", output_of(listing));
  kill(old, SIGCONT);
  await_in_file("run/logs/learner.log", "a newer learner has taken over");
  ck_assert_str_eq(output_of(listing), before);
}
