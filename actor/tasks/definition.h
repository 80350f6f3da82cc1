// What it takes to define a task. A suite fixes how physics is stepped, a domain is a model with
// its observations and rewards, and a task is a domain with a goal.
#pragma once

#include <mujoco/mujoco.h>

#include "actor/tasks/environment.h"

enum { HMP_MAX_NAMED = 16, HMP_MAX_OBSERVATION = 1024, HMP_MAX_GROUPS = 64, HMP_MAX_ACTIONS = 128 };

// An observation being written, in named groups.
typedef struct {
  double *values;
  int size;
  int group_count;
  struct {
    const char *name;
    int start;
  } groups[HMP_MAX_GROUPS];
} hmp_observation;

// Starts a group, and appends to the current one.
void hmp_observe_group(hmp_observation *observation, const char *name, const double *values,
                       int count);
void hmp_observe_value(hmp_observation *observation, double value);

typedef struct hmp_task hmp_task;
typedef struct hmp_domain hmp_domain;

typedef struct {
  const char *folder;  // of its models, as actor/tasks/models.h finds it
  hmp_limits limits;
  // Applies the environment's `action`. NULL copies it to the controls, whose ranges it has.
  void (*act)(hmp_environment *);
  const char *const *action_names;     // NULL takes those of the actuators
  void (*advance)(hmp_environment *);  // only the MuJoCo calls of one control step
  void (*refresh)(hmp_environment *);  // recomputes what follows from a state set by hand
  const hmp_domain *const *domains;    // ends with NULL
} hmp_suite;

struct hmp_domain {
  const hmp_suite *suite;
  const char *model;
  hmp_sizes sizes;  // stated, so that tasks can be listed without their models
  int substeps;
  int episode_steps;  // 0 takes the suite's
  size_t state_size;
  // Parts of the model that the task reads. Each environment looks them up once, into `ids`.
  struct {
    mjtObj type;
    const char *name;
  } named[HMP_MAX_NAMED];

  void (*edit)(mjSpec *, const hmp_task *);      // before compiling; may be NULL
  bool (*open)(hmp_environment *, hmp_error *);  // once, for a new environment; may be NULL
  void (*reset)(hmp_environment *);              // from the model's default state
  void (*observe)(const hmp_environment *, hmp_observation *);
  // These two are called once after each step, before the others, so they may update `state`.
  void (*after_step)(hmp_environment *);  // may be NULL
  double (*reward)(const hmp_environment *);
  bool (*terminated)(const hmp_environment *);  // may be NULL
  bool (*succeeded)(const hmp_environment *);   // may be NULL

  const hmp_task *tasks;  // ends with one that has no name
};

struct hmp_task {
  const char *name;
  int variant;  // these three mean what the domain says
  double goal;
  const void *details;
  const char *model;  // these two replace the domain's, if they are set
  hmp_sizes sizes;
};

struct hmp_environment {
  const hmp_domain *domain;
  const hmp_task *task;  // NULL for a task file
  char *name;
  const mjModel *compiled;  // shared, and never edited
  int *users;               // of that
  mjModel *model;           // its own, because some tasks edit it at reset
  mjData *data;
  int ids[HMP_MAX_NAMED];
  // These start as the definition says, and `open` may change them.
  int substeps;
  hmp_limits limits;
  int action_size;
  double ranges[HMP_MAX_ACTIONS][2];
  const int *actuators;  // of each action; NULL if they are the model's, in order
  void *fixtures;        // a block that `open` may allocate, for what episodes do not change
  int observation_size, term_count;
  const char *term_names[HMP_MAX_TERMS];
  struct hmp_disturber *disturber;  // or NULL
  double frequency;                 // of control, as a share of the task's own

  // The domain's `state_size` bytes: zero before each reset, and part of checkpoints, so no
  // pointers.
  void *state;
  double action[HMP_MAX_ACTIONS];                         // the latest, in the task's own units
  double terms[HMP_MAX_TERMS], term_sums[HMP_MAX_TERMS];  // of the latest step, and the episode
  hmp_random random, random_at_reset;
  int elapsed;
};

// A built-in task, or NULL.
const hmp_task *hmp_task_look_up(const hmp_domain **domain, const char *name, hmp_error *error);

// For a bundle that is being compiled, whose plugin_hash it sets. It takes over `model`.
hmp_environment *hmp_environment_of(Hmp__TaskBundle *bundle, mjModel *model, const char *source,
                                    hmp_error *error);

// A step with `action` already set.
hmp_step hmp_environment_step_action(hmp_environment *environment);

static inline double hmp_uniform(hmp_environment *env, double low, double high) {
  return hmp_random_uniform(&env->random, low, high);
}

static inline double hmp_normal(hmp_environment *env) {
  return hmp_random_normal(&env->random);
}

// The entry of a MuJoCo array that belongs to a named part.
static inline double *hmp_vector_of(const hmp_environment *env, double *array, int named) {
  return array + 3L * env->ids[named];
}

static inline const double *hmp_sensor(const hmp_environment *env, int named) {
  return env->data->sensordata + env->model->sensor_adr[env->ids[named]];
}

// Entries of a body's rotation matrix.
enum { HMP_XX = 0, HMP_XZ = 2, HMP_ZZ = 8 };

static inline double hmp_rotation(const hmp_environment *env, int body, int entry) {
  return env->data->xmat[9 * body + entry];
}
