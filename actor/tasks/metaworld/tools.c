// Use one object on another: a hammer on a nail, or a stick on a thermos.
#include "actor/tasks/metaworld/rewards.h"

static void place_hammer(hmp_environment *env, mw_scene *s) {
  s->goal = s->parts[0];
  hmp_mw_place_as_drawn(env, s);
}

static mw_outcome drive_nail(mw_scene *s) {
  const vec head = plus(s->now.object, (vec){0.16, 0.06, 0});
  const double reward = (2 * hmp_mw_grasp_handle(s, 0.14, 0) + 6 * wielding(head, s->goal)) *
                        hmp_mw_alignment(s, (double[]){1, 0, 0, 0}, 0.4);
  const bool driven = s->joint > 0.09;
  // A nail pushed in without the hammer is a success, but does not earn the full reward.
  return (mw_outcome){full_if(driven && reward > 5, reward), driven};
}

static const mw_task HAMMER = {
    .hand = {0, 0.4, 0.2},
    .first = {{-0.1, 0.4, 0}, {0.1, 0.5, 0}},
    .object = {{mjOBJ_BODY, "hammer"}, .orientation = {mjOBJ_BODY, "hammer"}},
    .other = {{mjOBJ_BODY, "nail_link"}, .orientation = {mjOBJ_BODY, "nail_link"}},
    .parts = {{mjOBJ_SITE, "goal"}},
    .joint = "NailSlideJoint",
    .place = place_hammer,
    .evaluate = drive_nail,
};

enum { THERMOS, STICK_END };
static const double STICK_HEIGHT = 0.02;

// The stick is the observed object, but its start is the anchor: `object_start` is the thermos's.
static void put_stick_and_thermos(hmp_environment *env, mw_scene *s, double thermos_y) {
  mju_copy(env->data->qpos + env->model->nq - 2, (double[]){0, thermos_y}, 2);
  env->data->qvel[env->model->nv - 1] = 0;  // upstream stops only the second of its two slides
  s->anchor = at_height(s->object_start, STICK_HEIGHT);
  hmp_mw_put_object(env, s->anchor);
  s->object_start = s->parts[THERMOS];
}

static void place_to_push(hmp_environment *env, mw_scene *s) {
  s->goal.z = s->now.other.z;
  put_stick_and_thermos(env, s, 0);
}

static void place_to_pull(hmp_environment *env, mw_scene *s) {
  s->goal.z = STICK_HEIGHT;
  put_stick_and_thermos(env, s, 0.09);
}

static bool stick_is_raised(const mw_scene *s) {
  return s->now.opening > 0 && s->now.object.z - 0.01 > s->anchor.z;
}

static mw_outcome push_with_stick(mw_scene *s) {
  const vec stick = plus(s->now.object, (vec){0.015, 0, 0});
  const double gap = distance(s->now.other, s->goal);
  const bool done = gap <= 0.12 && stick_is_raised(s);
  if (distance(stick, s->tcp) >= 0.02 || !stick_is_raised(s))
    return (mw_outcome){
        hmp_mw_grasp_at(s, stick, s->anchor, (mw_grasp){0.04, 0.05, .xz_reach = 0.01}), done};
  const double carried = approach(distance(stick, s->goal), distance(s->anchor, s->goal), 0.12);
  const double pushed = approach(gap, distance(s->object_start, s->goal), 0.12);
  return (mw_outcome){full_if(done, 2 + 5 * carried + 3 * pushed), done};
}

static mw_outcome pull_with_stick(mw_scene *s) {
  const vec stick = s->now.object;
  const vec end = s->parts[STICK_END];
  const vec handle = s->now.other;
  const bool inserted =
      end.x >= handle.x && fabs(end.y - handle.y) <= 0.04 && fabs(end.z - handle.z) <= 0.06;
  const bool done = inserted && distance(handle, s->goal) <= 0.12;

  const vec to_thermos = {0.05, 0, 0};
  const vec thermos = plus(handle, to_thermos);
  const vec weights = {1, 1, 2};
  const double aimed =
      nearness(weighted_distance(stick, thermos, weights), 0.05,
               weighted_distance(s->anchor, plus(s->object_start, to_thermos), weights));
  if (tcp_gap(s) >= 0.02 || !stick_is_raised(s))
    return (mw_outcome){both(grasping(s, (mw_grasp){0.014, 0.05, .xz_reach = 0.01}), aimed), done};
  if (!inserted) return (mw_outcome){carrying(1, aimed, true), false};
  const double pulled = 2 * progress(stick, s->anchor, s->goal, 0.05) +
                        progress(thermos, s->object_start, s->goal, 0.05);
  return (mw_outcome){full_if(done, 6 + aimed + pulled), done};
}

#define STICK                                                                    \
  .hand = {0, 0.6, 0.2}, .apart = 0.1, .goal.from = MW_SECOND, .marker = "goal", \
  .object = {{mjOBJ_BODY, "stick"}, .orientation = {mjOBJ_XBODY, "stick"}},      \
  .other.position = {mjOBJ_SITE, "insertion"},                                   \
  .parts = {[THERMOS] = {mjOBJ_BODY, "object"}, [STICK_END] = {mjOBJ_SITE, "stick_end"}}

static const mw_task STICK_PUSH = {
    STICK,
    .first = {{-0.08, 0.58, 0}, {-0.03, 0.62, 0.001}},
    .second = {{0.399, 0.55, 0.1319}, {0.401, 0.6, 0.1321}},
    .other.offset = {0, 0.09, 0},
    .held_geom = "objGeom",
    .place = place_to_push,
    .evaluate = push_with_stick,
};

static const mw_task STICK_PULL = {
    STICK,
    .lowest = &(const vec){-0.5, 0.35, 0.05},
    .first = {{-0.1, 0.55, 0}, {0, 0.65, 0.001}},
    .second = {{0.35, 0.45, 0.0199}, {0.45, 0.55, 0.0201}},
    .place = place_to_pull,
    .evaluate = pull_with_stick,
};

const hmp_domain hmp_mw_tools =
    MW_FAMILY(MW_TASK("hammer-v3", "sawyer_hammer.xml", HAMMER),
              MW_TASK("stick-push-v3", "sawyer_stick_obj.xml", STICK_PUSH),
              MW_TASK("stick-pull-v3", "sawyer_stick_obj.xml", STICK_PULL));
