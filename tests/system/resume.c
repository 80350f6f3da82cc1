#include <signal.h>
#include <unistd.h>

#include "tests/system/process.h"

// The replay wraps, its log is pruned, and evaluations fall on the point of the stop.
#define REPEATABLE                                                                  \
  "hmp train finger-turn_easy deterministic=true replay_size=3000 eval_every=6000 " \
  "eval_episodes=1 "                                                                \
  "seed=2 checkpoint_seconds=0.05 steps=48000"

TEST_EACH(a_deterministic_run_resumes_bit_for_bit, 3) {
  output_of(REPEATABLE " --out whole");
  if (test_case == 0) {
    output_of(REPEATABLE " steps=24000 --out run");
  } else {
    const pid_t launcher = start("exec " REPEATABLE " --out run");
    await_in_file("run/eval.csv", "\n24");
    kill(launcher, test_case == 1 ? SIGTERM : SIGKILL);
    finish(launcher);
  }
  const outcome *resumed = run("hmp resume run steps=48000");
  assert_status(resumed, 0);
  assert_contains(resumed->err, "Restored run/checkpoints/");
  assert_contains(resumed->err, "Restored the replay");
  output_of("cmp run/policy.hmp whole/policy.hmp");
  // The last row is of the last weights, which need not be the best.
  output_of("cmp <(cut -d, -f1,2,4- run/eval.csv) <(cut -d, -f1,2,4- whole/eval.csv)");
  output_of(
      "for r in run whole; do hmp stats $r | grep -E 'loss|^q_|^comp|temp' >$r.txt; done; cmp "
      "run.txt whole.txt");
}

TEST(after_a_kill_of_everything_the_run_goes_on_as_good_as_it_was) {
  const pid_t launcher = start(
      "exec hmp train cartpole-swingup steps=unlimited eval_every=1e4 checkpoint_seconds=0.1 "
      "replay_size=1e6 --out "
      "run");
  json_t *live =
      await_metric("env_steps", number_of(await_metric("best_return", 750), "env_steps") + 5e4);
  kill(launcher, SIGSTOP);
  for (const char *const *role = (const char *const[]){"learner", "replay", NULL}; *role; role++)
    signal_role(live, *role, SIGKILL);
  kill(launcher, SIGKILL);
  finish(launcher);
  assert_contains(run("hmp stats run")->err, "hmp resume");
  output_of("mv run 'moved run' && hmp resume 'moved run' max_seconds=0.5 && mv 'moved run' run");
  json_t *ended = json_of("hmp stats run --json");
  ck_assert_double_gt(number_of(ended, "env_steps"), number_of(live, "env_steps"));
  ck_assert_double_eq(number_of(ended, "replay_size"), number_of(ended, "env_steps") / 2);
  ck_assert_double_ge(number_of(ended, "best_return"), number_of(live, "best_return"));
  ck_assert_double_gt(number_of(ended, "return_mean"), 600);
  output_of(CSV_FILES_ARE_IN_ORDER);
}

TEST(a_damaged_checkpoint_is_passed_over_and_named) {
  output_of(
      "hmp train cartpole-balance steps=unlimited max_seconds=0.5 checkpoint_seconds=0.05 --out "
      "run");
  ck_assert_str_eq(output_of("ls run/checkpoints | wc -l"), "3\n");
  const outcome *result =
      run("truncate -s -9 $(ls run/checkpoints/* | tail -n1); hmp resume run max_seconds=0.1");
  assert_status(result, 0);
  assert_contains(result->err, "checksum does not match; falling back");
  output_of("truncate -s 0 run/checkpoints/*; cp run/eval.csv before.csv");
  result = run("hmp resume run max_seconds=5");
  assert_status(result, 2);
  assert_contains(result->err, "no checkpoint can be read");
  output_of("cmp run/eval.csv before.csv && hmp eval run --episodes 1");
}

TEST(resume_keeps_to_the_run_and_refuses_a_second_writer) {
  output_of("hmp train cartpole-balance steps=5000 --out run; cp run/config.yaml before.yaml");
  assert_contains(run("hmp resume run")->err, "has reached its `steps`");
  const outcome *reshaped = run("hmp resume run steps=1e4 torso=32");
  assert_status(reshaped, 2);
  assert_contains(reshaped->err, "torso has to stay [64, 48]");
  output_of("cmp run/config.yaml before.yaml; rm -r run/replay");
  start("exec hmp resume run steps=unlimited");
  json_t *live = await_metric("epoch", 2);
  ck_assert_double_ge(number_of(live, "env_steps"), 5000);
  const outcome *second = run("hmp resume run");
  assert_status(second, 2);
  assert_contains(second->err, "in use by a live run");
  await_metric("updates", number_of(live, "updates") + 500);
  output_of("hmp stop run && " CSV_FILES_ARE_IN_ORDER);
}

TEST(init_starts_from_another_runs_networks) {
  output_of("hmp train cartpole-swingup stop_at_return=750 seed=1 deterministic=true --out old");
  output_of("hmp train cartpole-swingup_sparse steps=1 --init old --out run");
  // On the task that it has learned. An untrained policy scores below 200 there.
  json_t *score = json_of("hmp eval run --task cartpole-swingup --json");
  ck_assert_double_gt(number_of(score, "return_mean"), 500);
  ck_assert_double_eq(number_of(json_of("hmp stats run --json"), "updates"), 0);
  const char *const misfits[][2] = {
      {"walker-walk", "do not fit the observations"},
      {"cartpole-balance activation=tanh", "activation has to stay relu"}};
  for (int i = 0; i < HMP_LENGTH(misfits); i++) {
    const outcome *result = run(hmp_format("hmp train %s --init old --out other", misfits[i][0]));
    assert_status(result, 2);
    assert_contains(result->err, misfits[i][1]);
    ck_assert_int_ne(access("other", F_OK), 0);
  }
}

// Every later hmp must open this run whole: its settings, record, checkpoint and log.
TEST(a_stored_run_of_format_1_resumes) {
  const outcome *result =
      run("cp -r \"$CHECKOUT/tests/data/run-format-1\" run && hmp resume run steps=3000");
  assert_status(result, 0);
  assert_contains(result->err, "at 84 updates, 1280 steps");
  assert_contains(result->err, "Restored the replay: 640 transitions");
  json_t *stats = json_of("hmp stats run --json");
  ck_assert(number_of(stats, "updates") > 84 && number_of(stats, "epoch") == 2);
  ck_assert_double_gt(number_of(stats, "replay_size"), 640);
}
