#include "common/policy/export/export.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "actor/rollout.h"
#include "common/file.h"
#include "deploy/commands/commands.h"

// Every few decisions of an episode, and each component's first few.
enum { MOST_VECTORS = 96, VECTOR_SPACING = 16, VECTORS_FOR_A_COMPONENT = 4 };

static int record_vectors(hmp_rollout *rollout, hmp_sizes sizes, float *observations,
                          float *actions) {
  const double *ranges = hmp_environment_ranges(rollout->environment);
  int uses[HMP_MAX_COMPONENTS] = {};
  int count = 0;
  for (int decisions = 0; !rollout->over && count < MOST_VECTORS;) {
    if (!hmp_rollout_step(rollout) || (decisions++ % VECTOR_SPACING != 0 &&
                                       uses[rollout->component]++ >= VECTORS_FOR_A_COMPONENT))
      continue;
    memcpy(observations + (size_t)count++ * sizes.observations, rollout->observation,
           sizeof(float) * sizes.observations);
    for (int d = 0; d < sizes.actions; d++)
      *actions++ = (float)hmp_control_of(rollout->action[d], ranges + 2L * d);
  }
  return count;
}

static bool write_export(const hmp_saved_policy *saved, hmp_rollout *rollout, const char *name,
                         const char *path, bool as_c, hmp_error *error) {
  hmp_policy policy;
  hmp_policy_init(&policy, &saved->architecture, hmp_bundle_sizes(saved->file->task));
  hmp_graph graph = hmp_graph_of_policy(&policy, saved->file->weights->values,
                                        hmp_environment_ranges(rollout->environment));
  json_t *interface = hmp_environment_describe(rollout->environment);
  json_object_update_new(interface, json_pack("{si so}", "hold_steps", rollout->hold, "components",
                                              hmp_component_names(&saved->architecture)));
  float *observations = HMP_NEW(float, (size_t)MOST_VECTORS *policy.sizes.observations);
  float *actions = HMP_NEW(float, (size_t)MOST_VECTORS *policy.sizes.actions);
  const hmp_export export = {
      &graph,       policy.sizes,
      interface,    record_vectors(rollout, policy.sizes, observations, actions),
      observations, actions,
      name};
  hmp_bytes bytes = {};
  FILE *out = open_memstream((char **)&bytes.data, &bytes.size);
  (as_c ? hmp_export_c : hmp_export_onnx)(&export, out);
  fclose(out);
  const bool ok = hmp_file_replace(path, bytes.data, bytes.size, error);
  free(bytes.data);
  free(observations);
  free(actions);
  json_decref(interface);
  hmp_graph_free(&graph);
  return ok;
}

static bool check_name(const char *name, hmp_error *error) {
  bool ok = isalpha((unsigned char)*name) && strlen(name) <= 40;
  for (const char *c = name; *c; c++) ok &= isalnum((unsigned char)*c) || *c == '_';
  return ok ||
         HMP_FAIL(error, "--name must be a C identifier of up to 40 characters, not '%.80s'", name);
}

int hmp_command_export(int argc, char **argv) {
  const char *path = NULL;
  const char *name = "hmp_policy";
  const hmp_syntax syntax = {
      "RUN|POLICY -o FILE",
      "Writes the greedy policy as ONNX, or as one C99 file that needs only libm. Either describes "
      "its observations and actions, and carries test vectors.",
      1, 1,
      .flags = {HMP_OUTPUT_FLAG("FILE.onnx or FILE.c", path),
                {"name", "NAME", "of the C function (default: hmp_policy)", &name},
                HMP_PLUGIN_FLAG}};
  const char *named = hmp_parse_arguments(&syntax, argc, argv).words[0];
  hmp_error error;
  hmp_saved_policy saved = {};
  hmp_rollout rollout = {};
  const int format = hmp_output_format(path, (const char *[]){"onnx", "c", NULL}, &error);
  int status = HMP_EXIT_BAD_INPUT;
  if (format >= 0 && check_name(name, &error) && hmp_saved_policy_read(&saved, named, &error) &&
      hmp_rollout_open(&rollout, saved.file->task, &saved.architecture, saved.file->weights, 0,
                       &error))
    status = write_export(&saved, &rollout, name, path, format == 1, &error) ? HMP_EXIT_DONE
                                                                             : HMP_EXIT_FAILED;
  hmp_rollout_close(&rollout);
  free(saved.file);
  return hmp_exit_with_output(status, path, &error);
}
