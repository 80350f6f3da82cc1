// One running instance of a task.
#pragma once

#include <jansson.h>

#include "common/archive.h"
#include "common/policy/bundle.h"
#include "common/random.h"

typedef struct hmp_environment hmp_environment;

typedef struct {
  double reward;
  bool terminated;
  bool succeeded;
  bool timed_out;  // never together with `terminated`
  bool diverged;   // the physics blew up, so the episode is over and this step is worthless
} hmp_step;

typedef struct {
  int episode_steps;
  double max_reward;  // of a step; infinite if unknown
  bool has_success, terminates;
} hmp_limits;

// Reset it before the first step. It shares the meshes of `other`, which is of the same bundle or
// NULL.
hmp_environment *hmp_environment_beside(const hmp_environment *other, const Hmp__TaskBundle *bundle,
                                        hmp_random random, hmp_error *error);

static inline hmp_environment *hmp_environment_new(const Hmp__TaskBundle *bundle, hmp_random random,
                                                   hmp_error *error) {
  return hmp_environment_beside(NULL, bundle, random, error);
}

void hmp_environment_free(hmp_environment *environment);

hmp_limits hmp_environment_limits(const hmp_environment *environment);

// Seconds of a control step.
double hmp_environment_period(const hmp_environment *environment);

// Of the controls: [D][2].
const double *hmp_environment_ranges(const hmp_environment *environment);

const char *hmp_environment_action_name(const hmp_environment *environment, int action);

static inline double hmp_control_of(float action, const double range[2]) {
  const double clipped = action < -1 ? -1 : action > 1 ? 1 : action;
  return range[0] + (range[1] - range[0]) * (clipped + 1) / 2;
}

// task, control_period_s, observation (each group's name, start and size) and action (each one's
// name, low and high).
json_t *hmp_environment_describe(const hmp_environment *environment);

void hmp_environment_reset(hmp_environment *environment);

// Steps and resets then go on exactly as they would have. An observation is only valid after one.
void hmp_environment_archive(hmp_environment *environment, hmp_archive *archive);

// The action[D] is clipped to [-1, 1] and scaled to the task's range.
hmp_step hmp_environment_step(hmp_environment *environment, const float *action);

// Only the MuJoCo calls of a step: the floor that benchmarks compare with.
void hmp_environment_advance(hmp_environment *environment, const float *action);

void hmp_environment_observe(const hmp_environment *environment, float *observation);

// Adds each of the bundle's terms, for the episode so far.
void hmp_environment_add_terms(const hmp_environment *environment, double *sums);

static inline bool hmp_step_ends_episode(hmp_step step) {
  return step.terminated || step.timed_out || step.diverged;
}
