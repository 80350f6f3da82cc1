// Pick an object up and carry it to the goal.
#include "actor/tasks/metaworld/rewards.h"

// The object starts at the first point, and the goal is the second.
#define POINT_TO_POINT \
  .apart = 0.15, .goal.from = MW_SECOND, .marker = "goal", .place = hmp_mw_place_as_drawn

static mw_outcome delivered_within(const mw_scene *s, double radius, double reward) {
  return (mw_outcome){full_if(goal_gap(s) < 0.05, reward), goal_gap(s) <= radius};
}

static mw_outcome pick_and_place(mw_scene *s) {
  const double grasp = grasping(s, (mw_grasp){0.015, 0.05, 0.005, .sided = true});
  const bool held = is_in_hand(s, 0.02) && is_lifted(s, 0.01);
  return delivered_within(s, 0.07, carrying(grasp, delivery(s, 0.05), held));
}

static const mw_task PICK_PLACE = {
    POINT_TO_POINT,
    .hand = {0, 0.6, 0.2},
    .first = {{-0.1, 0.6, 0.02}, {0.1, 0.7, 0.02}},
    .second = {{-0.1, 0.8, 0.05}, {0.1, 0.9, 0.3}},
    .object = {{mjOBJ_BODY, "obj"}, .orientation = {mjOBJ_GEOM, "objGeom"}},
    .evaluate = pick_and_place,
};

// First to a point above the wall, and from there to the goal.
static mw_outcome carry_over_wall(mw_scene *s) {
  const vec above_wall = {s->goal.x, 0.77, 0.25};
  const double raised =
      weighted_progress(s->now.object, s->object_start, above_wall, 0.05, (vec){1, 1, 3});
  double reward = both(grasping(s, (mw_grasp){0.015, 0.05, 0.005, .sparse = true}), raised);
  if (is_in_hand(s, 0.02) && is_lifted(s, 0.015))
    reward += s->now.object.y > 0.75 ? 5 + 3 * delivery(s, 0.05) : 1 + 4 * raised;
  return delivered_within(s, 0.07, reward);
}

static const mw_task PICK_PLACE_WALL = {
    POINT_TO_POINT,
    .hand = {0, 0.6, 0.2},
    .first = {{-0.05, 0.6, 0.015}, {0.05, 0.65, 0.015}},
    .second = {{-0.05, 0.85, 0.05}, {0.05, 0.9, 0.3}},
    .object = {{mjOBJ_GEOM, "objGeom"}, .orientation = {mjOBJ_GEOM, "objGeom"}},
    .evaluate = carry_over_wall,
};

// Like `carrying`, but delivery pays in full only while the hand is clear of the rim.
static double carrying_over_rim(double grasp, double delivered, bool held, double clear) {
  return both(grasp, delivered) + (held ? 1 + 5 * both(clear, delivered) : 0);
}

static mw_outcome pick_out_of_hole(mw_scene *s) {
  const double floor = funnel(level_distance(s->tcp, s->object_start), 0.03, 0.015, 0.15);
  const double grasp = grasping(s, (mw_grasp){0.015, 0.02, 0.03, .effort = 0.1});
  const bool held = tcp_gap(s) < 0.04 && is_lifted(s, 0.02) && s->now.opening >= 0.33;
  return delivered_within(
      s, 0.07, carrying_over_rim(grasp, delivery(s, 0.02), held, above(s->tcp.z, floor, 0.02)));
}

static const mw_task PICK_OUT_OF_HOLE = {
    POINT_TO_POINT,
    .hand = {0, 0.6, 0.2},
    .lowest = &(const vec){-0.5, 0.4, -0.05},
    .first = {{0, 0.75, 0.02}, {0, 0.75, 0.02}},
    .second = {{-0.1, 0.5, 0.15}, {0.1, 0.6, 0.3}},
    .object = {{mjOBJ_BODY, "obj"}, .orientation = {mjOBJ_BODY, "obj"}},
    .evaluate = pick_out_of_hole,
};

static mw_outcome insert_into_hole(mw_scene *s) {
  const double delivered = delivery(s, 0.05);
  const double grasp = grasping(s, (mw_grasp){0.015, 0.05, .xz_reach = 0.005});
  return delivered_within(s, 0.05,
                          both(grasp, delivered) + (is_in_hand(s, 0.02) ? 1 + 7 * delivered : 0));
}

static const mw_task HAND_INSERT = {
    POINT_TO_POINT,
    .hand = {0, 0.6F, 0.2F},
    .lowest = &MW_BELOW_TABLE,
    .first = {{-0.1, 0.6, 0.05}, {0.1, 0.7, 0.05}},
    .second = {{-0.04, 0.8, -0.0201}, {0.04, 0.88, -0.0199}},
    .object = {{mjOBJ_BODY, "obj"}, .orientation = {mjOBJ_BODY, "obj"}},
    .evaluate = insert_into_hole,
};

static void place_in_bin(hmp_environment *env, mw_scene *s) {
  hmp_mw_place_resting(env, s);
  s->goal = s->parts[0];
}

static mw_outcome change_bins(mw_scene *s) {
  if (s->span == 0) s->span = goal_gap(s);  // upstream measures this after the first step
  const vec hand = s->now.hand;
  const double floor = fmin(funnel(level_distance(hand, s->object_start), 0.03, 0.02, 0.2),
                            funnel(level_distance(hand, s->goal), 0.03, 0.02, 0.2));
  const double grasp = grasping(s, (mw_grasp){0.015, 0.05, 0.01, .effort = 0.7});
  const double delivered = nearness(goal_gap(s), 0.05, s->span);
  const bool held =
      distance(s->now.object, hand) < 0.04 && is_lifted(s, 0.02) && s->now.opening >= 0.43;
  return delivered_within(s, 0.05,
                          carrying_over_rim(grasp, delivered, held, above(hand.z, floor, 0.05)));
}

static const mw_task BIN_PICKING = {
    .hand = {0, 0.6, 0.2},
    .lowest = &(const vec){-0.5, 0.4, 0.07},
    .first = {{-0.21, 0.65, 0.02}, {-0.03, 0.75, 0.02}},
    .object = {{mjOBJ_BODY, "obj"}, .orientation = {mjOBJ_BODY, "obj"}},
    .parts = {{mjOBJ_BODY, "bin_goal"}},
    .place = place_in_bin,
    .evaluate = change_bins,
};

// What is lost by carrying the object low towards the shelf, or under it.
static double shelf_penalty(vec object, vec goal) {
  const double height = 0.24;
  const double depth = 0.15;
  if (object.z <= 0 || object.z >= height || fabs(object.x - goal.x) >= 0.15) return 0;
  if (object.y > goal.y) return 1;
  return both(fmax(0, 1 - (goal.y - object.y) / depth), 1 - object.z / height);
}

static mw_outcome shelve(mw_scene *s) {
  const double delivered = delivery(s, 0.05);
  double reward = both(grasping(s, (mw_grasp){0.02, 0.05, 0.01, .sparse = true}), delivered);
  if (is_in_hand(s, 0.025) && is_lifted(s, 0.01))
    reward += 1 + 5 * fmax(0, delivered - shelf_penalty(s->now.object, s->goal));
  return delivered_within(s, 0.07, reward);
}

static const mw_task SHELF_PLACE = {
    .hand = {0, 0.6F, 0.2F},
    .first = {{-0.1, 0.5, 0.019}, {0.1, 0.6, 0.021}},
    .second = {{-0.1, 0.8, 0.299}, {0.1, 0.9, 0.301}},
    .apart = 0.1,
    .goal.from = MW_SECOND,
    .fixture = "shelf",
    .fixture_at = {MW_SECOND, {0, 0, -0.3}},
    .object = {{mjOBJ_BODY, "obj"}, .orientation = {mjOBJ_GEOM, "objGeom"}},
    .place = hmp_mw_place_resting,
    .evaluate = shelve,
};

static void place_ball(hmp_environment *env, mw_scene *s) {
  s->object_start.z = 0.03F;
  hmp_mw_place_as_drawn(env, s);
  s->goal = s->parts[0];
}

static mw_outcome dunk(mw_scene *s) {
  const vec above_hoop = at_height(s->goal, 0.3);
  const vec weights = {1, 1, 2};
  const double gap = weighted_distance(s->now.object, above_hoop, weights);
  const double delivered =
      weighted_progress(s->now.object, s->object_start, above_hoop, 0.08, weights);
  const bool held = is_in_hand(s, 0.035) && is_lifted(s, 0.01);
  const double grasp = held ? 1 : grasping(s, (mw_grasp){0.025, 0.06, .xz_reach = 0.005});
  return (mw_outcome){full_if(gap < 0.08, carrying(grasp, delivered, held)), gap <= 0.08};
}

// The site is compiled as sharing the hoop's frame, so moving it as a marker has no effect.
static const mw_task BASKETBALL = {
    .hand = {0, 0.6F, 0.2F},
    .first = {{-0.1, 0.6, 0.0299}, {0.1, 0.7, 0.0301}},
    .second = {{-0.1, 0.85, 0}, {0.1, 0.9000001, 0}},
    .apart = 0.15,
    .marker = "goal",
    .fixture = "basket_goal",
    .fixture_at.from = MW_SECOND,
    .object = {{mjOBJ_BODY, "bsktball"}, .orientation = {mjOBJ_BODY, "bsktball"}},
    .parts = {{mjOBJ_SITE, "goal"}},
    .place = place_ball,
    .evaluate = dunk,
};

const hmp_domain hmp_mw_picking =
    MW_FAMILY(MW_TASK("pick-place-v3", "sawyer_pick_place_v3.xml", PICK_PLACE),
              MW_TASK("pick-place-wall-v3", "sawyer_pick_place_wall_v3.xml", PICK_PLACE_WALL),
              MW_TASK("pick-out-of-hole-v3", "sawyer_pick_out_of_hole.xml", PICK_OUT_OF_HOLE),
              MW_TASK("hand-insert-v3", "sawyer_table_with_hole.xml", HAND_INSERT),
              MW_TASK("bin-picking-v3", "sawyer_bin_picking.xml", BIN_PICKING),
              MW_TASK("shelf-place-v3", "sawyer_shelf_placing.xml", SHELF_PLACE),
              MW_TASK("basketball-v3", "sawyer_basketball.xml", BASKETBALL));
