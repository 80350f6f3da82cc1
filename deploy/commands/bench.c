#include "deploy/commands/bench.h"

#include "actor/tasks/task.h"
#include "common/names.h"
#include "deploy/commands/commands.h"

enum { LEARNER, ACTOR, REPLAY };
static const char *const ROLES[] = {"learner", "actor", "replay", NULL};

static int report(json_t *result, bool as_json, const hmp_error *error) {
  if (!result) return hmp_exit_with(HMP_EXIT_FAILED, error);
  hmp_print_result(result, as_json);
  return HMP_EXIT_DONE;
}

static int bench_learner(const char *shape, int threads, double seconds, bool as_json) {
  hmp_error error;
  hmp_config config;
  hmp_sizes sizes;
  if (!hmp_bench_shape(&config, &sizes, shape, &error))
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  config.threads = threads;
  return report(hmp_bench_learner(&config, sizes, seconds, &error), as_json, &error);
}

static int bench_on_task(int role, const char *typed, const hmp_replay_trial *trial, bool as_json) {
  hmp_error error;
  int status = HMP_EXIT_BAD_INPUT;
  Hmp__TaskBundle *task = hmp_task_named_by_user(typed, &status, &error);
  if (!task) return hmp_exit_with(status, &error);
  json_t *result = role == ACTOR ? hmp_bench_actor(task, trial->seconds, &error)
                                 : hmp_bench_replay(task, trial, &error);
  hmp_task_free(task);
  return report(result, as_json, &error);
}

int hmp_command_bench(int argc, char **argv) {
  const char *threads_text = NULL;
  const char *seconds_text = "3";
  const char *transitions_text = NULL;
  const char *tcp = NULL;
  const char *as_json = NULL;
  const hmp_syntax syntax = {
      "learner small|paper|humanoid\nactor TASK\nreplay [TASK]",
      "Times one role: an update of the learner, an actor against bare physics, or the replay "
      "through real sockets with the transitions of TASK (default: walker-walk).",
      1, 2,
      .flags = {
          {"threads", "N", "the learner's threads (default: one a core, up to 8)", &threads_text},
          {"seconds", "S", "how long to measure (default: 3)", &seconds_text},
          {"transitions", "N", "that the replay holds (default: 1000000)", &transitions_text},
          {"tcp", NULL, "reach the replay over CURVE on loopback, as other machines do", &tcp},
          {"json", NULL, "print one line of JSON", &as_json}}};
  const hmp_words words = hmp_parse_arguments(&syntax, argc, argv);
  hmp_error error;
  int64_t threads = HMP_AUTO;
  double seconds = 0;
  int64_t transitions = 1000000;
  const int role = hmp_name_find(words.words[0], "benchmark", hmp_name_in_array, ROLES, &error);
  const bool ok =
      role >= 0 && hmp_flag_number(&threads, "threads", threads_text, 1, 256, &error) &&
      hmp_flag_number(&transitions, "transitions", transitions_text, 1000, 4e9, &error) &&
      (hmp_parse_number(&seconds, seconds_text, 0.01, 3600, false, &error) ||
       HMP_FAIL_IN(&error, "--seconds")) &&
      (words.count == 2 || role == REPLAY ||
       HMP_FAIL(&error, "bench %s needs %s", ROLES[role],
                role == ACTOR ? "a task" : "small, paper or humanoid"));
  if (!ok) return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  if (role == LEARNER) return bench_learner(words.words[1], (int)threads, seconds, as_json);
  return bench_on_task(role, words.count == 2 ? words.words[1] : "walker-walk",
                       &(hmp_replay_trial){seconds, transitions, tcp != NULL}, as_json);
}
