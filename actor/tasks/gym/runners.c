// Six bodies that are paid for speed along x and for staying up, and charged for effort.
#include "actor/tasks/gym/gym.h"

enum { TORSO = 1 };                                 // the first body after the world
enum { PLANAR_HEIGHT = 1, PLANAR_PITCH = 2 };       // in qpos
enum { FREE_HEIGHT = 2, FREE_VELOCITIES = 6 };      // in qpos, and how many in qvel
enum { SPATIAL_VECTOR = 6, SPATIAL_INERTIA = 10 };  // numbers for each body

static bool is_between(double x, double low, double high) {
  return x > low && x < high;
}

static double root_x(const hmp_environment *env) {
  return env->data->qpos[0];
}

static double torso_x(const hmp_environment *env) {
  return env->data->xpos[3L * TORSO];
}

static double centre_of_mass_x(const hmp_environment *env) {
  return env->data->subtree_com[0];
}

static bool hopper_is_healthy(const hmp_environment *env) {
  const mjData *data = env->data;
  for (int i = 0; i < env->model->nv; i++)
    if (fabs(data->qvel[i]) >= 100 || (i >= PLANAR_PITCH && fabs(data->qpos[i]) >= 100))
      return false;
  return data->qpos[PLANAR_HEIGHT] > 0.7 && fabs(data->qpos[PLANAR_PITCH]) < 0.2;
}

static bool walker_is_healthy(const hmp_environment *env) {
  const double *position = env->data->qpos;
  return is_between(position[PLANAR_HEIGHT], 0.8, 2) && fabs(position[PLANAR_PITCH]) < 1;
}

static bool ant_is_healthy(const hmp_environment *env) {
  const double height = env->data->qpos[FREE_HEIGHT];
  return height >= 0.2 && height <= 1;
}

static double ant_contact_cost(const hmp_environment *env) {
  const double *forces = env->data->cfrc_ext;
  double sum = 0;
  for (int i = 0; i < SPATIAL_VECTOR * env->model->nbody; i++)
    sum += fmin(forces[i] * forces[i], 1);
  return 5e-4 * sum;
}

static void ant_observe(const hmp_environment *env, hmp_observation *out) {
  hmp_gym_observe_clipped(out, "cfrc_ext", env->data->cfrc_ext + SPATIAL_VECTOR,
                          SPATIAL_VECTOR * ((int)env->model->nbody - 1), 1);
}

static bool humanoid_is_healthy(const hmp_environment *env) {
  return is_between(env->data->qpos[FREE_HEIGHT], 1, 2);
}

static double humanoid_contact_cost(const hmp_environment *env) {
  const double *forces = env->data->cfrc_ext;
  return fmin(5e-7 * mju_dot(forces, forces, SPATIAL_VECTOR * (int)env->model->nbody), 10);
}

static void humanoid_observe(const hmp_environment *env, hmp_observation *out) {
  const mjData *data = env->data;
  const int bodies = (int)env->model->nbody - 1;  // without the world
  hmp_observe_group(out, "cinert", data->cinert + SPATIAL_INERTIA, SPATIAL_INERTIA * bodies);
  hmp_observe_group(out, "cvel", data->cvel + SPATIAL_VECTOR, SPATIAL_VECTOR * bodies);
  hmp_observe_group(out, "qfrc_actuator", data->qfrc_actuator + FREE_VELOCITIES,
                    (int)env->model->nv - FREE_VELOCITIES);
  hmp_observe_group(out, "cfrc_ext", data->cfrc_ext + SPATIAL_VECTOR, SPATIAL_VECTOR * bodies);
}

static const hmp_gym_runner ANT = {
    .substeps = 5,
    .noise = {0.1, 0.1, .normal_velocity = true},
    .hidden_positions = 2,
    .weights = {.speed = 1, .effort = 0.5, .health = 1},
    .progress = torso_x,
    .is_healthy = ant_is_healthy,
    .contact_cost = ant_contact_cost,
    .observe_more = ant_observe,
};

static const hmp_gym_runner HALF_CHEETAH = {
    .substeps = 5,
    .noise = {0.1, 0.1, .normal_velocity = true},
    .hidden_positions = 1,
    .weights = {.speed = 1, .effort = 0.1},
    .progress = root_x,
};

#define PLANAR_LEGS                                                                      \
  .substeps = 4, .noise = {.position = 0.005, .velocity = 0.005}, .hidden_positions = 1, \
  .velocity_clip = 10, .weights = {.speed = 1, .effort = 1e-3, .health = 1}, .progress = root_x

static const hmp_gym_runner HOPPER = {PLANAR_LEGS, .is_healthy = hopper_is_healthy};
static const hmp_gym_runner WALKER = {PLANAR_LEGS, .is_healthy = walker_is_healthy};

static const hmp_gym_runner HUMANOID = {
    .substeps = 5,
    .noise = {.position = 0.01, .velocity = 0.01},
    .hidden_positions = 2,
    .weights = {.speed = 1.25, .effort = 0.1, .health = 5},
    .progress = centre_of_mass_x,
    .is_healthy = humanoid_is_healthy,
    .contact_cost = humanoid_contact_cost,
    .observe_more = humanoid_observe,
};

static const hmp_gym_runner SWIMMER = {
    .substeps = 4,
    .noise = {.position = 0.1, .velocity = 0.1},
    .hidden_positions = 2,
    .weights = {.speed = 1, .effort = 1e-4},
    .progress = root_x,
};

static const hmp_gym_runner *runner_of(const hmp_environment *env) {
  return env->task->details;
}

static bool open_runner(hmp_environment *env, hmp_error *) {
  env->substeps = runner_of(env)->substeps;
  env->limits.terminates = runner_of(env)->is_healthy != NULL;
  return true;
}

static void reset(hmp_environment *env) {
  hmp_gym_perturb(env, runner_of(env)->noise);
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  const hmp_gym_runner *runner = runner_of(env);
  hmp_observe_group(out, "qpos", env->data->qpos + runner->hidden_positions,
                    (int)env->model->nq - runner->hidden_positions);
  hmp_gym_observe_clipped(out, "qvel", env->data->qvel, (int)env->model->nv,
                          runner->velocity_clip > 0 ? runner->velocity_clip : INFINITY);
  if (runner->observe_more) runner->observe_more(env, out);
}

static bool terminated(const hmp_environment *env) {
  return runner_of(env)->is_healthy && !runner_of(env)->is_healthy(env);
}

static double reward(const hmp_environment *env) {
  const hmp_gym_runner *runner = runner_of(env);
  double *progress = env->state;
  const double before = *progress;
  *progress = runner->progress(env);
  const double speed = (*progress - before) / hmp_environment_period(env);
  return runner->weights.speed * speed + (terminated(env) ? 0 : runner->weights.health) -
         runner->weights.effort * hmp_gym_effort(env) -
         (runner->contact_cost ? runner->contact_cost(env) : 0);
}

const hmp_domain hmp_gym_runners = {
    .suite = &hmp_gym,
    .state_size = sizeof(double),
    .open = open_runner,
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .terminated = terminated,
    .tasks =
        (const hmp_task[]){
            {"gym/Ant-v5", .details = &ANT, .model = "ant.xml", .sizes = {105, 8}},
            {"gym/HalfCheetah-v5", .details = &HALF_CHEETAH, .model = "half_cheetah.xml",
             .sizes = {17, 6}},
            {"gym/Hopper-v5", .details = &HOPPER, .model = "hopper.xml", .sizes = {11, 3}},
            {"gym/Humanoid-v5", .details = &HUMANOID, .model = "humanoid.xml", .sizes = {348, 17}},
            {"gym/Swimmer-v5", .details = &SWIMMER, .model = "swimmer.xml", .sizes = {8, 2}},
            {"gym/Walker2d-v5", .details = &WALKER, .model = "walker2d_v5.xml", .sizes = {17, 6}},
            {}},
};
