// The DeepMind Control Suite: its domains, and what they share.
#pragma once

#include "actor/tasks/definition.h"
#include "actor/tasks/shaping.h"

extern const hmp_suite hmp_dmc;
extern const hmp_domain hmp_ball_in_cup, hmp_cartpole, hmp_cheetah, hmp_finger, hmp_hopper,
    hmp_quadruped, hmp_reacher, hmp_walker;

// Limited joints anywhere in their range, and unlimited hinges at any angle.
void hmp_dmc_randomize_joints(hmp_environment *env);

// Whether anything touches in the current pose.
bool hmp_dmc_in_contact(hmp_environment *env);

// Runs `count` physics steps, and leaves the state's positions and velocities worked out.
void hmp_dmc_run(hmp_environment *env, int count);

// A factor from 0.8, with every control at its limit, to 1, with none used.
double hmp_dmc_small_control(const hmp_environment *env);

// 1 at `goal` or faster, and half at half of it.
double hmp_dmc_speed_reward(double speed, double goal);

// The group "velocity", of all joints.
void hmp_dmc_observe_velocity(const hmp_environment *env, hmp_observation *observation);

// The group "touch", from two consecutive named sensors.
void hmp_dmc_observe_touch(const hmp_environment *env, hmp_observation *observation, int first);
