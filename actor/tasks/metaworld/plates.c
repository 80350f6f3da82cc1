// Slide a plate into a cabinet or out of it. The plate has two sliding joints, and the first point
// is only what rewards take for its start.
#include "actor/tasks/metaworld/rewards.h"

static void put_plate(hmp_environment *env, double x, double y) {
  mju_copy(env->data->qpos + MW_ARM_JOINTS, (double[]){x, y}, 2);
  hmp_mw_update(env);
}

static void place_in_middle(hmp_environment *env, mw_scene *) {
  put_plate(env, 0, 0);
}

static void place_at_back(hmp_environment *env, mw_scene *) {
  put_plate(env, 0, 0.15);
}

static void place_at_side(hmp_environment *env, mw_scene *) {
  put_plate(env, -0.15, 0);
}

static mw_outcome slid(const mw_scene *s, double reward) {
  return (mw_outcome){full_if(goal_gap(s) < 0.05, reward), goal_gap(s) <= 0.07};
}

static mw_outcome slide(mw_scene *s) {
  const double reached = nearness(tcp_gap(s), 0.05, distance(s->tcp_start, s->object_start));
  return slid(s, 8 * both(reached, delivery(s, 0.05)));
}

static mw_outcome reach_then_slide(mw_scene *s) {
  if (s->tcp.z <= 0.03 && tcp_gap(s) < 0.07)
    return slid(s, 2 + 7 * approach(goal_gap(s), distance(s->object_start, s->goal), 0.05));
  return slid(s, 1.5 * approach(tcp_gap(s), distance(s->tcp_start, s->object_start), 0.05));
}

#define PLATE(x, y)                                                                 \
  .hand = {0, 0.6F, 0.2F}, .first = {{x, y, 0}, {x, y, 0}}, .goal.from = MW_SECOND, \
  .marker = "goal", .object = {{mjOBJ_GEOM, "puck"}, .orientation = {mjOBJ_GEOM, "puck"}}

static const mw_task SLIDE = {
    PLATE(0, 0.6),
    .second = {{-0.1, 0.85, 0}, {0.1, 0.9, 0}},
    .fixture = "puck_goal",
    .fixture_at.from = MW_SECOND,
    .place = place_in_middle,
    .evaluate = slide,
};

// Upstream leaves the cabinet where it is, wherever the goal is drawn.
static const mw_task SIDE = {
    PLATE(0, 0.6),
    .second = {{-0.3, 0.54, 0}, {-0.25, 0.66, 0}},
    .place = place_in_middle,
    .evaluate = reach_then_slide,
};

static const mw_task BACK = {
    PLATE(0, 0.85),
    .second = {{-0.1, 0.6, 0.015}, {0.1, 0.6, 0.015}},
    .place = place_at_back,
    .evaluate = reach_then_slide,
};

static const mw_task BACK_SIDE = {
    PLATE(-0.25, 0.6),
    .second = {{-0.05, 0.6, 0.015}, {0.15, 0.6, 0.015}},
    .fixture = "puck_goal",
    .place = place_at_side,
    .evaluate = reach_then_slide,
};

const hmp_domain hmp_mw_plates =
    MW_FAMILY(MW_TASK("plate-slide-v3", "sawyer_plate_slide.xml", SLIDE),
              MW_TASK("plate-slide-side-v3", "sawyer_plate_slide_sideway.xml", SIDE),
              MW_TASK("plate-slide-back-v3", "sawyer_plate_slide.xml", BACK),
              MW_TASK("plate-slide-back-side-v3", "sawyer_plate_slide_sideway.xml", BACK_SIDE));
