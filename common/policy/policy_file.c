#include "common/policy/policy_file.h"

#include <stdlib.h>

#include "common/names.h"
#include "common/run_folder.h"
#include "common/sealed.h"

static const hmp_file_format FORMAT = {"policy file", "HMPOLICY", 1, &hmp__policy_file__descriptor};

static Hmp__Component describe_head(const hmp_head *head) {
  Hmp__Component component = HMP__COMPONENT__INIT;
  component.distribution = (char *)hmp_distribution_names[head->distribution];
  component.init = head->init;
  component.bins = head->bins;
  component.tolerance = head->tolerance;
  component.n_layers = head->layers.count;
  component.layers = (uint32_t *)head->layers.widths;
  component.activation = (char *)hmp_activation_names[head->activation];
  return component;
}

bool hmp_policy_file_write(const char *path, const Hmp__TaskBundle *task, const hmp_architecture *a,
                           const Hmp__Weights *weights, hmp_merit merit, hmp_error *error) {
  Hmp__Component components[HMP_MAX_COMPONENTS];
  Hmp__Component *listed[HMP_MAX_COMPONENTS];
  for (int m = 0; m < a->head_count; m++) {
    components[m] = describe_head(&a->heads[m]);
    listed[m] = &components[m];
  }
  Hmp__Architecture stored = HMP__ARCHITECTURE__INIT;
  stored.n_torso = a->torso.count;
  stored.torso = (uint32_t *)a->torso.widths;
  stored.n_selector = a->selector.count;
  stored.selector = (uint32_t *)a->selector.widths;
  stored.activation = (char *)hmp_activation_names[a->activation];
  stored.layer_norm = a->layer_norm;
  stored.uniform_share = a->uniform_share;
  stored.normalize_bins = a->normalize_bins;
  stored.hold_action = a->hold_action;
  stored.n_components = a->head_count;
  stored.components = listed;

  Hmp__PolicyFile file = HMP__POLICY_FILE__INIT;
  file.task = (Hmp__TaskBundle *)task;
  file.architecture = &stored;
  file.weights = (Hmp__Weights *)weights;
  file.has_return_mean = isfinite(merit.return_mean);
  file.return_mean = merit.return_mean;
  file.has_success = isfinite(merit.success);
  file.success = merit.success;
  return hmp_sealed_write(path, &FORMAT, &file, error);
}

static bool read_widths(hmp_widths *out, const uint32_t *widths, size_t count, hmp_error *error) {
  if (count > HMP_MAX_DEPTH) return HMP_FAIL(error, "too many layers");
  for (out->count = 0; out->count < (int)count; out->count++) {
    const uint32_t width = widths[out->count];
    if (width < 1 || width > HMP_MAX_WIDTH) return HMP_FAIL(error, "a layer is %u wide", width);
    out->widths[out->count] = (int)width;
  }
  return true;
}

static bool read_activation(hmp_activation *out, const char *name, hmp_error *error) {
  const int index =
      hmp_name_find(name, "activation", hmp_name_in_array, hmp_activation_names, error);
  if (index >= 0) *out = index;
  return index >= 0;
}

static bool read_head(hmp_head *head, const Hmp__Component *stored, hmp_error *error) {
  const int kind = hmp_name_find(stored->distribution, "distribution", hmp_name_in_array,
                                 hmp_distribution_names, error);
  if (kind < 0) return false;
  if (stored->bins < 2 || stored->bins > HMP_MAX_BINS || !(stored->init > 0) ||
      !isfinite(stored->init) || !(stored->tolerance > 0 && stored->tolerance <= 0.5))
    return HMP_FAIL(error, "a component's settings are out of range");
  *head = (hmp_head){.distribution = kind,
                     .init = stored->init,
                     .bins = (int)stored->bins,
                     .tolerance = stored->tolerance};
  return read_widths(&head->layers, stored->layers, stored->n_layers, error) &&
         read_activation(&head->activation, stored->activation, error);
}

static bool read_architecture(hmp_architecture *a, const Hmp__PolicyFile *file, hmp_error *error) {
  const Hmp__Architecture *stored = file->architecture;
  if (stored->n_components < 1 || stored->n_components > HMP_MAX_COMPONENTS ||
      !(stored->uniform_share >= 0 && stored->uniform_share <= 1))
    return HMP_FAIL(error, "its sizes are out of range");
  *a = (hmp_architecture){.layer_norm = stored->layer_norm,
                          .uniform_share = stored->uniform_share,
                          .normalize_bins = stored->normalize_bins,
                          .hold_action = stored->hold_action,
                          .head_count = (int)stored->n_components};
  for (int m = 0; m < a->head_count; m++)
    if (!read_head(&a->heads[m], stored->components[m], error)) return false;
  return read_widths(&a->torso, stored->torso, stored->n_torso, error) &&
         read_widths(&a->selector, stored->selector, stored->n_selector, error) &&
         read_activation(&a->activation, stored->activation, error) &&
         hmp_policy_check(a, hmp_bundle_sizes(file->task), error);
}

Hmp__PolicyFile *hmp_policy_file_read(const char *path, hmp_architecture *architecture,
                                      hmp_error *error) {
  Hmp__PolicyFile *file = hmp_sealed_read(path, &FORMAT, error);
  if (!file ||
      (hmp_bundle_check(file->task, error) && read_architecture(architecture, file, error)))
    return file;
  hmp_error_prefix(error, "%s", path);
  free(file);
  return NULL;
}

bool hmp_saved_policy_read(hmp_saved_policy *saved, const char *name, hmp_error *error) {
  const hmp_path inside = hmp_path_in(name, HMP_POLICY_FILE);
  saved->file =
      hmp_policy_file_read(hmp_is_folder(name) ? inside.text : name, &saved->architecture, error);
  return saved->file != NULL;
}

json_t *hmp_component_names(const hmp_architecture *a) {
  json_t *names = json_array();
  for (int m = 0; m < a->head_count; m++)
    json_array_append_new(names, json_string(hmp_distribution_names[a->heads[m].distribution]));
  return names;
}

uint32_t hmp_component_colour(int m) {
  static const uint32_t COLOURS[] = {0x2f7ed8, 0xe69f00, 0x009e73, 0xcc79a7,
                                     0x56b4e9, 0xd55e00, 0x8a6fdf, 0x8c8c3a};
  return COLOURS[m % HMP_LENGTH(COLOURS)];
}
