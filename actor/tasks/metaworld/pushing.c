// Move a puck or a ball along the table.
#include "actor/tasks/metaworld/rewards.h"

static const mw_grasp PUCK = {.radius = 0.015, .pad_reach = 0.05, .xz_reach = 0.005};

static void place_level_with_goal(hmp_environment *env, mw_scene *s) {
  hmp_mw_place_resting(env, s);
  s->goal.z = s->object_start.z;
}

#define PUSHING(seen_type, seen_name)                                                      \
  .apart = 0.15, .goal.from = MW_SECOND, .marker = "goal", .place = place_level_with_goal, \
  .object = {{seen_type, seen_name}, .orientation = {mjOBJ_GEOM, "objGeom"}}

static mw_outcome push(mw_scene *s) {
  const double grasp = 2 * grasping(s, PUCK);
  const double bonus = is_in_hand(s, 0.02) ? 1 + grasp + 5 * delivery(s, 0.05) : 0;
  return (mw_outcome){full_if(goal_gap(s) < 0.05, grasp + bonus), goal_gap(s) <= 0.05};
}

static const mw_task PUSH = {
    PUSHING(mjOBJ_BODY, "obj"),
    .hand = {0, 0.6, 0.2},
    .first = {{-0.1, 0.6, 0.02}, {0.1, 0.7, 0.02}},
    .second = {{-0.1, 0.8, 0.01}, {0.1, 0.9, 0.02}},
    .evaluate = push,
};

// First to a point beside the wall, and from there to the goal.
static mw_outcome push_around_wall(mw_scene *s) {
  const vec puck = s->now.object;
  const vec beside_wall = {-0.05, 0.77, puck.z};
  double reward = 2 * grasping(s, PUCK);
  if (is_in_hand(s, 0.02))
    reward += puck.y > 0.75 ? 5 + 3 * delivery(s, 0.05)
                            : 1 + 4 * weighted_progress(puck, s->object_start, beside_wall, 0.05,
                                                        (vec){3, 1, 1});
  return (mw_outcome){full_if(goal_gap(s) < 0.05, reward), goal_gap(s) <= 0.07};
}

static const mw_task PUSH_WALL = {
    PUSHING(mjOBJ_GEOM, "objGeom"),
    .hand = {0, 0.6, 0.2},
    .first = {{-0.05, 0.6, 0.015}, {0.05, 0.65, 0.015}},
    .second = {{-0.05, 0.85, 0.01}, {0.05, 0.9, 0.02}},
    .evaluate = push_around_wall,
};

static mw_outcome push_back(mw_scene *s) {
  const double gap = goal_gap(s);
  const bool dragging = is_in_hand(s, 0.01) && s->now.opening < 0.55 &&
                        distance(s->object_start, s->goal) - gap > 0.01;
  const double reward =
      carrying(hmp_mw_enclosing(s, 0.007, 0.003, 0.01), delivery(s, 0.05), dragging);
  return (mw_outcome){full_if(gap < 0.05, reward), gap <= 0.07};
}

static const mw_task PUSH_BACK = {
    PUSHING(mjOBJ_GEOM, "objGeom"),
    .hand = {0, 0.6F, 0.2F},
    .first = {{-0.1, 0.8, 0.02}, {0.1, 0.85, 0.02}},
    .second = {{-0.1, 0.6, 0.0199}, {0.1, 0.7, 0.0201}},
    .evaluate = push_back,
};

static mw_outcome score(mw_scene *s) {
  const vec ball = s->now.object;
  const vec weights = {3, 1, 1};
  const double gap = weighted_distance(ball, s->goal, weights);
  // Upstream's margin is how far the ball has come, not how far it had to go.
  double scored = nearness(gap, 0.07, weighted_distance(ball, s->object_start, weights));
  const double goal_line = s->goal.y - 0.1;
  const bool wide = ball.y > goal_line && fabs(ball.x - s->goal.x) > 0.1;
  if (wide) scored = fmax(0, scored - 2 * (ball.y - goal_line) / (1 - goal_line));
  const double reward = 3 * hmp_mw_enclosing(s, 0.013, 0.01, 0.005) + 6.5 * scored;
  return (mw_outcome){full_if(gap < 0.07, reward), goal_gap(s) <= 0.07};
}

static const mw_task SOCCER = {
    .hand = {0, 0.6, 0.2},
    .first = {{-0.1, 0.6, 0.03}, {0.1, 0.7, 0.03}},
    .second = {{-0.1, 0.8, 0}, {0.1, 0.9, 0}},
    .apart = 0.15,
    .goal.from = MW_SECOND,
    .marker = "goal",
    .fixture = "goal_whole",
    .fixture_at.from = MW_SECOND,
    .object = {{mjOBJ_BODY, "soccer_ball"}, .orientation = {mjOBJ_XBODY, "soccer_ball"}},
    .place = hmp_mw_place_as_drawn,
    .evaluate = score,
};

static mw_outcome sweep_to(const mw_scene *s, vec target, double enclosed) {
  const double gap = distance(s->now.object, target);
  const double swept = progress(s->now.object, s->object_start, target, 0.05);
  return (mw_outcome){full_if(gap < 0.05, 2 * enclosed + 6 * both(enclosed, swept)), gap <= 0.05};
}

static mw_outcome sweep_off_table(mw_scene *s) {
  return sweep_to(s, s->goal, hmp_mw_enclosing(s, 0.02, 0.01, 0.005));
}

static void place_with_goal_at_edge(hmp_environment *env, mw_scene *s) {
  s->goal = (vec){0.5, s->object_start.y, 0.01};
  hmp_mw_place_as_drawn(env, s);
}

static const mw_task SWEEP = {
    .hand = {0, 0.6, 0.2},
    .first = {{-0.1, 0.6, 0.02}, {0.1, 0.7, 0.02}},
    .marker = "goal",
    .object = {{mjOBJ_BODY, "obj"}, .orientation = {mjOBJ_BODY, "obj"}},
    .place = place_with_goal_at_edge,
    .evaluate = sweep_off_table,
};

// Height is ignored, since the puck falls once it is over the hole.
static mw_outcome sweep_into_hole(mw_scene *s) {
  return sweep_to(s, at_height(s->goal, s->now.object.z), hmp_mw_enclosing(s, 0.02, 0.005, 0.01));
}

static const mw_task SWEEP_INTO = {
    .hand = {0, 0.6, 0.2},
    .first = {{-0.1, 0.6, 0.02}, {0.1, 0.7, 0.02}},
    .fixed_point = &(const vec){0, 0.84, 0.02},
    .apart = 0.15,
    .goal.from = MW_SECOND,
    .object = {{mjOBJ_BODY, "obj"}, .orientation = {mjOBJ_GEOM, "objGeom"}},
    .place = hmp_mw_place_resting,
    .evaluate = sweep_into_hole,
};

const hmp_domain hmp_mw_pushing =
    MW_FAMILY(MW_TASK("push-v3", "sawyer_push_v3.xml", PUSH),
              MW_TASK("push-wall-v3", "sawyer_push_wall_v3.xml", PUSH_WALL),
              MW_TASK("push-back-v3", "sawyer_push_back_v3.xml", PUSH_BACK),
              MW_TASK("soccer-v3", "sawyer_soccer.xml", SOCCER),
              MW_TASK("sweep-v3", "sawyer_sweep_v3.xml", SWEEP),
              MW_TASK("sweep-into-v3", "sawyer_table_with_hole.xml", SWEEP_INTO));
