// Pull a mug from under a coffee machine, or push it there.
#include "actor/tasks/metaworld/rewards.h"

static mw_outcome move_mug(mw_scene *s) {
  const vec mug = s->now.object;
  const vec weights = {2, 2, 1};
  const double grasp = grasping(s, (mw_grasp){0.02, 0.05, 0.05, .effort = 0.7, .reach = 0.04});
  const double delivered = weighted_progress(mug, s->object_start, s->goal, 0.05, weights);
  const double reward = carrying(grasp, delivered, is_in_hand(s, 0.04));
  return (mw_outcome){full_if(weighted_distance(mug, s->goal, weights) < 0.05, reward),
                      goal_gap(s) <= 0.07};
}

#define UNDER_SPOUT {{-0.05, 0.7, -0.001}, {0.05, 0.75, 0.001}}
#define IN_FRONT {{-0.1, 0.55, -0.001}, {0.1, 0.65, 0.001}}
#define MUG(spout)                                                                    \
  .hand = {0, 0.4, 0.2}, .apart = 0.15, .goal.from = MW_SECOND, .marker = "mug_goal", \
  .fixture = "coffee_machine", .fixture_at = {spout, {0, 0.22, 0}},                   \
  .object = {{mjOBJ_BODY, "obj"}, .orientation = {mjOBJ_GEOM, "mug"}},                \
  .place = hmp_mw_place_as_drawn, .evaluate = move_mug

static const mw_task PULL = {MUG(MW_FIRST), .first = UNDER_SPOUT, .second = IN_FRONT};
static const mw_task PUSH = {MUG(MW_SECOND), .first = IN_FRONT, .second = UNDER_SPOUT};

const hmp_domain hmp_mw_coffee = MW_FAMILY(MW_TASK("coffee-pull-v3", "sawyer_coffee.xml", PULL),
                                           MW_TASK("coffee-push-v3", "sawyer_coffee.xml", PUSH));
