// The commands that prepare a task: check, init and fetch.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "actor/tasks/file/task_file.h"
#include "actor/tasks/models.h"
#include "actor/tasks/survey.h"
#include "common/file.h"
#include "common/names.h"
#include "deploy/commands/commands.h"
#include "deploy/monitor/phrases.h"

static const char *name_of(const json_t *object) {
  return json_string_value(json_object_get(object, "name"));
}

static void print_extent(const json_t *extent) {
  printf("  %-40s %10.4g %10.4g %10.4g\n", name_of(extent), hmp_number_at(extent, "min"),
         hmp_number_at(extent, "mean"), hmp_number_at(extent, "max"));
}

static void print_survey(const json_t *survey) {
  printf("%s: a step of %g s, and up to %.0f in an episode\n",
         json_string_value(json_object_get(survey, "task")),
         hmp_number_at(survey, "control_period_s"), hmp_number_at(survey, "episode_steps"));
  printf("%.0f steps of random actions in %.0f episodes, at %.0f a second on one core\n",
         hmp_number_at(survey, "steps"), hmp_number_at(survey, "episodes"),
         hmp_number_at(survey, "steps_per_s"));
  size_t i = 0;
  const json_t *item = NULL;
  printf("\n%-31s %5s %4s %10s %10s\n", "observation", "start", "size", "min", "max");
  json_array_foreach (json_object_get(survey, "observation"), i, item)
    printf("  %-29s %5.0f %4.0f %10.4g %10.4g\n", name_of(item), hmp_number_at(item, "start"),
           hmp_number_at(item, "size"), hmp_number_at(item, "min"), hmp_number_at(item, "max"));
  printf("\n%-42s %10s %10s\n", "action", "low", "high");
  json_array_foreach (json_object_get(survey, "action"), i, item)
    printf("  %-40s %10.4g %10.4g\n", *name_of(item) ? name_of(item) : "(no name)",
           hmp_number_at(item, "low"), hmp_number_at(item, "high"));
  printf("\n%-42s %10s %10s %10s\n", "at a step", "min", "mean", "max");
  print_extent(json_object_get(survey, "reward"));
  json_array_foreach (json_object_get(survey, "terms"), i, item) print_extent(item);
  putchar('\n');
  const char *cause = NULL;
  json_object_foreach (json_object_get(survey, "endings"), cause, item)
    printf("episodes ended by %s: %lld\n", cause, json_integer_value(item));
  if (hmp_number_at(survey, "diverged") == 0) puts("the physics stayed stable");
  json_array_foreach (json_object_get(survey, "warnings"), i, item)
    printf("warning: %s\n", json_string_value(item));
}

int hmp_command_check(int argc, char **argv) {
  const char *steps_text = NULL;
  const char *seed_text = NULL;
  const char *as_json = NULL;
  const hmp_syntax syntax = {
      "TASK",
      "Prints a task's layout, and what random actions show: its speed, the ranges of its rewards, "
      "whether its physics is stable, and what never varies.",
      1, 1,
      .flags = {
          {"steps", "N", "how many to take (default: 10000, or 5 seconds' worth)", &steps_text},
          {"seed", "N", "(default: 0)", &seed_text},
          {"json", NULL, "print one line of JSON", &as_json},
          HMP_PLUGIN_FLAG}};
  const char *typed = hmp_parse_arguments(&syntax, argc, argv).words[0];
  hmp_error error;
  int64_t steps = 10000;
  int64_t seed = 0;
  int status = HMP_EXIT_BAD_INPUT;
  Hmp__TaskBundle *task = hmp_flag_number(&steps, "steps", steps_text, 1, 1e9, &error) &&
                                  hmp_flag_number(&seed, "seed", seed_text, 0, 9e15, &error)
                              ? hmp_task_named_by_user(typed, &status, &error)
                              : NULL;
  json_t *survey =
      task ? hmp_task_survey(task, steps, steps_text ? INFINITY : 5, seed, &error) : NULL;
  hmp_task_free(task);
  if (!survey) return hmp_exit_with(status, &error);
  const bool stable = hmp_survey_is_stable(survey, &error) || HMP_FAIL_IN(&error, "%s", typed);
  if (as_json)
    hmp_print_result(json_incref(survey), true);
  else
    print_survey(survey);
  json_decref(survey);
  return stable ? HMP_EXIT_DONE : hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
}

// `path` as seen from `folder`; both are real paths.
static hmp_path relative_path(const char *folder, const char *path) {
  hmp_path from = hmp_path_in(folder[1] ? folder : "", "");
  size_t common = 0;
  for (size_t i = 0; from.text[i] && from.text[i] == path[i]; i++)
    if (path[i] == '/') common = i + 1;
  hmp_path result = {};
  snprintf(result.text, sizeof result.text, "%s", common > 1 ? path + common : path);
  for (const char *c = from.text + common; common > 1 && *c; c++)
    if (*c == '/') result = hmp_path_in("..", result.text);
  return result;
}

static bool write_starter(const char *model, const char *path, int free_base, hmp_error *error) {
  if (access(path, F_OK) == 0)
    return HMP_FAIL(error, "%s exists, and stays as it is; name another file with -o", path);
  char *real_model = realpath(model, NULL);
  char *folder = realpath(hmp_path_beside(path, ".").text, NULL);
  const hmp_path written = real_model && folder ? relative_path(folder, real_model) : (hmp_path){};
  char *text = hmp_task_file_start(model, *written.text ? written.text : model, free_base, error);
  const bool ok = text && hmp_file_replace(path, text, strlen(text), error);
  free(text);
  free(folder);
  free(real_model);
  return ok;
}

int hmp_command_init(int argc, char **argv) {
  const char *path = NULL;
  const char *base = NULL;
  const hmp_syntax syntax = {
      "MODEL",
      "Writes a commented task file for an MJCF or URDF model: to move forwards if the robot is "
      "free to, and else to reach for points. It never overwrites a file.",
      1, 1,
      .flags = {{"output", "FILE", "(default: the model's name and .yaml, in this folder)", &path},
                {"base", "fixed|free",
                 "whether to give the first body a free joint (default: if it has several limbs, "
                 "and the model no actuators)",
                 &base}}};
  const char *model = hmp_parse_arguments(&syntax, argc, argv).words[0];
  const char *file = model + strlen(model);
  while (file > model && !strchr("/:", file[-1])) file--;
  char *usual = hmp_format("%.*s.yaml", (int)strcspn(file, "."), file);
  if (!path) path = usual;
  hmp_error error;
  const int free_base = base ? hmp_name_find(base, "base", hmp_name_in_array,
                                             (const char *[]){"fixed", "free", NULL}, &error)
                             : -1;
  const bool ok = (!base || free_base >= 0) &&
                  hmp_output_format(path, (const char *[]){"yaml", "yml", NULL}, &error) >= 0 &&
                  write_starter(model, path, free_base, &error);
  const int status = hmp_exit_with_output(ok ? HMP_EXIT_DONE : HMP_EXIT_BAD_INPUT, path, &error);
  if (ok) fputs("Next, `hmp check` and `hmp train` that file.\n", stderr);
  free(usual);
  return status;
}

static const char *source_name(const void *, int index) {
  const hmp_model_source *source = hmp_model_source_at(index);
  return source ? source->name : NULL;
}

int hmp_command_fetch(int argc, char **argv) {
  const hmp_syntax syntax = {
      "[TASK...]",
      "Clones the models that no package ships, which are Meta-World's and ANYmal's, or only those "
      "of these tasks. They go into HMP_MODELS, or else ~/.cache/hmp/models.",
      .most_words = INT_MAX};
  const hmp_words words = hmp_parse_arguments(&syntax, argc, argv);
  hmp_error error;
  unsigned wanted = words.count ? 0 : ~0U;
  for (int i = 0; i < words.count; i++) {
    char name[HMP_NAME_SIZE];
    int source = hmp_name_find(words.words[i], "", source_name, NULL, &error);
    if (source < 0 && !hmp_task_find(name, words.words[i], &error))
      return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
    if (source < 0) source = hmp_name_find(hmp_task_models(name), "", source_name, NULL, &error);
    if (source < 0) fprintf(stderr, "%s has nothing to fetch\n", name);
    wanted |= source < 0 ? 0 : 1U << source;
  }
  int status = HMP_EXIT_DONE;
  for (int i = 0; source_name(NULL, i); i++) {
    if (!(wanted >> i & 1)) continue;
    char *folder = hmp_model_path(source_name(NULL, i), "", &error);
    const int outcome =
        hmp_exit_with_output(folder ? HMP_EXIT_DONE : HMP_EXIT_FAILED, folder, &error);
    status = HMP_MAX(status, outcome);
    free(folder);
  }
  return status;
}
