#include "common/policy/policy_file.h"

#include "actor/episodes.h"
#include "common/file.h"
#include "tests/test.h"

static hmp_architecture write_example(const char *path) {
  const hmp_config config = test_config(
      "policy: [{distribution: categorical, bins: 2, tolerance: 0.5, layers: [7, 9], activation: "
      "tanh},"
      "         {distribution: kumaraswamy, init: 3}]\nhold_action: false");
  const hmp_architecture architecture = hmp_config_architecture(&config);
  Hmp__TaskBundle task = HMP__TASK_BUNDLE__INIT;
  task.name = "a task";
  task.observation_size = task.action_size = 2;
  Hmp__Weights weights = HMP__WEIGHTS__INIT;
  weights.n_values = 2;
  weights.values = (float[]){1.5F, -2};
  assert_ok(hmp_policy_file_write(path, &task, &architecture, &weights, (hmp_merit){NAN, NAN},
                                  &test_error));
  return architecture;
}

TEST(a_policy_reads_back) {
  const hmp_architecture written = write_example("policy.hmp");
  hmp_architecture read;
  Hmp__PolicyFile *file = hmp_policy_file_read("policy.hmp", &read, &test_error);
  assert_ok(file);
  ck_assert_mem_eq(&read.torso, &written.torso, sizeof read.torso);
  ck_assert(read.head_count == 2 && !read.hold_action &&
            read.uniform_share == written.uniform_share);
  ck_assert(read.heads[0].distribution == HMP_CATEGORICAL && read.heads[0].bins == 2);
  ck_assert(read.heads[0].tolerance == 0.5 && read.heads[0].activation == HMP_TANH);
  ck_assert(read.heads[0].layers.count == 2 && read.heads[0].layers.widths[1] == 9);
  ck_assert(read.heads[1].init == 3 && file->weights->values[1] == -2);
  free(file);
}

TEST(any_changed_or_missing_byte_is_noticed) {
  write_example("policy.hmp");
  hmp_bytes bytes;
  hmp_architecture read;
  assert_ok(hmp_file_read(&bytes, "policy.hmp", 1 << 20, &test_error));
  for (size_t i = 0; i < bytes.size; i++) {
    test_write("short.hmp", bytes.data, i);
    assert_fails(hmp_policy_file_read("short.hmp", &read, &test_error), "damaged");
    bytes.data[i] ^= 4;
    test_write("changed.hmp", bytes.data, bytes.size);
    assert_fails(hmp_policy_file_read("changed.hmp", &read, &test_error), "damaged");
    bytes.data[i] ^= 4;
  }
  free(bytes.data);
}

// Every later hmp must open this file, and act on it as the one that wrote it did.
TEST(a_stored_policy_of_format_1_keeps_its_score) {
  hmp_architecture architecture;
  Hmp__PolicyFile *file = hmp_policy_file_read(test_source_path("tests/data/policy-format-1.hmp"),
                                               &architecture, &test_error);
  assert_ok(file);
  hmp_episodes *episodes =
      hmp_episodes_new(&architecture, file->task, (hmp_random){1}, &test_error);
  assert_ok(episodes && hmp_episodes_load(episodes, file->weights, &test_error));
  hmp_score score = {};
  hmp_episodes_play(episodes, &score, 3, HMP_NO_GOAL);
  ck_assert_double_gt(hmp_score_mean(&score, HMP_RETURN), 800);
  hmp_episodes_free(episodes);
  free(file);
}
