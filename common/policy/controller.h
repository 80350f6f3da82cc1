// Runs a policy on up to HMP_LANES observations at once, without allocating.
#pragma once

#include "common/archive.h"
#include "common/policy/policy.h"
#include "proto/policy.pb-c.h"

typedef struct hmp_controller hmp_controller;

hmp_controller *hmp_controller_new(const hmp_architecture *architecture, hmp_sizes sizes);
void hmp_controller_free(hmp_controller *controller);

// Copies the weights. Refuses the wrong number of them, and any that is not finite.
bool hmp_controller_load(hmp_controller *controller, const Hmp__Weights *weights, hmp_error *error);

// Sets the observation[S] of a lane.
void hmp_controller_observe(hmp_controller *controller, int lane, const float *observation);

// Makes each dimension of a lane keep its noise for this many decisions on average, instead of 1.
// Each action alone still follows the policy.
void hmp_controller_steady_noise(hmp_controller *controller, int lane, double decisions);
// From its next sampled action on, a lane keeps one component, drawn then, and is scored by that
// alone. Each call has it draw anew.
void hmp_controller_keep_component(hmp_controller *controller, int lane);
void hmp_controller_archive(hmp_controller *controller, hmp_archive *archive);

// Decides for every lane: by sampling, or greedily if `random` is NULL.
void hmp_controller_decide(hmp_controller *controller, hmp_random *random);

// Writes a lane's action[D] and returns its log density, which only a sampled action has.
float hmp_controller_action(const hmp_controller *controller, int lane, float *action);

// The component whose greedy action that is.
int hmp_controller_likeliest(const hmp_controller *controller, int lane);
