// The planar arm and hand that the manipulator and the stacker share.
#pragma once

#include "actor/tasks/dmc/dmc.h"

// The first named parts of a domain with the arm.
enum { HMP_ARM_FINGER, HMP_ARM_THUMB, HMP_ARM_HAND, HMP_ARM_GRASP, HMP_ARM_PART_COUNT };
#define HMP_ARM_PARTS \
  {mjOBJ_JOINT, "finger"}, {mjOBJ_JOINT, "thumb"}, {mjOBJ_BODY, "hand"}, {mjOBJ_SITE, "grasp"}

// Props follow the arm in qpos and qvel, each with two slides and a hinge.
enum { HMP_ARM_JOINTS = 8 };
enum { HMP_PROP_X, HMP_PROP_Z, HMP_PROP_ANGLE, HMP_PROP_JOINTS };

// Any pose with the finger and the thumb equally open. The props are left to the caller.
void hmp_arm_randomize(hmp_environment *env);

// The groups of the arm's joints, of touch and of the hand's pose.
void hmp_arm_observe(const hmp_environment *env, hmp_observation *observation);

// Appends a body's position in the plane, and the two entries of its quaternion that can change.
void hmp_arm_observe_pose(const hmp_environment *env, hmp_observation *observation, int body);
