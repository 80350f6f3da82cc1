// The terms that Meta-World's rewards are built from. Most lie between 0 and 1.
#pragma once

#include "actor/tasks/metaworld/sawyer.h"
#include "actor/tasks/shaping.h"

// 1 within the bounds, 0.1 at `margin` outside them, and falling slowly from there.
static inline double long_tail(double x, double low, double high, double margin) {
  const double excess = hmp_excess(x, low, high);
  return excess > 0 ? 1 / (1 + 9 * (excess / margin) * (excess / margin)) : 1;
}

static inline double nearness(double gap, double radius, double margin) {
  return long_tail(gap, 0, radius, margin);
}

// The same with a bell curve, which falls fast.
static inline double bell_nearness(double gap, double radius, double margin) {
  return gap > radius ? hmp_gaussian_falloff(gap - radius, margin) : 1;
}

// Nearness to `to`, with the distance of `from` as the margin.
static inline double weighted_progress(vec at, vec from, vec to, double radius, vec weights) {
  return nearness(weighted_distance(at, to, weights), radius, weighted_distance(from, to, weights));
}

static inline double progress(vec at, vec from, vec to, double radius) {
  return weighted_progress(at, from, to, radius, (vec){1, 1, 1});
}

// Nearness that is exactly 0.1 at the starting gap.
static inline double approach(double gap, double start_gap, double radius) {
  return nearness(gap, radius, fabs(start_gap - radius));
}

static inline double bell_approach(double gap, double start_gap, double radius) {
  return bell_nearness(gap, radius, fabs(start_gap - radius));
}

// The Hamacher product: a soft "and", which stays close to the smaller term.
static inline double both(double a, double b) {
  const double either = a + b - a * b;
  return either > 0 ? a * b / either : 0;
}

// The height of a funnel around a point, which makes the hand come down from above.
static inline double funnel(double radius, double throat, double slope, double height) {
  return radius > throat ? slope * log(radius - throat) + height : 0;
}

static inline double above(double z, double floor, double margin) {
  return z >= floor ? 1 : nearness(floor - z, 0.01, margin);
}

static inline double goal_gap(const mw_scene *s) {
  return distance(s->now.object, s->goal);
}

static inline double tcp_gap(const mw_scene *s) {
  return distance(s->now.object, s->tcp);
}

// The object's progress from its start to the goal.
static inline double delivery(const mw_scene *s, double radius) {
  return progress(s->now.object, s->object_start, s->goal, radius);
}

static inline bool is_in_hand(const mw_scene *s, double reach) {
  return tcp_gap(s) < reach && s->now.opening > 0;
}

static inline bool is_lifted(const mw_scene *s, double height) {
  return s->now.object.z - height > s->object_start.z;
}

static inline double full_if(bool done, double otherwise) {
  return done ? MW_FULL_REWARD : otherwise;
}

// Up to 1 for grasping and delivering at once, and up to 6 more while the object is held.
static inline double carrying(double grasp, double delivered, bool held) {
  return both(grasp, delivered) + (held ? 1 + 5 * delivered : 0);
}

// How an object is to be grasped.
typedef struct {
  double radius, pad_reach;  // each pad is to be between these distances from it, along y
  double xz_reach;           // and the fingertips this near in the other two axes
  double effort;             // the closing action that counts as a full squeeze, if less than 1
  // Squeezing earns nothing until the object is caged. The other half of the reward is for caging,
  // or for coming within `reach` if that is set. A sparse reward has no other half.
  double reach;
  bool sparse;
  bool sided;  // each pad must be on its own side, and margins do not depend on the object's start
} mw_grasp;

double hmp_mw_grasp_at(const mw_scene *s, vec object, vec start, mw_grasp how);

static inline double grasping(const mw_scene *s, mw_grasp how) {
  return hmp_mw_grasp_at(s, s->now.object, s->object_start, how);
}

// For objects that are pushed along: half for caging, and half for pads within `slack` of touching.
double hmp_mw_enclosing(const mw_scene *s, double radius, double slack, double xz_reach);

// Grasping anywhere along a handle of this length, which lies along x.
double hmp_mw_grasp_handle(const mw_scene *s, double length, double reach);

// 1 in the ideal orientation, and 0 once the quaternion is `limit` away from it.
double hmp_mw_alignment(const mw_scene *s, const double ideal[4], double limit);

// The wrench and the lid lie a quarter turn about z, which upstream rounds like this.
static const double MW_QUARTER_TURN[4] = {0.707, 0, 0, 0.707};

// 0.1 for having a tool's working end off the table, and 0.9 for bringing it to `target`.
static inline double wielding(vec end, vec target) {
  return 0.1 * (end.z > 0.02) + 0.9 * nearness(distance(end, target), 0.02, 0.2);
}

// How near the gripper's shoulder, above and behind the fingers, is to an object that it is to
// push.
static inline double shouldering(const mw_scene *s, vec start, vec weights) {
  const vec shoulder = {0, 0.055, 0.07};
  return nearness(weighted_distance(plus(s->now.hand, shoulder), s->now.object, weights), 0.02,
                  weighted_distance(plus(s->tcp_start, shoulder), start, weights));
}
