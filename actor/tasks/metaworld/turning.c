// Turn a dial, a faucet or a lever about its hinge.
#include "actor/tasks/metaworld/rewards.h"

// Where the fingers are to push. The anchor is where that starts.
static vec dial_grip(const mw_scene *s) {
  return plus(s->now.object, (vec){0.05, 0.02, 0.09});
}

static void place_dial(hmp_environment *, mw_scene *s) {
  s->anchor = dial_grip(s);
}

static mw_outcome turn_dial(mw_scene *s) {
  const double turned = approach(goal_gap(s), distance(s->anchor, s->goal), 0.07);
  const double reached =
      bell_approach(distance(dial_grip(s), s->tcp), distance(s->anchor, s->tcp_start), 0.005);
  return (mw_outcome){MW_FULL_REWARD * both(both(reached, fmax(s->grip, 0)), turned),
                      goal_gap(s) <= 0.07};
}

static const mw_task DIAL = {
    .hand = {0, 0.6F, 0.2F},
    .first = {{-0.1, 0.7, 0}, {0.1, 0.8, 0}},
    .goal.offset = {0, 0.03, 0.03},
    .marker = "goal",
    .fixture = "dial",
    .object = {{mjOBJ_BODY, "dial"}, .orientation = {mjOBJ_BODY, "dial"}},
    .crank = 0.05,
    .joint = "knob_Joint_1",
    .place = place_dial,
    .evaluate = turn_dial,
};

static mw_outcome turn_faucet(const mw_scene *s, vec handle) {
  const double gap = distance(handle, s->goal);
  const double turned = approach(gap, distance(s->object_start, s->goal), 0.07);
  const double reached =
      bell_approach(distance(handle, s->tcp), distance(s->object_start, s->tcp_start), 0.01);
  return (mw_outcome){full_if(gap <= 0.07, 4 * reached + 6 * turned), gap <= 0.07};
}

static mw_outcome open_faucet(mw_scene *s) {
  return turn_faucet(s, plus(s->now.object, (vec){-0.04, 0, 0.03}));
}

static mw_outcome close_faucet(mw_scene *s) {
  return turn_faucet(s, s->now.object);
}

// Of the two faucets, only this one's first observation is of the state after the last step.
static void place_faucet_to_close(hmp_environment *env, mw_scene *) {
  hmp_mw_update(env);
}

#define FAUCET(handle, goal_site, swing)                                              \
  .hand = {0, 0.4, 0.2}, .lowest = &MW_BELOW_TABLE, .goal.offset = {swing, 0, 0.125}, \
  .marker = (goal_site), .fixture = "faucetBase",                                     \
  .object = {{mjOBJ_SITE, handle}, {0, 0, -0.01}, {mjOBJ_BODY, "faucetBase"}}

static const mw_task FAUCET_OPEN = {
    FAUCET("handleStartOpen", "goal_open", 0.175),
    .first = {{-0.05, 0.8, 0}, {0.05, 0.85, 0}},
    .evaluate = open_faucet,
};

static const mw_task FAUCET_CLOSE = {
    FAUCET("handleStartClose", "goal_close", -0.175),
    .first = {{-0.1, 0.8, 0}, {0.1, 0.85, 0}},
    .place = place_faucet_to_close,
    .evaluate = close_faucet,
};

// The anchor is where the lever's end starts.
static void place_lever(hmp_environment *, mw_scene *s) {
  s->anchor = plus(s->object_start, (vec){0.12, -0.2, 0.25});
}

static mw_outcome raise_lever(mw_scene *s) {
  const double ready = shouldering(s, s->anchor, (vec){4, 1, 4});
  const double raised = progress(s->now.object, s->anchor, s->goal, 0.04);
  return (mw_outcome){MW_FULL_REWARD * both(ready, raised), fabs(s->joint + M_PI / 2) <= M_PI / 24};
}

static const mw_task LEVER = {
    .hand = {0, 0.4F, 0.2F},
    .lowest = &MW_BELOW_TABLE,
    .first = {{-0.1, 0.7, 0}, {0.1, 0.8, 0}},
    .goal.offset = {0.12, 0, 0.45},
    .marker = "goal",
    .fixture = "lever",
    .object = {{mjOBJ_SITE, "leverStart"}, .orientation = {mjOBJ_GEOM, "objGeom"}},
    .joint = "LeverAxis",
    .place = place_lever,
    .evaluate = raise_lever,
};

const hmp_domain hmp_mw_turning =
    MW_FAMILY(MW_TASK("dial-turn-v3", "sawyer_dial.xml", DIAL),
              MW_TASK("faucet-open-v3", "sawyer_faucet.xml", FAUCET_OPEN),
              MW_TASK("faucet-close-v3", "sawyer_faucet.xml", FAUCET_CLOSE),
              MW_TASK("lever-pull-v3", "sawyer_lever_pull.xml", LEVER));
