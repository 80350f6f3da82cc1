#include "common/metrics/metrics.h"
#include "deploy/experiments/presets.h"
#include "tests/test.h"

static void assert_same(const hmp_config *a, const hmp_config *b) {
  char *texts[] = {hmp_config_to_yaml(a), hmp_config_to_yaml(b)};
  ck_assert_str_eq(texts[0], texts[1]);
  free(texts[0]);
  free(texts[1]);
}

static const char *const SPELLINGS[] = {
    "\xEF\xBB\xBFsteps: 20000\r\npolicy: rhpo\r\ntorso: [8, 9]\r\nhold_action: false\r\n",
    "Steps: 2e4\nPOLICY: RHPO\ntorso:\n  - 8\n  - 9.0\nhold-action: No",
    "---\n# a comment\nsteps: 20_000 # another\npolicy: 'rhpo'\ntorso: 8,9\nhold_action: "
    "FALSE\n---\n",
    "{\"steps\": \"2.0E+4\", \"policy\": \"rhpo\", \"torso\": [8, 9], \"hold_action\": false}",
};

TEST_EACH(files_work_as_people_save_them, HMP_LENGTH(SPELLINGS)) {
  const hmp_config clean =
      test_config("steps: 20000\npolicy: rhpo\ntorso: [8, 9]\nhold_action: false");
  const hmp_config typed = test_config(SPELLINGS[test_case]);
  ck_assert(typed.steps == 20000 && typed.policy.count == 4 && typed.torso.widths[1] == 9 &&
            !typed.hold_action);
  assert_same(&typed, &clean);
}

static const char *const MISTAKES[][2] = {
    {"seed: 1\nstesp: 5", "f.yaml:2: unknown key 'stesp'; did you mean 'steps'?"},
    {"policy: nckd", "did you mean 'nkcd'?"},
    {"steps: many", "steps: 'many' is not a number"},
    {"steps: 1,000", "with no comma"},
    {"steps: 1.5", "not a whole number"},
    {"steps:", "steps: has no value"},
    {"steps: [1]", "steps: expected a single value"},
    {"discount: nan", "not a number"},
    {"discount: 1.5", "it must be from 0 to 1"},
    {"actors: -1", "out of range"},
    {"hold_action: maybe", "neither true nor false"},
    {"seed: 1\nSeed: 2", "f.yaml:2: seed is set twice"},
    {"seed: 1\n\ntorso: [1, 2\nsteps: 3", "starts on line 3"},
    {"seed: 1\n\tsteps: 3", "f.yaml:2: broken YAML"},
    {"seed: 1\n# caf\xE9\n", "f.yaml:2: broken YAML"},
    {"seed: 1\n---\nseed: 2", "f.yaml:3: a second YAML document"},
    {"just words", "expected lines like 'key: value'"},
    {"torso: [[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]", "nested more than"},
    {"torso: &loop [*loop]", "expected a list of widths"},
    {"torso: [1, 2, 3, 4, 5, 6, 7]", "more than 6 layers"},
    {"critic: []", "at least one layer"},
    {"policy: []", "from 1 to 16 components"},
    {"policy:\n- bins: 3", "needs a distribution"},
    {"policy:\n- gaussian\n- distribution: gausian",
     "f.yaml:3: distribution: unknown distribution"},
    {"policy:\n- {distribution: categorical, bins: 1}", "bins: 1 is out of range"},
};

TEST_EACH(mistakes_are_named, HMP_LENGTH(MISTAKES)) {
  hmp_config config = test_config("");
  const char *text = MISTAKES[test_case][0];
  assert_fails(hmp_config_parse(&config, text, strlen(text), "f.yaml", &test_error),
               MISTAKES[test_case][1]);
}

TEST(an_oversized_file_is_refused) {
  hmp_config config = test_config("");
  assert_fails(hmp_config_load(&config, "/dev/zero", &test_error), "larger than the limit");
}

TEST(settings_that_cannot_work_together_are_refused) {
  const char *const cases[][2] = {
      {"{epsilon: 0.7, action_samples: 2}", "below log(action_samples)"},
      {"{replay_size: 1000, replay_start: 1001}", "must not exceed replay_size"},
      {"{reuse: 5, target_period: 4}", "must not exceed target_period"}};
  for (int i = 0; i < HMP_LENGTH(cases); i++) {
    const hmp_config config = test_config(cases[i][0]);
    assert_fails(hmp_config_check(&config, &test_error), cases[i][1]);
  }
}

TEST(a_component_follows_the_run_except_where_it_is_written) {
  hmp_config config = test_config(
      "policy:\n- kumaraswamy\n- {distribution: gaussian, init: 0.3, layers: [20], kl_second: "
      "1e-5}");
  for (const char *const *word =
           (const char *const[]){"head=[5,6]", "init_kumaraswamy=2", "kl_mean=0.25", NULL};
       *word; word++)
    assert_ok(hmp_config_assign(&config, *word, &test_error));
  const hmp_component_config first = hmp_config_component(&config, 0);
  const hmp_component_config second = hmp_config_component(&config, 1);
  ck_assert(first.head.init == 2 && first.head.layers.count == 2);
  ck_assert(second.head.init == 0.3 && second.head.layers.count == 1 &&
            second.head.layers.widths[0] == 20);
  ck_assert(second.kl_bounds[0] == 0.25 && second.kl_bounds[1] == 1e-5);
}

TEST(fast_follows_a_tasks_size_and_whether_it_can_end_early) {
  for (int i = 0; i < 4; i++) {
    const Hmp__TaskBundle task = {
        .observation_size = 34 + i % 2, .action_size = 6, .terminates = i / 2};
    hmp_config config;
    assert_ok(hmp_preset_load(&config, "fast", &task, &test_error) &&
              hmp_config_check(&config, &test_error));
    ck_assert_int_eq(config.batch_size, i % 2 ? 256 : 128);
    ck_assert_int_eq(config.critics, i == 3 ? 2 : 1);
  }
}

TEST(a_large_task_is_preconditioned_if_it_has_many_actions_and_never_ends_early) {
  for (int i = 0; i < 4; i++) {
    const Hmp__TaskBundle task = {
        .observation_size = 60, .action_size = 8 + i % 2, .terminates = i / 2};
    hmp_config config;
    assert_ok(hmp_preset_load(&config, "fast", &task, &test_error) &&
              hmp_config_check(&config, &test_error));
    ck_assert_int_eq(config.precondition, i == 1);
  }
}

TEST_EACH(saved_settings_restore_every_preset_from_any_other, 3) {
  static const char *const names[] = {"fast", "efficient", "paper"};
  hmp_config saved;
  hmp_config restored;
  assert_ok(hmp_preset_load(&saved, names[test_case], NULL, &test_error) &&
            hmp_config_check(&saved, &test_error));
  assert_ok(hmp_preset_load(&restored, names[(test_case + 1) % 3], NULL, &test_error));
  const char *changes = "{steps: unlimited, discount: 0.12345678901234567, seed: 9e15}";
  const char *mixture =
      "policy=[categorical, {distribution: gaussian, layers: [], entropy_loss: unlimited}]";
  assert_ok(hmp_config_parse(&saved, changes, strlen(changes), "changes", &test_error));
  assert_ok(hmp_config_assign(&saved, mixture, &test_error));
  char *text = hmp_config_to_yaml(&saved);
  assert_ok(hmp_config_parse(&restored, text, strlen(text), "config.yaml", &test_error));
  ck_assert(restored.discount == saved.discount && restored.steps == HMP_UNLIMITED &&
            restored.policy.count == 2);
  assert_same(&saved, &restored);
  free(text);
}

// On failure, the message holds the first row to paste in.
TEST_EACH(the_manual_has_the_current_tables, 2) {
  char *table = NULL;
  FILE *out = open_memstream(&table, &(size_t){});
  test_case ? hmp_metrics_describe(out) : hmp_config_describe(out, true);
  fclose(out);
  const char *page = test_case ? "docs/runs.md" : "docs/configuration.md";
  char *text = test_read(test_source_path(page));
  const char *start = strstr(text, test_case ? "| metric |" : "| key | default |");
  size_t same = 0;
  while (start && table[same] && start[same] == table[same]) same++;
  const char *row = table + same;
  while (row > table && row[-1] != '\n') row--;
  ck_assert_msg(!table[same], "%s should go on with:\n%.*s", page, (int)strcspn(row, "\n"), row);
  free(text);
  free(table);
}
