// A pendulum with too weak a motor to lift it. The goal is how many degrees from upright count.
#include "actor/tasks/dmc/dmc.h"

enum { POLE };

static double upright(const hmp_environment *env) {
  return hmp_rotation(env, env->ids[POLE], HMP_ZZ);
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "orientation",
                    (double[]){upright(env), hmp_rotation(env, env->ids[POLE], HMP_XZ)}, 2);
  hmp_dmc_observe_velocity(env, out);
}

static double reward(const hmp_environment *env) {
  return hmp_within(upright(env), cos(env->task->goal * M_PI / 180), 1);
}

const hmp_domain hmp_pendulum = {
    .suite = &hmp_dmc,
    .model = "pendulum.xml",
    .sizes = {3, 1},
    .substeps = 1,
    .named = {[POLE] = {mjOBJ_BODY, "pole"}},
    .reset = hmp_dmc_randomize_joints,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"pendulum-swingup", .goal = 8}, {}},
};
