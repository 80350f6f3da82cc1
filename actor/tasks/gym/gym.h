// Gymnasium's MuJoCo tasks, in version 5 with default settings: the domains, and what they share.
#pragma once

#include <math.h>

#include "actor/tasks/definition.h"

extern const hmp_suite hmp_gym;
extern const hmp_domain hmp_gym_runners, hmp_gym_pendulum, hmp_gym_double_pendulum, hmp_gym_pusher,
    hmp_gym_reacher;

typedef struct {
  double position;  // the half-width of a uniform draw
  double velocity;  // the same, or the deviation of a normal one
  bool normal_velocity;
} hmp_gym_noise;

// The `details` of a task that is paid for travel along x; the other tasks have none. Its `state`
// is the latest `progress`, which may lag behind qpos and so cannot be recomputed from it.
typedef struct {
  int substeps;
  hmp_gym_noise noise;
  int hidden_positions;  // the first entries of qpos, which say where on the ground it is
  double velocity_clip;  // in the observation; 0 for none
  struct {
    double speed, effort, health;
  } weights;
  double (*progress)(const hmp_environment *);
  // These may be NULL.
  bool (*is_healthy)(const hmp_environment *);
  double (*contact_cost)(const hmp_environment *);  // cfrc_ext is only computed if there is one
  void (*observe_more)(const hmp_environment *, hmp_observation *);
} hmp_gym_runner;

// Adds noise to all positions and velocities.
void hmp_gym_perturb(hmp_environment *env, hmp_gym_noise noise);

// The sum of the squared controls.
double hmp_gym_effort(const hmp_environment *env);

// A group of values clipped to [-limit, limit].
void hmp_gym_observe_clipped(hmp_observation *observation, const char *name, const double *values,
                             int count, double limit);

// A group of a function's results, such as the sines of angles.
void hmp_gym_observe_mapped(hmp_observation *observation, const char *name, const double *values,
                            int count, double (*function)(double));

// The `open` of a domain whose rewards have a bound, which its task states as the `goal`.
bool hmp_gym_bound_reward(hmp_environment *env, hmp_error *error);
