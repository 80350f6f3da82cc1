#include "deploy/experiments/presets.h"

#include <string.h>

#include "common/names.h"

static const char EFFICIENT[] = {
#embed "presets/efficient.yaml"
    , 0};

static const char CLUSTER[] = {
#embed "presets/cluster.yaml"
    , 0};

static const char PAPER[] = {
#embed "presets/paper.yaml"
    , 0};

// The options' defaults are `fast`.
static const char *const NAMES[] = {"fast", "efficient", "cluster", "paper", NULL};
static const char *const TEXTS[] = {"", EFFICIENT, CLUSTER, PAPER};

bool hmp_preset_load(hmp_config *config, const char *name, hmp_error *error) {
  hmp_config_init(config);
  const int index = hmp_name_find(name, "preset", hmp_name_in_array, NAMES, error);
  return index >= 0 &&
         hmp_config_parse(config, TEXTS[index], strlen(TEXTS[index]), NAMES[index], error);
}

bool hmp_preset_begin(hmp_config *config, const char *name, hmp_error *error) {
  const bool ok = hmp_preset_load(config, name, error);
  config->steps *= -1;  // which no user can set
  return ok;
}

void hmp_preset_finish(hmp_config *config) {
  const bool ends_otherwise = isfinite(config->max_seconds) || isfinite(config->stop_at_return) ||
                              isfinite(config->stop_at_success);
  if (config->steps < 0) config->steps = ends_otherwise ? HMP_UNLIMITED : -config->steps;
  hmp_config_draw_mixture(config);
}
