#include "tests/system/process.h"

TEST(the_update_and_every_task_match_their_references) {
  ck_assert_str_eq(output_of("hmp-verify \"$CHECKOUT/tests/data/reference\""),
                   "49 passed, 0 failed\n");
}

TEST(meta_world_matches_its_references_where_its_models_are) {
  const outcome *result =
      run("GIT_ALLOW_PROTOCOL=file hmp-verify \"$CHECKOUT/tests/data/metaworld-reference\"");
  assert_contains(result->out, test_has_models("metaworld") ? "3 passed, 0 failed"
                                                            : "could not fetch the models");
}

// Each shifts one number, at a path of keys and indexes.
static const struct {
  const char *file, *path;
  double shift;
} SPOILS[] = {
    {"update/retrace.json", "expected/targets/2/0", 0.02},
    {"update/policy_nkcd_6d.json", "expected/gradient/second/1/3/2", 0.002},
    {"update/policy_nkcd_6d.json", "expected/kls/2", 1e-4},
    {"update/policy_gaussian.json", "expected/temperature", 0.02},
    {"tasks/dmc/reacher-easy.json", "segments/1/steps/19/reward", 1e-6},
    {"tasks/dmc/reacher-easy.json", "segments/0/steps/7/observation/5", 1e-6},
    {"tasks/dmc/reacher-easy.json", "segments/0/final_qvel/0", 1e-6},
    {"tasks/dmc/reacher-easy.json", "episode_steps", 1},
    {"tasks/dmc/reacher-easy.json", "action_high/1", 0.1},
    {"tasks/dmc/reacher-easy.json", "reset_stats/mean/0", 1.2},
    {"tasks/dmc/reacher-easy.json", "reset_stats/std/0", 1},
    {"tasks/dmc/reacher-easy.json", "reset_stats/max/4", 0.01},
};

TEST_EACH(a_spoiled_reference_fails, HMP_LENGTH(SPOILS)) {
  const typeof(*SPOILS) spoil = SPOILS[test_case];
  json_t *reference =
      json_load_file(test_source_path(hmp_format("tests/data/reference/%s", spoil.file)),
                     JSON_DECODE_INT_AS_REAL, NULL);
  json_t *value = reference;
  char *rest = hmp_format("%s", spoil.path);
  for (const char *key; (key = strsep(&rest, "/"));)
    value = json_is_array(value) ? json_array_get(value, strtol(key, NULL, 10))
                                 : json_object_get(value, key);
  ck_assert_int_eq(json_real_set(value, json_real_value(value) + spoil.shift), 0);
  output_of("mkdir -p update tasks/dmc");
  ck_assert_int_eq(json_dump_file(reference, spoil.file, 0), 0);
  const outcome *result = run("hmp-verify .");
  assert_status(result, 1);
  assert_contains(result->out, "\n0 passed, 1 failed\n");
}

TEST(unknown_tasks_and_broken_files_count_as_failed) {
  const outcome *result =
      run("mkdir tasks; echo '{' >tasks/a.json; echo '{\"suite\": \"dmc\", \"task\": "
          "\"dragon-fly\"}' >tasks/b.json; hmp-verify .");
  assert_status(result, 1);
  assert_contains(result->out, "unknown task 'dragon-fly'");
  assert_contains(result->out, "\n0 passed, 2 failed\n");
}
