// A task file, once it is read against its model. Internal to actor/tasks/file/.
#pragma once

#include "actor/tasks/definition.h"
#include "actor/tasks/hmp_plugin.h"
#include "common/config/document.h"

enum { HMP_MAX_PARTS = 256, HMP_MAX_COMMANDS = 16, HMP_MAX_CONDITIONS = 16, HMP_MAX_FEET = 16 };

// clang-format off
#define HMP_SECTIONS(X) \
  X(model) X(plugin) X(free_base) X(floor) X(physics) X(servos) X(control_period) \
  X(episode_seconds) X(keyframe) X(pose) X(height) X(actions) X(commands) X(command_seconds) \
  X(observations) X(rewards) X(metrics) X(terminations) X(success) X(reset) X(randomize)
// clang-format on

// Parts of a model, by their ids.
typedef struct {
  int count;
  int ids[HMP_MAX_PARTS];
} hmp_parts;

// Reads a name, a pattern such as "L*_knee", `all`, or a list of those.
bool hmp_parts_read(hmp_parts *parts, hmp_yaml *yaml, int node, const char *noun,
                    hmp_name_at *name_at, const void *names);

// The objects of one type and then, with ids that follow theirs, those of a second.
typedef struct {
  const mjModel *model;
  mjtObj type, second;
} hmp_objects;
bool hmp_objects_read(hmp_parts *parts, hmp_yaml *yaml, int node, hmp_objects objects);

typedef struct hmp_signal_kind hmp_signal_kind;

// A vector that can be read off an environment at any step.
typedef struct {
  const hmp_signal_kind *kind;
  char name[HMP_TERM_NAME_SIZE];
  int size;
  hmp_parts parts;
  unsigned axes;    // of each part's x, y and z: a bit for each that is kept
  int relative_to;  // a frame, or -1
  double number;    // a period, or a constant
  double phases[HMP_MAX_FEET];
} hmp_signal;

// A number made of a signal, or a condition on one.
typedef struct {
  hmp_signal signal;
  int shape;
  double weight, margin;
  double bounds[2];
  // Subtracted from the signal: each entry is a number, plus a command unless that is -1.
  double target[HMP_MAX_PARTS];
  signed char target_commands[HMP_MAX_PARTS];
} hmp_term;

typedef struct {
  const hmp_plugin_table *plugin;
  hmp_parts actuators;  // one for each action
  int command_count, command_steps;
  char command_names[HMP_MAX_COMMANDS][HMP_TERM_NAME_SIZE];
  double command_ranges[HMP_MAX_COMMANDS][2];

  int observation_count, reward_count, termination_count;
  hmp_signal observations[HMP_MAX_GROUPS];
  hmp_term terms[HMP_MAX_TERMS];  // the rewards, then the metrics
  hmp_term terminations[HMP_MAX_CONDITIONS], success;

  int base;     // the first free joint, or -1
  bool stands;  // it starts clear of the ground
  double heading_noise;
  double mass[2], friction[2], gains[2];  // ranges of factors
  // All in `numbers`: [nq], [nu], [njnt] and [njnt].
  double *pose, *rest_controls, *position_noise, *velocity_noise;
  double numbers[];
} hmp_rules;

// An episode's own.
typedef struct {
  double commands[HMP_MAX_COMMANDS];
  double action[HMP_MAX_ACTIONS], action_before[HMP_MAX_ACTIONS];  // in [-1, 1]
  double plugin[HMP_PLUGIN_STATE];
  int succeeded, terminations;  // the latter has a bit for each
} hmp_episode;

// Sets up a new environment from the YAML, and gives it the rules as its fixtures.
bool hmp_rules_read(hmp_environment *env, const char *text, const char *source,
                    const hmp_plugin_table *plugin, hmp_error *error);

// A name that users give a term or a command. It goes into CSV headers and the like.
bool hmp_read_label(char label[HMP_TERM_NAME_SIZE], hmp_yaml *yaml, int node);
// The context is the rules.
const char *hmp_command_name(const void *context, int index);

// The keys that a signal's mapping may have besides its own.
typedef struct {
  int target, bounds, margin, shape, weight, below, above;
} hmp_term_nodes;

// `term` is NULL for an observation, which may have none of those.
bool hmp_signal_read(hmp_signal *signal, hmp_term_nodes *term, hmp_yaml *yaml, int node,
                     const hmp_environment *env);
// Returns how many values it has written. Reading gives up soon after HMP_MAX_OBSERVATION.
int hmp_signal_values(const hmp_signal *signal, const hmp_environment *env, double *values);

bool hmp_term_read(hmp_term *term, hmp_yaml *yaml, int node, const hmp_environment *env);
double hmp_term_value(const hmp_term *term, const hmp_environment *env);  // weighted
double hmp_term_highest(const hmp_term *term);

bool hmp_condition_read(hmp_term *term, hmp_yaml *yaml, int node, const hmp_environment *env);
// The share of the signal's values for which it holds.
double hmp_condition_share(const hmp_term *term, const hmp_environment *env);

hmp_plugin_environment hmp_plugin_view(const hmp_environment *env);

static inline bool hmp_is_servo(const mjModel *model, ptrdiff_t actuator) {
  return model->actuator_biastype[actuator] == mjBIAS_AFFINE &&
         model->actuator_biasprm[mjNBIAS * actuator + 1] < 0 &&
         model->actuator_gainprm[mjNGAIN * actuator] > 0;
}

// How deep the tree of a body reaches into what is fixed to the world. It moves nothing.
double hmp_ground_penetration(const mjModel *model, mjData *data, int body);

static inline int hmp_first_free_joint(const mjModel *model) {
  for (int joint = 0; joint < model->njnt; joint++)
    if (model->jnt_type[joint] == mjJNT_FREE) return joint;
  return -1;
}

// The period, and the fewest physics steps of at most `timestep` that fill it.
bool hmp_read_control_period(hmp_yaml *yaml, int node, double timestep, double *period,
                             int *substeps);
