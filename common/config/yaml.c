// Settings from YAML.
#include <stdlib.h>
#include <string.h>

#include "common/config/options.h"

static bool read_widths(hmp_yaml *y, const hmp_option *option, void *base, int node) {
  char joined[HMP_MAX_DEPTH * 80] = "[";
  const int *items = NULL;
  for (int i = 0, count = hmp_yaml_items(y, &node, &items); i < count; i++) {
    const char *text = hmp_yaml_text(y, items[i]);
    if (!text) return HMP_FAIL(y->error, "%s: expected a list of widths", option->name);
    const size_t used = strlen(joined);
    snprintf(joined + used, sizeof joined - used, "%.64s,", text);
  }
  return hmp_option_parse(option, base, joined, y->error);
}

static bool read_value(hmp_yaml *y, const hmp_option *option, void *base, int node) {
  const char *text = hmp_yaml_text(y, node);
  if (text) return hmp_option_parse(option, base, text, y->error);
  if (hmp_yaml_type(y, node) == YAML_SEQUENCE_NODE && option->type == HMP_OPTION_WIDTHS)
    return read_widths(y, option, base, node);
  return HMP_FAIL(
      y->error, "%s: expected %s", option->name,
      option->type == HMP_OPTION_MIXTURE ? "a name, or a list of components" : "a single value");
}

// A mapping of its fields, or only its distribution's name.
static bool read_component(hmp_yaml *y, hmp_component_config *component, int node) {
  *component = (hmp_component_config){};
  int values[HMP_MOST_OPTIONS] = {node};
  if (hmp_yaml_type(y, node) == YAML_MAPPING_NODE &&
      !hmp_yaml_fields(y, node, hmp_option_name, hmp_component_options, values))
    return false;
  if (!values[0]) return HMP_FAIL(y->error, "a component needs a distribution");
  for (int i = 0; hmp_component_options[i].name; i++) {
    if (values[i] && !read_value(y, &hmp_component_options[i], component, values[i])) return false;
    component->given |= (uint32_t)(values[i] != 0) << i;
  }
  return true;
}

static bool read_components(hmp_yaml *y, hmp_mixture_config *mixture, int node) {
  const int *items = NULL;
  const int count = hmp_yaml_items(y, &node, &items);
  if (count < 1 || count > HMP_MAX_COMPONENTS)
    return HMP_FAIL(y->error, "policy: needs from 1 to %d components", HMP_MAX_COMPONENTS);
  *mixture = (hmp_mixture_config){.count = count};
  for (int m = 0; m < count; m++)
    if (!read_component(y, &mixture->components[m], items[m])) return false;
  return true;
}

bool hmp_config_read_setting(hmp_config *config, hmp_yaml *y, const hmp_option *option, int node) {
  return option->type == HMP_OPTION_MIXTURE && hmp_yaml_type(y, node) == YAML_SEQUENCE_NODE
             ? read_components(y, &config->policy, node)
             : read_value(y, option, config, node);
}

bool hmp_config_read(hmp_config *config, hmp_yaml *y, int node) {
  int values[HMP_MOST_OPTIONS];
  if (!hmp_yaml_fields(y, node, hmp_option_name, hmp_options, values)) return false;
  for (int i = 0; hmp_options[i].name; i++)
    if (values[i] && !hmp_config_read_setting(config, y, &hmp_options[i], values[i])) return false;
  return true;
}

static bool read_root(hmp_yaml *y, void *config) {
  return hmp_config_read(config, y, HMP_YAML_ROOT);
}

bool hmp_config_parse(hmp_config *config, const char *text, size_t size, const char *source,
                      hmp_error *error) {
  return hmp_yaml_read(text, size, source, read_root, config, error);
}

bool hmp_config_load(hmp_config *config, const char *path, hmp_error *error) {
  hmp_bytes text;
  if (!hmp_file_read(&text, path, HMP_YAML_SIZE_LIMIT, error)) return false;
  const bool ok = hmp_config_parse(config, (const char *)text.data, text.size, path, error);
  free(text.data);
  return ok;
}
