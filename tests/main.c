// Runs the tests, from the root of the checkout. CK_RUN_SUITE=tests/unit/... picks one file, and
// CK_EXCLUDE_TAGS=system leaves out those that start processes.
#include <limits.h>
#include <unistd.h>

#include "actor/tasks/models.h"
#include "common/file.h"
#include "tests/test.h"

enum { TIMEOUT_SECONDS = 120 };

hmp_error test_error;
static char checkout[PATH_MAX];
static char scratch[] = "/tmp/hmp-test-XXXXXX";
static SRunner *runner;

static void enter_empty_folder(void) {
  char folder[sizeof scratch + 8];
  snprintf(folder, sizeof folder, "%s/XXXXXX", scratch);
  ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

void test_register(const TTest *test, int cases) {
  static TCase *of_file;
  static const char *file = "";
  if (!runner) runner = srunner_create(NULL);
  if (strcmp(file, test->file) != 0) {
    file = test->file;
    of_file = tcase_create(file);
    tcase_set_timeout(of_file, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(of_file, enter_empty_folder, NULL);
    if (strstr(file, "system/")) tcase_set_tags(of_file, "system");
    Suite *suite = suite_create(file);
    suite_add_tcase(suite, of_file);
    srunner_add_suite(runner, suite);
  }
  tcase_add_loop_test(of_file, test, 0, cases);
}

const char *test_source_path(const char *name) {
  static char path[2 * PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", checkout, name);
  return path;
}

bool test_has_models(const char *folder) {
  const hmp_model_source *source = hmp_model_source_of(folder);
  return !source || hmp_models_are_present(source);
}

// Tests run in folders of their own, and never fetch.
static void find_models(void) {
  const char *given = getenv("HMP_MODELS");
  char *models = given ? realpath(given, NULL) : NULL;
  if (models) setenv("HMP_MODELS", models, true);
  free(models);
  for (int i = 0; hmp_model_source_at(i); i++)
    if (!hmp_models_are_present(hmp_model_source_at(i)))
      printf("Leaving out the tasks of %s, whose models `hmp fetch` gets\n",
             hmp_model_source_at(i)->name);
  fflush(stdout);
}

hmp_config test_config(const char *yaml) {
  hmp_config config;
  hmp_config_init(&config);
  assert_ok(hmp_config_parse(&config, yaml, strlen(yaml), "the test's settings", &test_error));
  return config;
}

void test_write(const char *path, const void *data, size_t size) {
  assert_ok(hmp_file_replace(path, data, size, &test_error));
}

char *test_read(const char *path) {
  hmp_bytes contents;
  assert_ok(hmp_file_read(&contents, path, 1 << 28, &test_error));
  return (char *)contents.data;
}

void test_fill_normal(float *values, size_t count, double std, hmp_random *random) {
  for (size_t i = 0; i < count; i++) values[i] = (float)(std * hmp_random_normal(random));
}

int main(void) {
  if (!getcwd(checkout, sizeof checkout) || !mkdtemp(scratch)) return 1;
  find_models();
  check_set_max_msg_size(1 << 17);
  srunner_run_all(runner, CK_SILENT);
  const int failed = srunner_ntests_failed(runner);
  const int passed = srunner_ntests_run(runner) - failed;
  if (failed) srunner_print(runner, CK_NORMAL);
  srunner_free(runner);
  hmp_remove_tree(scratch);
  printf("%d passed, %d failed\n", passed, failed);
  return failed > 0 || passed == 0;
}
