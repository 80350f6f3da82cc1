// Fit parts together or take them apart: a wrench on a peg, a peg in a hole, a lid on a box.
#include "actor/tasks/metaworld/rewards.h"

enum { RING };

static double handling_wrench(const mw_scene *s, double reach, double moved) {
  return (2 * hmp_mw_grasp_handle(s, 0.02, reach) + 6 * moved) *
         hmp_mw_alignment(s, MW_QUARTER_TURN, 0.4);
}

// The ring is led down a funnel onto the peg.
static mw_outcome assemble(mw_scene *s) {
  const vec ring = s->parts[RING];
  const double radius = level_distance(ring, s->goal);
  const vec on_funnel = at_height(s->goal, funnel(radius, 0.01, 0.02, 0.2));
  const double moved =
      0.1 * (ring.z > 0.02 || radius < 0.01) +
      0.9 * nearness(weighted_distance(ring, on_funnel, (vec){1, 1, 3}), 0.02, 0.4);
  const bool done = radius < 0.02 && ring.z < s->goal.z;
  return (mw_outcome){full_if(done, handling_wrench(s, 0.01, moved)), done};
}

static mw_outcome disassemble(mw_scene *s) {
  const double moved = wielding(s->parts[RING], plus(s->goal, (vec){0, 0, 0.1}));
  const bool done = s->now.object.z > s->goal.z;
  return (mw_outcome){full_if(done, handling_wrench(s, 0, moved)), done};
}

#define WRENCH                                                                     \
  .apart = 0.1, .marker = "pegTop", .fixture = "peg",                              \
  .object = {{mjOBJ_SITE, "RoundNut-8"}, .orientation = {mjOBJ_BODY, "RoundNut"}}, \
  .parts = {[RING] = {mjOBJ_SITE, "RoundNut"}}, .place = hmp_mw_place_as_drawn

static const mw_task ASSEMBLY = {
    WRENCH,
    .hand = {0, 0.6F, 0.2F},
    .first = {{0, 0.6, 0.02}, {0, 0.6, 0.02}},
    .second = {{-0.1, 0.75, 0.1}, {0.1, 0.85, 0.1}},
    .goal.from = MW_SECOND,
    .fixture_at = {MW_SECOND, {0, 0, -0.05}},
    .evaluate = assemble,
};

// The second point places nothing, but keeping apart from it skews the first.
static const mw_task DISASSEMBLE = {
    WRENCH,
    .hand = {0, 0.4F, 0.2F},
    .first = {{0, 0.6, 0.025}, {0.1, 0.75, 0.02501}},
    .second = {{-0.1, 0.6, 0.1699}, {0.1, 0.75, 0.1701}},
    .goal.offset = {0, 0, 0.15},
    .marker_offset = {0, 0, -0.07},
    .fixture_at.offset = {0, 0, 0.03},
    .fixture_in_the_way = true,
    .evaluate = disassemble,
};

enum { PEG_HEAD, FIRST_WALL, SECOND_WALL = FIRST_WALL + 2 };

// The anchor is where the peg's head lay before it was placed, as upstream has it.
static void place_peg(hmp_environment *env, mw_scene *s) {
  s->anchor = s->parts[PEG_HEAD];
  hmp_mw_place_as_drawn(env, s);
}

// 1 outside a box. Inside, it rises from 0 at the faces of the first corner to 1 at the second.
static double clearance(vec at, const vec corners[2]) {
  const vec zero = corners[0];
  const vec one = corners[1];
  const vec share = {(at.x - zero.x) / (one.x - zero.x), (at.y - zero.y) / (one.y - zero.y),
                     (at.z - zero.z) / (one.z - zero.z)};
  const bool inside =
      hmp_within(share.x, 0, 1) * hmp_within(share.y, 0, 1) * hmp_within(share.z, 0, 1) > 0;
  return inside ? share.x * share.y * share.z : 1;
}

static mw_outcome insert_peg(mw_scene *s) {
  const vec head = s->parts[PEG_HEAD];
  const vec weights = {1, 2, 2};
  const double clear =
      both(clearance(head, s->parts + FIRST_WALL), clearance(head, s->parts + SECOND_WALL));
  const double inserted = both(weighted_progress(head, s->anchor, s->goal, 0.07, weights), clear);
  const bool held = is_in_hand(s, 0.08) && is_lifted(s, 0.01);
  const double grasp = held ? 1 : grasping(s, (mw_grasp){0.0075, 0.03, .xz_reach = 0.005});
  const bool done = weighted_distance(head, s->goal, weights) <= 0.07;
  return (mw_outcome){full_if(done, carrying(grasp, inserted, held)), done};
}

static const mw_task PEG_INSERT = {
    .hand = {0, 0.6, 0.2},
    .first = {{0, 0.5, 0.02}, {0.2, 0.7, 0.02}},
    .second = {{-0.35, 0.4, -0.001}, {-0.25, 0.7, 0.001}},
    .apart = 0.1,
    .goal = {MW_SECOND, {0.03, 0, 0.13}},
    .marker = "goal",
    .fixture = "box",
    .fixture_at.from = MW_SECOND,
    .object = {{mjOBJ_SITE, "pegGrasp"}, .orientation = {mjOBJ_SITE, "pegGrasp"}},
    .parts = {[PEG_HEAD] = {mjOBJ_SITE, "pegHead"},
              [FIRST_WALL] = {mjOBJ_SITE, "bottom_right_corner_collision_box_1"},
              {mjOBJ_SITE, "top_left_corner_collision_box_1"},
              [SECOND_WALL] = {mjOBJ_SITE, "bottom_right_corner_collision_box_2"},
              {mjOBJ_SITE, "top_left_corner_collision_box_2"}},
    .place = place_peg,
    .evaluate = insert_peg,
};

// The plug is set straight, but upstream leaves it the spin that it had.
static void place_plug(hmp_environment *env, mw_scene *s) {
  double *pose = env->data->qpos + MW_ARM_JOINTS;
  vec_store(pose, plus(s->object_start, (vec){0.044, 0, 0.131}));
  mju_unit4(pose + 3);
  mju_zero3(env->data->qvel + MW_ARM_JOINTS);
  hmp_mw_update(env);
  s->object_start = s->now.object;
}

static mw_outcome unplug(mw_scene *s) {
  const double grasp = grasping(s, (mw_grasp){0.025, 0.05, 0.005, .effort = 0.8});
  const bool pulling =
      s->now.opening > 0.5 && s->now.object.x - s->object_start.x > 0.015 && tcp_gap(s) < 0.035;
  const double reward = 2 * grasp + (pulling ? 1 + 5 * delivery(s, 0.05) : 0);
  return (mw_outcome){full_if(goal_gap(s) <= 0.05, reward), goal_gap(s) <= 0.07};
}

static const mw_task PEG_UNPLUG = {
    .hand = {0, 0.6, 0.2},
    .first = {{-0.25, 0.6, -0.001}, {-0.15, 0.8, 0.001}},
    .goal.offset = {0.194, 0, 0.131},
    .marker = "goal",
    .fixture = "box",
    .fixture_in_the_way = true,
    .object = {{mjOBJ_SITE, "pegEnd"}, .orientation = {mjOBJ_BODY, "plug1"}},
    .place = place_plug,
    .evaluate = unplug,
};

static void place_lid(hmp_environment *env, mw_scene *s) {
  hmp_mw_wait(env, env->substeps);
  s->object_start.z = 0.02F;
  hmp_mw_place_as_drawn(env, s);
}

static mw_outcome close_box(mw_scene *s) {
  const vec hand = s->now.hand;
  const vec knob = plus(s->now.object, (vec){0, 0, 0.02});
  const double floor = funnel(level_distance(hand, knob), 0.02, 0.04, 0.4);
  const double ready =
      both(above(hand.z, floor, floor / 2), nearness(distance(hand, knob), 0.02, 0.5));
  const double moved = 0.2 * (knob.z > 0.04) +
                       0.8 * nearness(weighted_distance(knob, s->goal, (vec){1, 1, 3}), 0.05, 0.25);
  const bool done = goal_gap(s) < 0.08;
  const double reward = full_if(done, 2 * both((s->grip + 1) / 2, ready) + 8 * moved);
  return (mw_outcome){reward * hmp_mw_alignment(s, MW_QUARTER_TURN, 0.2), done};
}

static const mw_task BOX_CLOSE = {
    .hand = {0, 0.6F, 0.2F},
    .first = {{-0.05, 0.5, 0.02}, {0.05, 0.55, 0.02}},
    .second = {{-0.1, 0.7, 0.133}, {0.1, 0.8, 0.133}},
    .apart = 0.25,
    .goal.from = MW_SECOND,
    .marker = "goal",
    .fixture = "boxbody",
    .fixture_at = {MW_SECOND, {0, 0, -0.133}},
    .fixture_in_the_way = true,
    .object = {{mjOBJ_BODY, "top_link"}, .orientation = {mjOBJ_BODY, "top_link"}},
    .place = place_lid,
    .evaluate = close_box,
};

const hmp_domain hmp_mw_fitting =
    MW_FAMILY(MW_TASK("assembly-v3", "sawyer_assembly_peg.xml", ASSEMBLY),
              MW_TASK("disassemble-v3", "sawyer_assembly_peg.xml", DISASSEMBLE),
              MW_TASK("peg-insert-side-v3", "sawyer_peg_insertion_side.xml", PEG_INSERT),
              MW_TASK("peg-unplug-side-v3", "sawyer_peg_unplug_side.xml", PEG_UNPLUG),
              MW_TASK("box-close-v3", "sawyer_box.xml", BOX_CLOSE));
