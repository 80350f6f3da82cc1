// An episode of a task file.
#include <string.h>

#include "actor/tasks/dmc/dmc.h"
#include "actor/tasks/file/rules.h"
#include "actor/tasks/file/task_file.h"

static double draw_for_plugin(const hmp_plugin_environment *view, double low, double high) {
  return hmp_uniform(view->host, low, high);
}

hmp_plugin_environment hmp_plugin_view(const hmp_environment *env) {
  hmp_episode *episode = env->state;
  return (hmp_plugin_environment){env->model, env->data, episode->plugin, draw_for_plugin,
                                  (void *)env};
}

static void call(void (*hook)(const hmp_plugin_environment *), const hmp_environment *env) {
  const hmp_plugin_environment view = hmp_plugin_view(env);
  if (hook) hook(&view);
}

static double draw(hmp_environment *env, const double range[2]) {
  return hmp_uniform(env, range[0], range[1]);
}

static bool varies(const double factors[2]) {
  return factors[0] != 1 || factors[1] != 1;
}

// Each body and each actuator has a factor of its own. Friction has one for all, since a contact
// takes the larger of its two geoms'.
static void randomize(hmp_environment *env, const hmp_rules *rules) {
  mjModel *m = env->model;
  const mjModel *nominal = env->compiled;
  for (ptrdiff_t a = 0; varies(rules->gains) && a < m->nu; a++) {
    const double factor = draw(env, rules->gains);
    // A muscle's parameters start with two lengths, and then say how strong it is.
    const int first = m->actuator_gaintype[a] == mjGAIN_MUSCLE ? 2 : 0;
    mju_scl(m->actuator_gainprm + mjNGAIN * a + first,
            nominal->actuator_gainprm + mjNGAIN * a + first, factor, first ? 2 : 3);
    if (m->actuator_biastype[a] == mjBIAS_AFFINE)
      mju_scl3(m->actuator_biasprm + mjNBIAS * a, nominal->actuator_biasprm + mjNBIAS * a, factor);
  }
  if (varies(rules->friction)) {
    const double factor = draw(env, rules->friction);
    mju_scl(m->geom_friction, nominal->geom_friction, factor, 3 * (int)m->ngeom);
    mju_scl(m->pair_friction, nominal->pair_friction, factor, 5 * (int)m->npair);
  }
  if (!varies(rules->mass)) return;
  for (ptrdiff_t body = 1; body < m->nbody; body++) {
    const double factor = draw(env, rules->mass);
    m->body_mass[body] = factor * nominal->body_mass[body];
    mju_scl3(m->body_inertia + 3 * body, nominal->body_inertia + 3 * body, factor);
  }
  mj_setConst(m, env->data);
  m->stat = nominal->stat;
  mj_resetData(m, env->data);
}

static void scatter_joint(hmp_environment *env, const hmp_rules *rules, ptrdiff_t joint) {
  const mjModel *m = env->model;
  const int type = m->jnt_type[joint];
  double *position = env->data->qpos + m->jnt_qposadr[joint];
  double shift[3] = {};
  // A free body moves over the ground, and stays at its height.
  for (int i = 0; i < (int[]){2, 3, 1, 1}[type]; i++)
    shift[i] = rules->position_noise[joint] * hmp_uniform(env, -1, 1);
  if (type == mjJNT_BALL)
    mju_quatIntegrate(position, shift, 1);
  else
    mju_addTo(position, shift, type == mjJNT_FREE ? 2 : 1);
  if (type > mjJNT_BALL && m->jnt_limited[joint])
    *position = mju_clip(*position, m->jnt_range[2 * joint], m->jnt_range[2 * joint + 1]);
  for (int i = 0; i < (int[]){6, 3, 1, 1}[type]; i++)
    env->data->qvel[m->jnt_dofadr[joint] + i] =
        rules->velocity_noise[joint] * hmp_uniform(env, -1, 1);
}

double hmp_ground_penetration(const mjModel *m, mjData *data, int body) {
  mj_kinematics(m, data);
  mj_collision(m, data);
  double deepest = 0;
  for (const mjContact *c = data->contact; c < data->contact + data->ncon; c++)
    for (int side = 0; side < 2 && c->geom[0] >= 0 && c->geom[1] >= 0; side++)
      if (m->body_weldid[m->geom_bodyid[c->geom[side]]] == 0 &&
          m->body_rootid[m->geom_bodyid[c->geom[!side]]] == body)
        deepest = fmax(deepest, -c->dist);
  return deepest;
}

static void place_base(hmp_environment *env, const hmp_rules *rules) {
  double *base = env->data->qpos + env->model->jnt_qposadr[rules->base];
  double turn[4];
  mju_axisAngle2Quat(turn, (double[]){0, 0, 1}, rules->heading_noise * hmp_uniform(env, -1, 1));
  mju_mulQuat(base + 3, turn, base + 3);
  if (rules->stands)
    base[2] += hmp_ground_penetration(env->model, env->data, env->model->jnt_bodyid[rules->base]);
}

static void draw_commands(hmp_environment *env) {
  const hmp_rules *rules = env->fixtures;
  hmp_episode *episode = env->state;
  for (int i = 0; i < rules->command_count; i++)
    episode->commands[i] = draw(env, rules->command_ranges[i]);
}

static void reset(hmp_environment *env) {
  const hmp_rules *rules = env->fixtures;
  randomize(env, rules);
  mju_copy(env->data->qpos, rules->pose, (int)env->model->nq);
  mju_copy(env->data->ctrl, rules->rest_controls, (int)env->model->nu);
  for (int joint = 0; joint < env->model->njnt; joint++) scatter_joint(env, rules, joint);
  if (rules->base >= 0) place_base(env, rules);
  draw_commands(env);
  if (rules->plugin) call(rules->plugin->reset, env);
}

static void act(hmp_environment *env) {
  const hmp_rules *rules = env->fixtures;
  hmp_episode *episode = env->state;
  mju_copy(env->data->ctrl, rules->rest_controls, (int)env->model->nu);
  for (int i = 0; i < env->action_size; i++) {
    const double *range = env->ranges[i];
    env->data->ctrl[rules->actuators.ids[i]] = env->action[i];
    episode->action_before[i] = episode->action[i];
    episode->action[i] = 2 * (env->action[i] - range[0]) / (range[1] - range[0]) - 1;
  }
  if (rules->plugin) call(rules->plugin->before_step, env);
}

// The Control Suite's way of stepping leaves positions and velocities up to date.
static void advance(hmp_environment *env) {
  hmp_dmc.advance(env);
}

static void refresh(hmp_environment *env) {
  mj_forward(env->model, env->data);
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  const hmp_rules *rules = env->fixtures;
  for (int i = 0; i < rules->observation_count; i++) {
    hmp_observe_group(out, rules->observations[i].name, NULL, 0);
    out->size += hmp_signal_values(&rules->observations[i], env, out->values + out->size);
  }
}

// Everything is judged by the commands that the step was taken under.
static void judge(hmp_environment *env) {
  const hmp_rules *rules = env->fixtures;
  hmp_episode *episode = env->state;
  if (rules->plugin) call(rules->plugin->after_step, env);
  for (int i = 0; i < env->term_count; i++) env->terms[i] = hmp_term_value(&rules->terms[i], env);
  episode->succeeded = env->limits.has_success && hmp_condition_share(&rules->success, env) == 1;
  for (int i = 0; i < rules->termination_count; i++)
    episode->terminations |= (hmp_condition_share(&rules->terminations[i], env) > 0) << i;
  if (env->elapsed % rules->command_steps == 0) draw_commands(env);
}

static double reward(const hmp_environment *env) {
  return mju_sum(env->terms, ((const hmp_rules *)env->fixtures)->reward_count);
}

static bool terminated(const hmp_environment *env) {
  return ((const hmp_episode *)env->state)->terminations != 0;
}

static bool succeeded(const hmp_environment *env) {
  return ((const hmp_episode *)env->state)->succeeded != 0;
}

const char *hmp_task_file_ending(const hmp_environment *env) {
  if (env->domain != &hmp_task_file || !terminated(env)) return NULL;
  const hmp_rules *rules = env->fixtures;
  return rules->terminations[__builtin_ctz(((const hmp_episode *)env->state)->terminations)]
      .signal.name;
}

static const char ANYMAL_RUN[] = {
#embed "anymal-run.yaml"
    , 0};

static const char ANYMAL_TRACK[] = {
#embed "anymal-track.yaml"
    , 0};

const hmp_domain hmp_task_file = {
    .suite = &hmp_task_files,
    .state_size = sizeof(hmp_episode),
    .reset = reset,
    .observe = observe,
    .after_step = judge,
    .reward = reward,
    .terminated = terminated,
    .succeeded = succeeded,
    .tasks = (const hmp_task[]){{"anymal-run", .details = ANYMAL_RUN, .sizes = {48, 12}},
                                {"anymal-track", .details = ANYMAL_TRACK, .sizes = {51, 12}},
                                {}},
};

const hmp_suite hmp_task_files = {
    .folder = "anymal_c",
    .act = act,
    .advance = advance,
    .refresh = refresh,
    .domains = (const hmp_domain *const[]){&hmp_task_file, NULL},
};
