// Bring the fingertips to the goal. The puck on the table is only scenery.
#include "actor/tasks/metaworld/rewards.h"

static mw_outcome reach(mw_scene *s) {
  return (mw_outcome){MW_FULL_REWARD * progress(s->tcp, s->hand_start, s->goal, 0.05),
                      distance(s->tcp, s->goal) <= 0.05};
}

#define REACHING                                                                  \
  .hand = {0, 0.6, 0.2}, .apart = 0.15, .goal.from = MW_SECOND, .marker = "goal", \
  .object = {{mjOBJ_BODY, "obj"}, .orientation = {mjOBJ_GEOM, "objGeom"}},        \
  .place = hmp_mw_place_as_drawn, .evaluate = reach

static const mw_task REACH = {
    REACHING,
    .first = {{-0.1, 0.6, 0.02}, {0.1, 0.7, 0.02}},
    .second = {{-0.1, 0.8, 0.05}, {0.1, 0.9, 0.3}},
};

static const mw_task REACH_WALL = {
    REACHING,
    .first = {{-0.05, 0.6, 0.015}, {0.05, 0.65, 0.015}},
    .second = {{-0.05, 0.85, 0.05}, {0.05, 0.9, 0.3}},
};

const hmp_domain hmp_mw_reaching =
    MW_FAMILY(MW_TASK("reach-v3", "sawyer_reach_v3.xml", REACH),
              MW_TASK("reach-wall-v3", "sawyer_reach_wall_v3.xml", REACH_WALL));
