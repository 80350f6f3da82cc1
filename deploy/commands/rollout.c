#include "actor/rollout.h"

#include <stdlib.h>

#include "common/csv.h"
#include "common/file.h"
#include "deploy/commands/commands.h"

static void write_header(const hmp_rollout *rollout, FILE *out) {
  json_t *interface = hmp_environment_describe(rollout->environment);
  fputs("episode,time_s,component,distribution,return_so_far", out);
  size_t i = 0;
  const json_t *item = NULL;
  json_array_foreach (json_object_get(interface, "observation"), i, item) {
    const json_int_t start = json_integer_value(json_object_get(item, "start"));
    for (json_int_t at = 0; at < json_integer_value(json_object_get(item, "size")); at++)
      fprintf(out, ",observation_%lld_%s", start + at,
              json_string_value(json_object_get(item, "name")));
  }
  json_array_foreach (json_object_get(interface, "action"), i, item) {
    const char *actuator = json_string_value(json_object_get(item, "name"));
    char *name = hmp_format("action_%zu%s%s", i, *actuator ? "_" : "", actuator);
    hmp_csv_text(out, ",", name);
    free(name);
  }
  fputc('\n', out);
  json_decref(interface);
}

static void write_episode(hmp_rollout *rollout, const hmp_saved_policy *saved, int episode,
                          FILE *out) {
  const hmp_sizes sizes = hmp_bundle_sizes(saved->file->task);
  const double *ranges = hmp_environment_ranges(rollout->environment);
  while (!rollout->over) {
    const double before = rollout->total;
    if (!hmp_rollout_step(rollout)) continue;
    fprintf(out, "%d,%.7g,%d,%s,%.7g", episode,
            (rollout->steps - 1) * hmp_environment_period(rollout->environment), rollout->component,
            hmp_distribution_names[saved->architecture.heads[rollout->component].distribution],
            before);
    for (int s = 0; s < sizes.observations; s++) hmp_csv_number(out, ",", rollout->observation[s]);
    for (int d = 0; d < sizes.actions; d++)
      hmp_csv_number(out, ",", hmp_control_of(rollout->action[d], ranges + 2L * d));
    fputc('\n', out);
  }
}

int hmp_command_rollout(int argc, char **argv) {
  const char *path = NULL;
  const char *episodes_text = NULL;
  const char *seed_text = NULL;
  const hmp_syntax syntax = {
      "RUN|POLICY -o FILE.csv",
      "Writes greedy episodes, with a row for each decision: the observation, the component that "
      "acted, and its action.",
      1, 1,
      .flags = {HMP_OUTPUT_FLAG("FILE.csv", path),
                {"episodes", "N", "how many (default: 5)", &episodes_text},
                {"seed", "N", "of the first, as in `hmp render` (default: 0)", &seed_text},
                HMP_PLUGIN_FLAG}};
  const char *named = hmp_parse_arguments(&syntax, argc, argv).words[0];
  hmp_error error;
  int64_t episodes = 5;
  int64_t seed = 0;
  hmp_saved_policy saved = {};
  bool ok = hmp_output_format(path, (const char *[]){"csv", NULL}, &error) >= 0 &&
            hmp_flag_number(&episodes, "episodes", episodes_text, 1, 1000, &error) &&
            hmp_flag_number(&seed, "seed", seed_text, 0, 9e15, &error) &&
            hmp_saved_policy_read(&saved, named, &error);
  hmp_bytes text = {};
  FILE *out = open_memstream((char **)&text.data, &text.size);
  for (int episode = 0; ok && episode < episodes; episode++) {
    hmp_rollout rollout;
    ok = hmp_rollout_open(&rollout, saved.file->task, &saved.architecture, saved.file->weights,
                          seed + episode, &error);
    if (ok && episode == 0) write_header(&rollout, out);
    if (ok) write_episode(&rollout, &saved, episode, out);
    hmp_rollout_close(&rollout);
  }
  fclose(out);
  const int status = !ok                                                    ? HMP_EXIT_BAD_INPUT
                     : hmp_file_replace(path, text.data, text.size, &error) ? HMP_EXIT_DONE
                                                                            : HMP_EXIT_FAILED;
  free(text.data);
  free(saved.file);
  return hmp_exit_with_output(status, path, &error);
}
