#include <stdlib.h>

#include "actor/episodes.h"
#include "common/policy/policy_file.h"
#include "deploy/commands/commands.h"

static json_t *evaluate(const Hmp__PolicyFile *file, const hmp_architecture *architecture,
                        int count, int64_t seed, hmp_error *error) {
  hmp_episodes *episodes = hmp_episodes_new(
      architecture, file->task, hmp_random_stream(seed, HMP_STREAM_TEST_EPISODES, 0), error);
  json_t *result = NULL;
  if (episodes && hmp_episodes_load(episodes, file->weights, error)) {
    hmp_score score = {};
    hmp_episodes_play(episodes, &score, count, -INFINITY);
    result =
        json_pack("{ss sf sf sn si sI}", "task", file->task->name, "return_mean",
                  hmp_score_mean(&score), "return_std", hmp_score_std(&score), "success",
                  "episodes", score.episodes, "env_steps", (json_int_t)file->weights->env_steps);
  }
  hmp_episodes_free(episodes);
  return result;
}

int hmp_command_eval(int argc, char **argv) {
  const char *episodes_text = NULL;
  const char *seed_text = NULL;
  const char *as_json = NULL;
  const hmp_syntax syntax = {
      "RUN|POLICY", "Scores a saved policy's greedy actions, on episodes that training never saw.",
      1, 1,
      .flags = {{"episodes", "N", "how many (default: 10)", &episodes_text},
                {"seed", "N", "seeds their starting states (default: 0)", &seed_text},
                {"json", NULL, "print one line of JSON", &as_json}}};
  const char *named = hmp_parse_arguments(&syntax, argc, argv).words[0];
  hmp_error error;
  int64_t episodes = 10;
  int64_t seed = 0;
  if (!hmp_flag_number(&episodes, "episodes", episodes_text, 1, 1e6, &error) ||
      !hmp_flag_number(&seed, "seed", seed_text, 0, 9e15, &error))
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  hmp_saved_policy saved;
  if (!hmp_saved_policy_read(&saved, named, &error))
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  json_t *result = evaluate(saved.file, &saved.architecture, (int)episodes, seed, &error);
  free(saved.file);
  if (!result) hmp_error_prefix(&error, "%s", named);
  if (!result) return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  hmp_print_result(result, as_json);
  return HMP_EXIT_DONE;
}
