#include <fcntl.h>
#include <unistd.h>

#include "tests/system/process.h"

TEST(real_processes_learn_to_swing_up_and_the_policy_holds) {
  const outcome *trained = run("hmp train cartpole-swingup stop_at_return=750 seed=1 --out run");
  assert_status(trained, 0);
  assert_contains(trained->out, "ended by: stop_at_return");
  assert_contains(trained->err, "hmp eval run");
  // The policy needs nothing of its run.
  json_t *score = json_of(
      "mv run/policy.hmp . && rm -r run && hmp eval policy.hmp --episodes 20 --seed 5 --json");
  ck_assert_double_gt(number_of(score, "return_mean"), 675);
  ck_assert(number_of(score, "episodes") == 20 && number_of(score, "return_std") > 0);
  ck_assert(json_is_null(json_object_get(score, "success")));
}

TEST_EACH(updates_for_each_step_do_not_depend_on_the_actors, 3) {
  const int actors = (int[]){1, 3, 12}[test_case];
  output_of(hmp_format(
      "hmp train cartpole-balance steps=2e4 actors=%d samples_per_insert=8 batch_size=100 "
      "reuse=2 target_period=10 replay_start=1000 --out run",
      actors));
  json_t *stats = json_of("hmp stats run --json");
  const double steps = number_of(stats, "env_steps");
  ck_assert(steps >= 20000 && steps < 20200);
  assert_near(number_of(stats, "updates"), (steps / 2 - 1000) * 8 * 2 / 100, 10.5);
}

TEST(a_run_leaves_its_files_under_any_path) {
  char name[200] = {};
  memset(name, 'x', sizeof name - 1);
  setenv("RUN", hmp_format("d\u00e9j\u00e0 vu/it's $HOME; %s/-run", name), true);
  output_of(
      "hmp train Reacher-Easy steps=6_000 eval_every=2e3 eval_episodes=1 policy=NKCD actors=1 "
      "--out \"$RUN\"");
  ck_assert_str_eq(
      output_of("cd \"$RUN\" && LC_ALL=C ls . logs | sed s/tfevents.*/tfevents/ | xargs"),
      ".: checkpoints config.yaml eval.csv events.out.tfevents launch.json logs metrics.csv "
      "policy.hmp "
      "replay stats.json task.bin "
      "logs: actor-0.log evaluator.log launcher.log learner.log replay.log\n");
  assert_contains(output_of("head -n1 \"$RUN/eval.csv\""),
                  "env_steps,updates,wall_s,return_mean,return_std,success");
  ck_assert_int_ge(strtol(output_of("tail -n1 \"$RUN/eval.csv\""), NULL, 10), 6000);
  ck_assert_str_eq(output_of("awk -F, '{print NF}' \"$RUN/metrics.csv\" | uniq | wc -l"), "1\n");
  assert_contains(output_of("hmp eval \"$RUN\" --episodes 1"), "reacher-easy");
}

TEST(runs_without_out_get_a_folder_each) {
  output_of("for i in 1 2 3; do hmp train cartpole-balance steps=1 & done; wait");
  ck_assert_str_eq(output_of("ls runs/*/policy.hmp | wc -l"), "3\n");
}

TEST(deterministic_runs_repeat_bit_for_bit) {
  output_of(
      "hmp train finger-turn_easy deterministic=true steps=12000 eval_every=5000 seed=3 --out a");
  output_of(
      "taskset -c \"$(taskset -cp $$ | grep -o '[0-9]*$')\" hmp train --config a/config.yaml --out "
      "b");
  output_of("hmp train --config a/config.yaml seed=4 --out c");
  output_of(
      "cmp a/policy.hmp b/policy.hmp && cmp a/config.yaml b/config.yaml && ! cmp a/policy.hmp "
      "c/policy.hmp");
  // A longer run goes through the same evaluations.
  output_of("hmp train --config a/config.yaml steps=16000 --out d");
  output_of("rows() { head -n3 $1/eval.csv | cut -d, -f1,2,4-; }; [[ $(rows a) == $(rows d) ]]");
}

TEST_EACH(every_preset_and_a_written_mixture_train, 4) {
  const char mixture[] =
      "\xEF\xBB\xBFpolicy:\r\n- {distribution: Gaussian, init: 0.3, layers: [20], activation: "
      "tanh}\r\n"
      "- {distribution: categorical, bins: 2, layers: [16, 16], learning_rate: 2e-4}\r\n";
  test_write("my mixture.yaml", mixture, strlen(mixture));
  const char *const choices[] = {"--preset paper", "--preset EFFICIENT",
                                 "--config 'my mixture.yaml'", "--preset cluster"};
  output_of(
      hmp_format("hmp train hopper-stand steps=1500 replay_start=300 eval_episodes=1 --out run %s",
                 choices[test_case]));
  json_t *stats = json_of("hmp stats run --json");
  ck_assert(number_of(stats, "updates") > 0 && isfinite(number_of(stats, "policy_loss")));
  ck_assert_uint_eq(json_array_size(json_object_get(stats, "component_usage")),
                    test_case == 2 ? 2 : 4);
}

static double resident_megabytes(const json_t *stats) {
  double total = 0;
  const json_t *processes = json_object_get(stats, "processes");
  for (size_t i = 0; i < json_array_size(processes); i++)
    total += strtod(output_of(hmp_format("awk '/VmRSS/ {print $2}' /proc/%.0f/status",
                                         number_of(json_array_get(processes, i), "pid"))),
                    NULL) /
             1024;
  return total;
}

// The leak of one message in each would be 40 MB or more.
TEST(memory_stays_flat_once_the_replay_is_full) {
  start(
      "exec hmp train cheetah-run steps=unlimited replay_size=5000 samples_per_insert=2 --out run");
  const double early = resident_megabytes(await_metric("env_steps", 150000));
  json_t *late = await_metric("env_steps", 1200000);
  ck_assert_double_lt(resident_megabytes(late), early + 15);
  ck_assert_double_le(number_of(late, "replay_size"), 5000);
  ck_assert_int_lt(strtol(output_of("du -sk run/replay 2>/dev/null; true"), NULL, 10), 2500);
}

TEST(progress_is_a_bar_on_a_terminal_and_lines_elsewhere) {
  const outcome *plain = run("hmp train cartpole-balance steps=unlimited max_seconds=2 --out a");
  assert_status(plain, 0);
  assert_contains(plain->out, "ended by: max_seconds");
  assert_contains(plain->err, " updates/s  0:0");
  ck_assert_ptr_null(strpbrk(plain->err, "\r\033"));
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  output_of(
      hmp_format("TERM=xterm hmp train cartpole-balance steps=unlimited max_seconds=2 --out b 2>%s",
                 ptsname(terminal)));
  char drawn[4096] = "";
  ck_assert_int_gt(read(terminal, drawn, sizeof drawn - 1), 0);
  assert_contains(drawn, "\r[=");
  assert_contains(drawn, " left\033[K");
}
