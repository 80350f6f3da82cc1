// Open or close a drawer or a sliding window.
#include "actor/tasks/metaworld/rewards.h"

#define DRAWER                                                                         \
  .hand = {0, 0.6F, 0.2F}, .first = {{-0.1, 0.9, 0}, {0.1, 0.9, 0}}, .marker = "goal", \
  .fixture = "drawer"

static mw_outcome open_drawer(mw_scene *s) {
  const double travel = 0.2;
  const vec handle_start = plus(s->goal, (vec){0, travel, 0});
  const vec weights = {3, 3, 1};
  const double hooked = nearness(weighted_distance(s->now.object, s->now.hand, weights), 0.01,
                                 weighted_distance(handle_start, s->tcp_start, weights));
  return (mw_outcome){5 * (hooked + nearness(goal_gap(s), 0.02, travel)), goal_gap(s) <= 0.03};
}

static const mw_task DRAWER_OPEN = {
    DRAWER,
    .goal.offset = {0, -0.36, 0.09},
    .object = {{mjOBJ_BODY, "drawer_link"}, {0, -0.16, 0}, {mjOBJ_BODY, "drawer_link"}},
    .evaluate = open_drawer,
};

static void place_drawer_open(hmp_environment *env, mw_scene *s) {
  env->data->qpos[MW_ARM_JOINTS] = -0.15;
  hmp_mw_update(env);
  s->object_start = s->now.object;
}

static mw_outcome close_drawer(mw_scene *s) {
  const double shut = approach(goal_gap(s), distance(s->object_start, s->goal), 0.05);
  const double reached = bell_approach(tcp_gap(s), distance(s->object_start, s->tcp_start), 0.005);
  const bool done = goal_gap(s) <= 0.065;
  return (mw_outcome){full_if(done, MW_FULL_REWARD * both(both(reached, fmax(s->grip, 0)), shut)),
                      done};
}

static const mw_task DRAWER_CLOSE = {
    DRAWER,
    .goal.offset = {0, -0.16, 0.09},
    .object = {{mjOBJ_BODY, "drawer_link"}, .offset = {0, -0.16, 0.05}},
    .place = place_drawer_open,
    .evaluate = close_drawer,
};

// The anchor is the handle's start. As upstream, the first observation shows the window shut.
static void put_window(hmp_environment *env, mw_scene *s, double opening) {
  s->anchor = plus(s->now.object, (vec){opening, 0, 0});
  env->data->qpos[MW_ARM_JOINTS] = opening;
}

static void place_window_shut(hmp_environment *env, mw_scene *s) {
  put_window(env, s, 0);
}

static void place_window_open(hmp_environment *env, mw_scene *s) {
  put_window(env, s, 0.2);
}

static mw_outcome slide_window(const mw_scene *s, double from_x, typeof(approach) *reaching) {
  const double gap = fabs(s->now.object.x - s->goal.x);
  const double reached = reaching(tcp_gap(s), distance(s->anchor, s->tcp_start), 0.02);
  const double slid = approach(gap, fabs(from_x - s->goal.x), 0.05);
  return (mw_outcome){MW_FULL_REWARD * both(reached, slid), gap <= 0.05};
}

static mw_outcome open_window(mw_scene *s) {
  return slide_window(s, s->object_start.x, approach);
}

static mw_outcome close_window(mw_scene *s) {
  return slide_window(s, s->anchor.x, bell_approach);
}

#define WINDOW(handle)                                            \
  .hand = {0, 0.4F, 0.2F}, .marker = "goal", .fixture = "window", \
  .object.position = {mjOBJ_SITE, handle}

static const mw_task WINDOW_OPEN = {
    WINDOW("handleOpenStart"),  .first = {{-0.1, 0.7, 0.16}, {0.1, 0.9, 0.16}},
    .goal.offset = {0.2, 0, 0}, .place = place_window_shut,
    .evaluate = open_window,
};

static const mw_task WINDOW_CLOSE = {
    WINDOW("handleCloseStart"),
    .first = {{0, 0.75, 0.2}, {0, 0.9, 0.2}},
    .place = place_window_open,
    .evaluate = close_window,
};

const hmp_domain hmp_mw_sliding =
    MW_FAMILY(MW_TASK("drawer-open-v3", "sawyer_drawer.xml", DRAWER_OPEN),
              MW_TASK("drawer-close-v3", "sawyer_drawer.xml", DRAWER_CLOSE),
              MW_TASK("window-open-v3", "sawyer_window_horizontal.xml", WINDOW_OPEN),
              MW_TASK("window-close-v3", "sawyer_window_horizontal.xml", WINDOW_CLOSE));
