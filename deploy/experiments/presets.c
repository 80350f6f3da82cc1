#include "deploy/experiments/presets.h"

#include <string.h>

#include "common/names.h"

static const char LARGE[] = {
#embed "presets/large.yaml"
    , 0};

static const char FALLING[] = {
#embed "presets/falling.yaml"
    , 0};

static const char JOINTED[] = {
#embed "presets/jointed.yaml"
    , 0};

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

enum { MOST_SMALL_DIMENSIONS = 40, MOST_FEW_ACTIONS = 8 };
// Seconds. Holding an action for two longer steps would leave too few decisions for a stride.
static const double LONGEST_HELD_STEP = 0.029;

static bool apply(hmp_config *config, const char *text, hmp_error *error) {
  return hmp_config_parse(config, text, strlen(text), "the preset", error);
}

bool hmp_preset_load(hmp_config *config, const char *name, const Hmp__TaskBundle *task,
                     hmp_error *error) {
  hmp_config_init(config);
  const int index = hmp_name_find(name, "preset", hmp_name_in_array, NAMES, error);
  if (index < 0) return false;
  if (task) config->hold_action = task->control_period <= LONGEST_HELD_STEP;
  const bool large = task && task->observation_size + task->action_size > MOST_SMALL_DIMENSIONS;
  if (index > 0 || !large) return apply(config, TEXTS[index], error);
  if (!apply(config, LARGE, error)) return false;
  if (task->terminates) return apply(config, FALLING, error);
  return task->action_size <= MOST_FEW_ACTIONS || apply(config, JOINTED, error);
}

bool hmp_preset_begin(hmp_config *config, const char *name, const Hmp__TaskBundle *task,
                      hmp_error *error) {
  const bool ok = hmp_preset_load(config, name, task, error);
  config->steps *= -1;  // which no user can set
  return ok;
}

void hmp_preset_finish(hmp_config *config) {
  const bool ends_otherwise = isfinite(config->max_seconds) || isfinite(config->stop_at_return) ||
                              isfinite(config->stop_at_success);
  if (config->steps < 0) config->steps = ends_otherwise ? HMP_UNLIMITED : -config->steps;
  hmp_config_draw_mixture(config);
}
