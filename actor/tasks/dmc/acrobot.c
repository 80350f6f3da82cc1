// A double pendulum, driven only at its elbow, that swings its tip up to a target.
#include "actor/tasks/dmc/dmc.h"

enum { SMOOTH, SPARSE };
enum { UPPER_ARM, LOWER_ARM, TIP, TARGET };

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "orientations", NULL, 0);
  for (int arm = UPPER_ARM; arm <= LOWER_ARM; arm++)
    hmp_observe_value(out, hmp_rotation(env, env->ids[arm], HMP_XZ));
  for (int arm = UPPER_ARM; arm <= LOWER_ARM; arm++)
    hmp_observe_value(out, hmp_rotation(env, env->ids[arm], HMP_ZZ));
  hmp_dmc_observe_velocity(env, out);
}

static double reward(const hmp_environment *env) {
  const double miss = hmp_excess(hmp_dmc_distance(env, env->data->site_xpos, TIP, TARGET), 0,
                                 *hmp_vector_of(env, env->model->site_size, TARGET));
  return env->task->variant == SPARSE ? miss == 0 : hmp_gaussian_falloff(miss, 1);
}

const hmp_domain hmp_acrobot = {
    .suite = &hmp_dmc,
    .model = "acrobot.xml",
    .sizes = {6, 1},
    .substeps = 1,
    .named = {[UPPER_ARM] = {mjOBJ_BODY, "upper_arm"},
              [LOWER_ARM] = {mjOBJ_BODY, "lower_arm"},
              [TIP] = {mjOBJ_SITE, "tip"},
              [TARGET] = {mjOBJ_SITE, "target"}},
    .reset = hmp_dmc_randomize_joints,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"acrobot-swingup", .variant = SMOOTH},
                                {"acrobot-swingup_sparse", .variant = SPARSE},
                                {}},
};
