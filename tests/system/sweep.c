#include <signal.h>
#include <unistd.h>

#include "tests/system/process.h"

#define QUICK "settings: {steps: 3000, eval_episodes: 1}\nepisodes: 1\n"

static void write_sweep(const char *text) {
  test_write("s.yaml", text, strlen(text));
}

TEST(a_sweep_as_people_save_it_ends_in_tables_where_names_stay_text) {
  write_sweep(
      "\xEF\xBB\xBFTasks: Cartpole-Balance\r\nSeeds: [4, 7]\r\nSettings: {Steps: 3e3, "
      "eval-episodes: 1}\r\nEpisodes: 1\r\n"
      "Variants:\r\n  '=cmd(\"</script>\", 1)': {policy: Gaussian}\r\n  both:\r\nGrid: {Bins: [2, "
      "3]}\r\n"
      "Evaluations: {plain: , slow: {Control_Frequency: 0.5}}\r\n");
  ck_assert_str_eq(output_of("hmp sweep s.yaml --dry-run | wc -l"), "8\n");
  assert_contains(output_of("hmp sweep s.yaml"), "sweeps/s/s.html");
  ck_assert_str_eq(output_of("grep -c ,done, sweeps/s/s.csv; wc -l <sweeps/s/s-summary.csv; grep "
                             "-o '</script>' sweeps/s/s.html | wc -l"),
                   "16\n17\n2\n");
  assert_contains(test_read("sweeps/s/s.csv"),
                  "\ncartpole-balance,\"'=cmd(\"\"</script>\"\", 1), bins=3\",slow,7,done,");

  // A cell is the very run that `hmp train` gives, and its score that of `hmp eval`.
  output_of(
      "hmp train cartpole-balance steps=3000 eval_episodes=1 deterministic=true seed=7 bins=3 "
      "--out run");
  const double score =
      number_of(json_of("hmp eval run --episodes 1 --seed 7 --json"), "return_mean");
  assert_contains(test_read("sweeps/s/s.csv"),
                  hmp_format("\"both, bins=3\",plain,7,done,%.7g,", score));
}

static const char *const BAD_SWEEPS[][2] = {
    {"tasks: [cartpole-balance, cheeta-run]", "s.yaml:1: unknown task 'cheeta-run'; did you mean"},
    {"tasks: cheetah-run\ngrid: {epsilon: [0.1, 5]}",
     "s.yaml:2: 'epsilon=5' on cheetah-run: epsilon (5) must be below"},
    {"tasks: cheetah-run\ngrid: {bins: []}", "expected a list"},
    {"tasks: cheetah-run\nvariants:\n  a: {}\n  b: {lerning_rate: 1}",
     "s.yaml:4: unknown key 'lerning_rate'"},
    {"tasks: cheetah-run\nsettings: {seed: 1}", "has `tasks` and `seeds`"},
    {"tasks: cheetah-run\nsettings: {steps: unlimited}", "no limit"},
    {"tasks: cheetah-run\nsettings: {stop_at_success: 1}", "does not define success"},
    {"tasks: cheetah-run\nseeds: [1, 1]", "twice"},
    {"tasks: cheetah-run\nseeds: 1000\ngrid: {bins: [2, 3, 4, 5], reuse: [1, 2, 3]}",
     "may have 10000 runs"},
    {"tasks: cheetah-run\nevaluations: {a: {steps: 1}}", "not a disturbance"},
    {"seeds: 2", "has no tasks"},
};

TEST_EACH(a_bad_cell_is_refused_before_any_run_starts, HMP_LENGTH(BAD_SWEEPS)) {
  write_sweep(BAD_SWEEPS[test_case][0]);
  const outcome *result = run("hmp sweep s.yaml --out out");
  assert_status(result, 2);
  assert_contains(result->err, BAD_SWEEPS[test_case][1]);
  ck_assert_int_ne(access("out", F_OK), 0);
}

TEST_EACH(a_sweep_that_is_killed_halfway_repeats_no_finished_run_and_ends_the_same, 2) {
  write_sweep(
      "tasks: cartpole-balance\nseeds: 6\nsettings: {steps: 15000, eval_episodes: 1}\nepisodes: 1");
  const pid_t sweep = start("exec hmp sweep s.yaml --jobs 2 --out out 2>progress");
  await_in_file("progress", "2 of 6");
  kill(sweep, test_case ? SIGKILL : SIGINT);
  ck_assert_int_ne(finish(sweep)->status, 0);
  output_of(
      "for s in out/runs/*/scores.json; do stat -c '%n %y' ${s%/*}/launch.json; done >finished; "
      "test $(wc -l <finished) -lt 6");
  output_of(
      "hmp sweep s.yaml --out out && cut -d' ' -f1 finished | xargs stat -c '%n %y' | cmp - "
      "finished && "
      "hmp sweep s.yaml --out whole && cmp out/s-summary.csv whole/s-summary.csv");
  assert_contains(run("hmp sweep s.yaml --out out")->err, "of which 0 are still to do");
}

TEST(a_sweep_goes_on_past_a_run_that_fails_and_tries_it_again) {
  write_sweep("tasks: cartpole-balance\nseeds: 3\n" QUICK);
  output_of(
      "run=out/runs/$(hmp sweep s.yaml --dry-run | sed -n '1s/.*\"run\": \"//p' | tr -d '\"}'); "
      "mkdir -p $run; echo '{' >$run/launch.json");
  const outcome *result = run("hmp sweep s.yaml --out out");
  assert_status(result, 1);
  assert_contains(result->err, "No score for cartpole-balance, default, seed 0");
  assert_contains(result->err, "launch.json");
  ck_assert_str_eq(output_of("cut -d, -f5 out/s.csv | xargs"), "status unfinished done done\n");
  output_of("rm out/runs/*-0-*/launch.json; hmp sweep s.yaml --out out");
}

// At their full sizes, some need models that have to be fetched.
TEST(the_papers_experiments_are_sound_at_both_sizes) {
  const bool all = test_has_models("metaworld") && test_has_models("anymal_c");
  output_of(hmp_format(
      "for f in \"$CHECKOUT\"/deploy/experiments/*.yaml; do %s for size in small full; do "
      "hmp sweep \"$f\" --size $size --dry-run >cells && test -s cells || exit; done; done",
      all ? "" : "! grep -q anymal \"$f\" || continue;"));
}

static const char *const POLICIES[] = {"narrow_bang_bang",  "random", "state_free", "adversarial",
                                       "adversarial_fixed", "ddpg"};

TEST_EACH(each_of_the_papers_policies_learns_and_repeats_from_its_settings, HMP_LENGTH(POLICIES)) {
  output_of(hmp_format(
      "hmp train cartpole-balance policy=%s seed=1 deterministic=true steps=6000 --out run && "
      "hmp train --config run/config.yaml steps=3000 --out again && hmp resume again steps=6000 && "
      "cmp run/policy.hmp again/policy.hmp && hmp resume run steps=3e5 stop_at_return=800",
      POLICIES[test_case]));
  ck_assert_double_ge(number_of(json_of("hmp stats run --json"), "best_return"), 800);
}

TEST(a_random_mixture_follows_the_seed_and_is_written_out) {
  assert_contains(output_of("hmp train cheetah-run policy=random --dry-run | tee a"),
                  "  - distribution: ");
  output_of(
      "hmp train cheetah-run seed=0 policy=random --dry-run | cmp - a && "
      "! hmp train cheetah-run policy=random seed=1 --dry-run | sed 's/^seed: 1/seed: 0/' | cmp -s "
      "- a");
}

TEST(rollouts_have_a_row_for_each_decision) {
  output_of("hmp rollout \"$CHECKOUT/tests/data/policy-format-1.hmp\" --episodes 2 -o r.csv");
  assert_contains(test_read("r.csv"),
                  "episode,time_s,component,distribution,return_so_far,observation_0_position,");
  ck_assert_str_eq(
      output_of("awk -F, 'NF != 11 { exit 1 } END { print NR, $1, $2, ($5 > 700) }' r.csv"),
      "1001 1 9.98 1\n");
}
