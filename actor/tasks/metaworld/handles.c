// Press a handle down or pull it up, on a box that faces the arm or stands to its side.
#include "actor/tasks/metaworld/rewards.h"

enum { GOAL_SITE };

// The anchor is the handle's start.
static void place_raised(hmp_environment *env, mw_scene *s) {
  hmp_mw_put_joint(env, -0.001);
  s->goal = s->parts[GOAL_SITE];
  s->anchor = s->now.object;
}

static void place_lowered(hmp_environment *env, mw_scene *s) {
  hmp_mw_put_joint(env, -0.1);
  s->goal = s->parts[GOAL_SITE];
}

static void place_lowered_as_start(hmp_environment *env, mw_scene *s) {
  place_lowered(env, s);
  s->object_start = s->now.object;
}

static mw_outcome press(mw_scene *s) {
  const double gap = fabs(s->now.object.z - s->goal.z);
  const double pressed = approach(gap, fabs(s->anchor.z - s->goal.z), 0.02);
  const double reached = approach(tcp_gap(s), distance(s->anchor, s->tcp_start), 0.02);
  return (mw_outcome){full_if(gap <= 0.02, MW_FULL_REWARD * both(reached, pressed)), gap <= 0.02};
}

static mw_outcome pull(mw_scene *s) {
  const double gap = fabs(s->now.object.z - s->goal.z);
  const double pulled = nearness(gap, 0.05, fabs(s->object_start.z - s->goal.z));
  const double grasp = grasping(s, (mw_grasp){0.022, 0.05, .xz_reach = 0.01});
  // Upstream's test of lifting compares the handle's y with a height, and so always passes.
  return (mw_outcome){full_if(gap < 0.05, carrying(grasp, pulled, is_in_hand(s, 0.035))),
                      gap <= 0.05};
}

static mw_outcome pull_from_side(mw_scene *s) {
  const double grasp = grasping(s, (mw_grasp){0.032, 0.06, .xz_reach = 0.01});
  const double reward =
      carrying(grasp, delivery(s, 0.05), is_in_hand(s, 0.035) && is_lifted(s, 0.01));
  return (mw_outcome){full_if(goal_gap(s) < 0.05, reward), goal_gap(s) <= 0.08};
}

#define HANDLE(site, goal_site)                                        \
  .hand = {0, 0.6, 0.2}, .fixture = "box", .fixture_in_the_way = true, \
  .object.position = {mjOBJ_SITE, site}, .parts = {[GOAL_SITE] = {mjOBJ_SITE, goal_site}}
#define PRESSING HANDLE("handleStart", "goalPress"), .place = place_raised, .evaluate = press
#define FACING .first = {{-0.1, 0.8, -0.001}, {0.1, 0.9, 0.001}}

static const mw_task PRESS = {PRESSING, FACING};
static const mw_task PRESS_SIDE = {PRESSING,
                                   .first = {{-0.35, 0.65, -0.001}, {-0.25, 0.75, 0.001}}};
static const mw_task PULL = {HANDLE("handleRight", "goalPull"), FACING, .place = place_lowered,
                             .evaluate = pull};
static const mw_task PULL_SIDE = {
    HANDLE("handleCenter", "goalPull"),
    .first = {{-0.35, 0.65, 0}, {-0.25, 0.75, 0}},
    .place = place_lowered_as_start,
    .evaluate = pull_from_side,
};

const hmp_domain hmp_mw_handles =
    MW_FAMILY(MW_TASK("handle-press-v3", "sawyer_handle_press.xml", PRESS),
              MW_TASK("handle-press-side-v3", "sawyer_handle_press_sideways.xml", PRESS_SIDE),
              MW_TASK("handle-pull-v3", "sawyer_handle_press.xml", PULL),
              MW_TASK("handle-pull-side-v3", "sawyer_handle_press_sideways.xml", PULL_SIDE));
