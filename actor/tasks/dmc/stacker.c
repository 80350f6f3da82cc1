// An arm that stacks boxes until one is at the target, and lets go. The goal is their number.
#include "actor/tasks/dmc/arm.h"

enum { TARGET = HMP_ARM_PART_COUNT, TARGET_GEOM, TARGET_SITE, FIRST_BOX, FIRST_BOX_SITE };

static void edit(mjSpec *spec, const hmp_task *task) {
  static const char *const boxes[] = {"box0", "box1", "box2", "box3"};
  for (int i = (int)task->goal; i < HMP_LENGTH(boxes); i++)
    hmp_dmc_remove(spec, mjOBJ_BODY, boxes[i]);
}

static double box_width(const hmp_environment *env) {
  return 2 * *hmp_vector_of(env, env->model->geom_size, TARGET_GEOM);
}

static void reset(hmp_environment *env) {
  do {
    hmp_arm_randomize(env);
    for (int i = HMP_ARM_JOINTS; i < env->model->nq; i += HMP_PROP_JOINTS) {
      env->data->qpos[i + HMP_PROP_X] = hmp_uniform(env, 0.1, 0.3);
      env->data->qpos[i + HMP_PROP_Z] = hmp_uniform(env, 0, 0.7);
      env->data->qpos[i + HMP_PROP_ANGLE] = hmp_uniform(env, 0, 2 * M_PI);
    }
  } while (hmp_dmc_in_contact(env));
  // The target collides with nothing, so it has no part in the rejection.
  double *target = hmp_vector_of(env, env->model->body_pos, TARGET);
  const double boxes_below = (double)hmp_random_below(&env->random, (uint64_t)env->task->goal);
  target[0] = hmp_uniform(env, -0.37, 0.37);
  target[2] = (boxes_below + 0.5) * box_width(env);
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_arm_observe(env, out);
  hmp_observe_group(out, "box_pos", NULL, 0);
  for (int box = 0; box < env->task->goal; box++)
    hmp_arm_observe_pose(env, out, env->ids[FIRST_BOX] + box);
  hmp_observe_group(out, "box_vel", NULL, 0);
  for (int i = HMP_ARM_JOINTS; i < env->model->nv; i += HMP_PROP_JOINTS) {
    hmp_observe_value(out, env->data->qvel[i + HMP_PROP_X]);
    hmp_observe_value(out, env->data->qvel[i + HMP_PROP_ANGLE]);
    hmp_observe_value(out, env->data->qvel[i + HMP_PROP_Z]);
  }
  const double *target = hmp_vector_of(env, env->data->xpos, TARGET);
  hmp_observe_group(out, "target_pos", (double[]){target[0], target[2]}, 2);
}

static double reward(const hmp_environment *env) {
  double *sites = env->data->site_xpos;
  const double *box = hmp_vector_of(env, sites, FIRST_BOX_SITE);
  double nearest = INFINITY;
  for (int i = 0; i < env->task->goal; i++, box += 3)
    nearest = fmin(nearest, mju_dist3(box, hmp_vector_of(env, sites, TARGET_SITE)));
  const double hand = hmp_dmc_distance(env, sites, HMP_ARM_GRASP, TARGET_SITE);
  return hmp_gaussian_falloff(nearest, box_width(env)) *
         hmp_gaussian_falloff(hmp_excess(hand, 0.1, INFINITY), 0.01);
}

const hmp_domain hmp_stacker = {
    .suite = &hmp_dmc,
    .model = "stacker.xml",
    .substeps = 10,
    .named = {HMP_ARM_PARTS, [TARGET] = {mjOBJ_BODY, "target"},
              [TARGET_GEOM] = {mjOBJ_GEOM, "target"}, [TARGET_SITE] = {mjOBJ_SITE, "target"},
              // The other boxes follow these.
              [FIRST_BOX] = {mjOBJ_BODY, "box0"}, [FIRST_BOX_SITE] = {mjOBJ_SITE, "box0"}},
    .edit = edit,
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"stacker-stack_2", .goal = 2, .sizes = {49, 5}},
                                {"stacker-stack_4", .goal = 4, .sizes = {63, 5}},
                                {}},
};
