// What it takes to define a task. A suite fixes how physics is stepped, a domain is a model with
// its observations and rewards, and a task is a domain with a goal.
#pragma once

#include <mujoco/mujoco.h>

#include "actor/tasks/environment.h"

enum { HMP_MAX_NAMED = 16, HMP_MAX_OBSERVATION = 1024, HMP_MAX_GROUPS = 16 };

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

typedef struct {
  const char *folder;  // of its models
  hmp_limits limits;
  void (*advance)(hmp_environment *);  // one control step, with the controls set
  void (*refresh)(hmp_environment *);  // recomputes what follows from a state set by hand
} hmp_suite;

typedef struct hmp_task hmp_task;

typedef struct {
  const hmp_suite *suite;
  const char *model;
  int substeps;
  // Parts of the model that the task reads. Each environment looks them up once, into `ids`.
  struct {
    mjtObj type;
    const char *name;
  } named[HMP_MAX_NAMED];

  void (*edit)(mjSpec *, const hmp_task *);  // before compiling; may be NULL
  void (*reset)(hmp_environment *);          // from the model's default state
  void (*observe)(const hmp_environment *, hmp_observation *);
  double (*reward)(const hmp_environment *);
  bool (*terminated)(const hmp_environment *);  // may be NULL

  const hmp_task *tasks;  // ends with one that has no name
} hmp_domain;

struct hmp_task {
  const char *name;
  int variant;  // both mean what the domain says
  double goal;
};

struct hmp_environment {
  const hmp_domain *domain;
  const hmp_task *task;
  mjModel *model;  // its own, because some tasks edit it at reset
  mjData *data;
  int ids[HMP_MAX_NAMED];
  hmp_random random, random_at_reset;
  int elapsed;
};

// Finds a task by its own name. Also routes MuJoCo's messages to the log.
bool hmp_task_look_up(const hmp_domain **domain, const hmp_task **task, const char *name,
                      hmp_error *error);

// Takes over `model`.
hmp_environment *hmp_environment_of(const hmp_domain *domain, const hmp_task *task, mjModel *model,
                                    hmp_error *error);

// A step with the controls already set, in the task's own units.
hmp_step hmp_environment_step_controls(hmp_environment *environment);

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
