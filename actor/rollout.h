// A saved policy playing one greedy episode, a control step at a time, for those who show it.
#pragma once

#include "actor/tasks/environment.h"
#include "common/policy/controller.h"

typedef struct {
  hmp_environment *environment;
  hmp_controller *controller;
  int hold;  // steps for each decision
  int steps;
  double total;
  bool over;
  // Of the last decision. The action is in [-1, 1].
  float *observation, *action;
  int component;
} hmp_rollout;

// The same seed gives the same episode. Close it even if opening fails.
bool hmp_rollout_open(hmp_rollout *rollout, const Hmp__TaskBundle *task,
                      const hmp_architecture *architecture, const Hmp__Weights *weights,
                      int64_t seed, hmp_error *error);
void hmp_rollout_close(hmp_rollout *rollout);

// Returns whether it began with a decision.
bool hmp_rollout_step(hmp_rollout *rollout);
