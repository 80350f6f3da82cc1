// The DeepMind Control Suite: its domains, and what they share.
#pragma once

#include "actor/tasks/definition.h"
#include "actor/tasks/shaping.h"

extern const hmp_suite hmp_dmc;
extern const hmp_domain hmp_acrobot, hmp_ball_in_cup, hmp_cartpole, hmp_cheetah, hmp_dog,
    hmp_dog_fetch, hmp_finger, hmp_fish, hmp_hopper, hmp_humanoid, hmp_humanoid_cmu,
    hmp_manipulator_ball, hmp_manipulator_peg, hmp_pendulum, hmp_point_mass, hmp_quadruped,
    hmp_quadruped_escape, hmp_quadruped_fetch, hmp_reacher, hmp_stacker, hmp_swimmer, hmp_walker;

enum { HMP_FREE_POSITIONS = 7, HMP_FREE_ORIENTATION = 3 };  // of a free joint, in qpos

// Deletes a part from a model that several tasks share.
void hmp_dmc_remove(mjSpec *spec, mjtObj type, const char *name);

// Deletes the ball and the walls that only the fetch tasks need, and resizes the floor.
void hmp_dmc_clear_arena(mjSpec *spec, double half_width);

// Limited joints anywhere in their range, and unlimited hinges at any angle. Free joints get a
// quaternion with no negative entry, so not every orientation occurs.
void hmp_dmc_randomize_joints(hmp_environment *env);

// The same, until nothing touches.
void hmp_dmc_randomize_clear_pose(hmp_environment *env);

// Turns the first body, which has a free joint, to any orientation, or upright to any heading.
void hmp_dmc_randomize_orientation(hmp_environment *env);
void hmp_dmc_randomize_heading(hmp_environment *env);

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

// These append to the current group: the angles or the speeds of all hinges,
void hmp_dmc_observe_hinge_angles(const hmp_environment *env, hmp_observation *observation);
void hmp_dmc_observe_hinge_speeds(const hmp_environment *env, hmp_observation *observation);

// a vector along the axes of a rotation matrix,
void hmp_dmc_observe_in_frame(hmp_observation *observation, const double frame[9],
                              const double vector[3]);

// and the difference between two vectors along them.
void hmp_dmc_observe_offset(hmp_observation *observation, const double frame[9],
                            const double from[3], const double to[3]);

// The rotation matrix of a named part, from xmat, geom_xmat or site_xmat.
static inline const double *hmp_dmc_frame(const hmp_environment *env, const double *matrices,
                                          int named) {
  return matrices + 9L * env->ids[named];
}

// Between two named parts of one kind.
static inline double hmp_dmc_distance(const hmp_environment *env, double *positions, int a, int b) {
  return mju_dist3(hmp_vector_of(env, positions, a), hmp_vector_of(env, positions, b));
}
