// Open or close a safe's door, or turn its lock.
#include "actor/tasks/metaworld/rewards.h"

static const double QUARTER_TURN = 1.5708;  // as upstream rounds it

#define DOOR                                                                          \
  .first = {{0, 0.85, 0.15}, {0.1, 0.95, 0.15}}, .marker = "goal", .fixture = "door", \
  .object = {{mjOBJ_GEOM, "handle"}, .orientation = {mjOBJ_GEOM, "handle"}}

static void place_shut(hmp_environment *env, mw_scene *) {
  hmp_mw_put_joint(env, 0);
}

static mw_outcome open_door(mw_scene *s) {
  const vec hand = s->now.hand;
  const vec handle = s->now.object;
  const double floor =
      funnel(level_distance(hand, plus(handle, (vec){-0.05, 0, 0})), 0.12, 0.04, 0.4);
  const double hooked = nearness(distance(hand, plus(handle, (vec){0, 0.03, -0.01})), 0.06, 0.5);
  const double ready = both(both(above(hand.z, floor, floor / 2), hooked), (s->grip + 1) / 2);
  const double angle = -s->joint;
  const double opened =
      0.2 * (angle > M_PI / 90) + 0.8 * nearness(2 * M_PI / 3 - angle, 0.5, M_PI / 3);
  const bool done = fabs(handle.x - s->goal.x) <= 0.08;
  return (mw_outcome){full_if(done, 2 * ready + 8 * opened), done};
}

static const mw_task OPEN = {
    DOOR,
    .hand = {0, 0.6, 0.2},
    .goal.offset = {-0.3, -0.45, 0},
    .joint = "doorjoint",
    .place = place_shut,
    .evaluate = open_door,
};

static void place_open(hmp_environment *env, mw_scene *) {
  hmp_mw_put_joint(env, -QUARTER_TURN);
}

static mw_outcome close_door(mw_scene *s) {
  const double gap = goal_gap(s);
  const double shut = bell_nearness(gap, 0.05, distance(s->object_start, s->goal));
  const double followed = bell_nearness(distance(s->tcp, s->goal), 0.0125,
                                        distance(s->hand_start, s->now.object) + 0.1);
  return (mw_outcome){full_if(gap < 0.05, 3 * followed + 6 * shut), gap <= 0.08};
}

static const mw_task CLOSE = {
    DOOR,
    .hand = {-0.5, 0.6F, 0.2F},
    .goal.offset = {0.2, -0.2, 0},
    .place = place_open,
    .evaluate = close_door,
};

enum { LOCK_BODY };
static const vec LOCK_WEIGHTS = {0.25, 1, 0.5};

static void aim_from_lock(mw_scene *s, vec offset) {
  s->object_start = s->parts[LOCK_BODY];
  s->goal = plus(s->object_start, offset);
}

static void place_unlocked(hmp_environment *env, mw_scene *s) {
  hmp_mw_wait(env, env->substeps);
  aim_from_lock(s, (vec){0, -0.04, -0.1});
}

static void place_locked(hmp_environment *env, mw_scene *s) {
  hmp_mw_put_joint(env, QUARTER_TURN);
  aim_from_lock(s, (vec){0.1, -0.04, 0});
}

static mw_outcome turned(double ready, double gap) {
  return (mw_outcome){2 * ready + 8 * nearness(gap, 0.005, 0.1), gap <= 0.02};
}

// The pad is its own start, because upstream's "initial" position is a live view.
static mw_outcome lock(mw_scene *s) {
  const double at_lock =
      weighted_progress(s->left_pad, s->left_pad, s->now.object, 0.01, LOCK_WEIGHTS);
  return turned(both(s->now.opening, at_lock), fabs(s->goal.z - s->now.object.z));
}

// The lock's start is a live view too.
static mw_outcome unlock(mw_scene *s) {
  return turned(shouldering(s, s->parts[LOCK_BODY], LOCK_WEIGHTS),
                fabs(s->goal.x - s->now.object.x));
}

#define DOOR_LOCK(site)                                                                           \
  .hand = {0, 0.6F, 0.2F}, .lowest = &MW_BELOW_TABLE,                                             \
  .first = {{-0.1, 0.8, 0.15}, {0.1, 0.85, 0.15}}, .fixture = "door", .fixture_in_the_way = true, \
  .object = {{mjOBJ_SITE, site}, .orientation = {mjOBJ_BODY, "door_link"}},                       \
  .parts = {[LOCK_BODY] = {mjOBJ_BODY, "lock_link"}}

static const mw_task LOCK = {DOOR_LOCK("lockStartLock"), .place = place_unlocked, .evaluate = lock};
static const mw_task UNLOCK = {DOOR_LOCK("lockStartUnlock"), .place = place_locked,
                               .evaluate = unlock};

const hmp_domain hmp_mw_doors =
    MW_FAMILY(MW_TASK("door-open-v3", "sawyer_door_pull.xml", OPEN),
              MW_TASK("door-close-v3", "sawyer_door_pull.xml", CLOSE),
              MW_TASK("door-lock-v3", "sawyer_door_lock.xml", LOCK),
              MW_TASK("door-unlock-v3", "sawyer_door_lock.xml", UNLOCK));
