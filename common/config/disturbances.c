// The settings that disturb a task, which travel in its bundle as YAML.
#include <stdlib.h>
#include <string.h>

#include "common/config/options.h"

static bool disturbs(const hmp_option *option) {
  return option->offset - offsetof(hmp_config, disturbances) < sizeof(hmp_disturbances);
}

char *hmp_disturbances_to_yaml(const hmp_disturbances *disturbances) {
  const hmp_config config = {.disturbances = *disturbances};
  char *text = NULL;
  FILE *out = open_memstream(&text, &(size_t){});
  for (const hmp_option *option = hmp_options; option->name; option++) {
    char *value = disturbs(option) ? hmp_option_text(option, &config) : NULL;
    if (value && strcmp(value, option->initial) != 0) fprintf(out, "%s: %s\n", option->name, value);
    free(value);
  }
  fclose(out);
  return text;
}

bool hmp_disturbances_parse(hmp_disturbances *disturbances, const char *yaml, hmp_error *error) {
  hmp_config config;
  hmp_config_init(&config);
  const bool ok = !yaml || hmp_config_parse(&config, yaml, strlen(yaml), "disturbances", error);
  *disturbances = config.disturbances;
  return ok;
}

bool hmp_disturbances_assign(hmp_disturbances *disturbances, const char *assignment,
                             hmp_error *error) {
  const hmp_option *option = hmp_option_assigned(assignment, error);
  hmp_config config = {.disturbances = *disturbances};
  const bool ok =
      option &&
      (disturbs(option) ||
       HMP_FAIL(error, "%s is a setting of training, not a disturbance", option->name)) &&
      hmp_config_assign(&config, assignment, error);
  *disturbances = config.disturbances;
  return ok;
}
