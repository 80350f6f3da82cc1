// Press a button, from the front or from above. The span is its travel.
#include "actor/tasks/metaworld/rewards.h"

enum { HOLE, BUTTON_START };

static void place_facing(hmp_environment *env, mw_scene *s) {
  hmp_mw_put_joint(env, 0);
  s->goal = s->parts[HOLE];
  s->span = fabs(s->goal.y - s->parts[BUTTON_START].y);
}

static void place_upright(hmp_environment *env, mw_scene *s) {
  hmp_mw_update(env);
  s->goal = s->parts[HOLE];
  s->span = fabs(s->goal.z - s->parts[BUTTON_START].z);
}

static double at_button(const mw_scene *s, double radius) {
  return progress(s->tcp, s->tcp_start, s->now.object, radius);
}

static double pressed(const mw_scene *s, double gap) {
  return nearness(gap, 0.005, s->span);
}

static mw_outcome press(mw_scene *s) {
  const double gap = fabs(s->goal.y - s->now.object.y);
  const double ready = both(s->now.opening, at_button(s, 0.05));
  return (mw_outcome){2 * ready + (tcp_gap(s) <= 0.05 ? 8 * pressed(s, gap) : 0), gap <= 0.02};
}

static mw_outcome press_past_wall(mw_scene *s) {
  const double gap = fabs(s->goal.y - s->now.object.y);
  const double reward = tcp_gap(s) > 0.07 ? 2 * both((1 - s->now.opening) / 2, at_button(s, 0.01))
                                          : 4 + 2 * s->now.opening + 4 * pow(pressed(s, gap), 2);
  return (mw_outcome){reward, gap <= 0.03};
}

static mw_outcome press_down_with(const mw_scene *s, double fingers) {
  const double gap = fabs(s->goal.z - s->now.object.z);
  const double ready = both(fingers, at_button(s, 0.01));
  return (mw_outcome){5 * ready + (tcp_gap(s) <= 0.03 ? 5 * pressed(s, gap) : 0), gap <= 0.024};
}

static mw_outcome press_down_closed(mw_scene *s) {
  return press_down_with(s, 1 - s->now.opening);
}

static mw_outcome press_down_open(mw_scene *s) {
  return press_down_with(s, s->now.opening);
}

#define BUTTON(y, z)                                                     \
  .hand = {0, 0.4F, 0.2F}, .fixture = "box",                             \
  .object = {{mjOBJ_BODY, "button"}, {0, y, z}, {mjOBJ_BODY, "button"}}, \
  .parts = {[HOLE] = {mjOBJ_SITE, "hole"}, [BUTTON_START] = {mjOBJ_SITE, "buttonStart"}}
#define FACING BUTTON(-0.193, 0), .place = place_facing
#define UPRIGHT \
  BUTTON(0, 0.193), .place = place_upright, .first = {{-0.1, 0.8, 0.115}, {0.1, 0.9, 0.115}}

static const mw_task PRESS = {FACING, .first = {{-0.1, 0.85, 0.115}, {0.1, 0.9, 0.115}},
                              .evaluate = press};
static const mw_task WALL = {FACING, .first = {{-0.05, 0.85, 0.1149}, {0.05, 0.9, 0.1151}},
                             .evaluate = press_past_wall};
static const mw_task TOPDOWN = {UPRIGHT, .evaluate = press_down_closed};
static const mw_task TOPDOWN_WALL = {UPRIGHT, .evaluate = press_down_open};

static void place_mug_under_spout(hmp_environment *env, mw_scene *s) {
  hmp_mw_put_object(env, plus(s->object_start, (vec){0, -0.22, 0}));
  s->span = 0.03;
}

static const mw_task COFFEE = {
    .hand = {0, 0.4, 0.2},
    .first = {{-0.1, 0.8, -0.001}, {0.1, 0.9, 0.001}},
    .goal.offset = {0, -0.19, 0.3},
    .fixture = "coffee_machine",
    .object = {{mjOBJ_SITE, "buttonStart"}, .orientation = {mjOBJ_BODY, "world"}},
    .place = place_mug_under_spout,
    .evaluate = press,
};

const hmp_domain hmp_mw_buttons = MW_FAMILY(
    MW_TASK("button-press-v3", "sawyer_button_press.xml", PRESS),
    MW_TASK("button-press-wall-v3", "sawyer_button_press_wall.xml", WALL),
    MW_TASK("button-press-topdown-v3", "sawyer_button_press_topdown.xml", TOPDOWN),
    MW_TASK("button-press-topdown-wall-v3", "sawyer_button_press_topdown_wall.xml", TOPDOWN_WALL),
    MW_TASK("coffee-button-v3", "sawyer_coffee.xml", COFFEE));
