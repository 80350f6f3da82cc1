#include <stdlib.h>

#include "actor/episodes.h"
#include "common/file.h"
#include "common/metrics/metrics.h"
#include "deploy/commands/commands.h"

static json_t *describe(const hmp_score *score, const Hmp__TaskBundle *task, uint64_t env_steps) {
  json_t *result = json_pack(
      "{so sf sf so si sI sf}", "task", hmp_json_string(task->name), "return_mean",
      hmp_score_mean(score, HMP_RETURN), "return_std", hmp_score_std(score, HMP_RETURN), "success",
      task->defines_success ? json_real(hmp_score_mean(score, HMP_SUCCESS)) : json_null(),
      "episodes", score->episodes, "env_steps", (json_int_t)env_steps, "episode_steps",
      (double)score->steps / score->episodes);
  for (size_t i = 0; i < task->n_terms; i++)
    json_object_set_new(result, task->terms[i], hmp_json_number(score->terms[i] / score->episodes));
  return result;
}

static json_t *play(const hmp_saved_policy *saved, const Hmp__TaskBundle *task, int count,
                    int64_t seed, hmp_error *error) {
  hmp_episodes *episodes = hmp_episodes_new(
      &saved->architecture, task, hmp_random_stream(seed, HMP_STREAM_TEST_EPISODES, 0), error);
  json_t *result = NULL;
  if (episodes && hmp_episodes_load(episodes, saved->file->weights, error)) {
    hmp_score score = {};
    hmp_episodes_play(episodes, &score, count, HMP_NO_GOAL);
    result = describe(&score, task, saved->file->weights->env_steps);
  }
  hmp_episodes_free(episodes);
  return result;
}

// It starts from the disturbances that the policy was trained under.
static bool disturb(Hmp__TaskBundle *task, const char *trained_under, hmp_words words,
                    hmp_error *error) {
  hmp_disturbances disturbances;
  if (!hmp_disturbances_parse(&disturbances, trained_under, error)) return false;
  for (int i = 0; i < words.count; i++)
    if (!hmp_disturbances_assign(&disturbances, words.words[i], error)) return false;
  hmp_task_disturb(task, &disturbances);
  return true;
}

json_t *hmp_evaluate(const hmp_evaluation *request, int *status, hmp_error *error) {
  hmp_saved_policy saved;
  if (!hmp_saved_policy_read(&saved, request->policy, error)) return NULL;
  const Hmp__TaskBundle *own = saved.file->task;
  Hmp__TaskBundle *task =
      request->task ? hmp_task_named_by_user(request->task, status, error) : hmp_bundle_copy(own);
  json_t *result = task && hmp_bundle_fits(task, own, error) &&
                           disturb(task, own->disturbances, request->disturbances, error)
                       ? play(&saved, task, (int)request->episodes, request->seed, error)
                       : NULL;
  hmp_task_free(task);
  free(saved.file);
  return result;
}

int hmp_command_eval(int argc, char **argv) {
  const char *episodes_text = NULL;
  const char *seed_text = NULL;
  const char *other = NULL;
  const char *as_json = NULL;
  const hmp_syntax syntax = {
      "RUN|POLICY [KEY=VALUE...]",
      "Scores a saved policy's greedy actions, on episodes that training never saw.\vThe keys are "
      "disturbances, which `hmp train --help` describes: control_frequency, action_delay, "
      "observation_delay, observation_noise, stuck_probability, stuck_steps, drop_probability and "
      "drop_steps. They start as they were in training.",
      1, INT_MAX,
      .flags = {{"episodes", "N", "how many (default: 10)", &episodes_text},
                {"seed", "N", "seeds their starting states (default: 0)", &seed_text},
                {"task", "TASK", "another task with the same sizes", &other},
                {"json", NULL, "print one line of JSON", &as_json},
                HMP_PLUGIN_FLAG}};
  const hmp_words words = hmp_parse_arguments(&syntax, argc, argv);
  hmp_error error;
  hmp_evaluation request = {words.words[0], other, 10,
                            .disturbances = {words.count - 1, words.words + 1}};
  int status = HMP_EXIT_BAD_INPUT;
  json_t *result = hmp_flag_number(&request.episodes, "episodes", episodes_text, 1, 1e6, &error) &&
                           hmp_flag_number(&request.seed, "seed", seed_text, 0, 9e15, &error)
                       ? hmp_evaluate(&request, &status, &error)
                       : NULL;
  if (!result) return hmp_exit_with(status, &error);
  hmp_print_result(result, as_json);
  return HMP_EXIT_DONE;
}
