// The sections of a task file that need its compiled model.
#include "actor/tasks/file/rules.h"

#include <string.h>

enum { LONGEST_EPISODE = 1000000 };
static const double LARGEST = 1e9;

typedef struct {
  hmp_yaml *y;
  hmp_environment *env;
  const mjModel *m;
  hmp_rules *rules;
} reader;

// {JOINTS: NUMBER...}, into an array by joint. One number stands for every joint that is not free.
static bool read_by_joint(const reader *r, int node, double *by_joint, double low) {
  if (hmp_yaml_type(r->y, node) == YAML_SCALAR_NODE && !hmp_yaml_is_blank(r->y, node)) {
    for (int joint = 0; joint < r->m->njnt; joint++)
      if (r->m->jnt_type[joint] != mjJNT_FREE &&
          !hmp_yaml_number(r->y, node, &by_joint[joint], low, LARGEST))
        return false;
    return true;
  }
  const yaml_node_pair_t *pairs = NULL;
  const int count = hmp_yaml_pairs(r->y, node, &pairs, HMP_MAX_PARTS);
  for (int i = 0; i < count; i++) {
    hmp_parts joints;
    if (!hmp_objects_read(&joints, r->y, pairs[i].key, (hmp_objects){r->m, .type = mjOBJ_JOINT}))
      return false;
    for (int j = 0; j < joints.count; j++)
      if (!hmp_yaml_number(r->y, pairs[i].value, &by_joint[joints.ids[j]], low, LARGEST))
        return false;
  }
  return count >= 0;
}

static bool read_angles(const reader *r, int node) {
  const mjModel *m = r->m;
  double *angles = HMP_NEW(double, m->njnt + 1);
  mju_fill(angles, NAN, (int)m->njnt);
  bool ok = read_by_joint(r, node, angles, -LARGEST);
  for (ptrdiff_t joint = 0; ok && joint < m->njnt; joint++) {
    if (isnan(angles[joint])) continue;
    const double *range = m->jnt_range + 2 * joint;
    const char *name = mj_id2name(m, mjOBJ_JOINT, (int)joint);
    r->rules->pose[m->jnt_qposadr[joint]] = angles[joint];
    if (m->jnt_type[joint] <= mjJNT_BALL)
      ok = HMP_FAIL(r->y->error, "pose: '%s' is no hinge or slide; use a keyframe", name);
    else if (m->jnt_limited[joint] && !(angles[joint] >= range[0] && angles[joint] <= range[1]))
      ok = HMP_FAIL(r->y->error, "pose: '%s' goes from %g to %g (radians or metres), not to %g",
                    name, range[0], range[1], angles[joint]);
  }
  free(angles);
  return ok;
}

static bool read_pose(const reader *r, int keyframe, int angles, int height) {
  const mjModel *m = r->m;
  hmp_rules *rules = r->rules;
  hmp_parts keys = {};
  if (keyframe && !hmp_objects_read(&keys, r->y, keyframe, (hmp_objects){m, .type = mjOBJ_KEY}))
    return false;
  mju_copy(rules->pose, keyframe ? m->key_qpos + m->nq * keys.ids[0] : m->qpos0, (int)m->nq);
  if (!read_angles(r, angles)) return false;
  rules->stands = hmp_yaml_type(r->y, height) != YAML_NO_NODE;
  if (height && rules->base < 0)
    return HMP_FAIL(r->y->error, "height needs a free joint, which `free_base: true` adds");
  if (height &&
      !hmp_yaml_number(r->y, height, &rules->pose[m->jnt_qposadr[rules->base] + 2], -1e3, 1e3))
    return false;
  mjData *data = r->env->data;
  mju_copy(data->qpos, rules->pose, (int)m->nq);
  mj_fwdPosition(m, data);
  for (ptrdiff_t a = 0; a < m->nu; a++) {
    const double *bias = m->actuator_biasprm + mjNBIAS * a;
    if (hmp_is_servo(m, a))  // the control at which it exerts no force
      rules->rest_controls[a] =
          -(bias[0] + bias[1] * data->actuator_length[a]) / m->actuator_gainprm[mjNGAIN * a];
  }
  return true;
}

// `given` is NaN where it was not.
static bool add_action(const reader *r, ptrdiff_t actuator, const double given[2], double offset) {
  const mjModel *m = r->m;
  hmp_parts *actuators = &r->rules->actuators;
  const char *name = mj_id2name(m, mjOBJ_ACTUATOR, (int)actuator);
  for (int i = 0; i < actuators->count; i++)
    if (actuators->ids[i] == actuator)
      return HMP_FAIL(r->y->error, "'%s' is an action twice", name);
  if (actuators->count == HMP_MAX_ACTIONS)
    return HMP_FAIL(r->y->error, "more than %d actions", HMP_MAX_ACTIONS);
  if (offset > 0 && !hmp_is_servo(m, actuator))
    return HMP_FAIL(r->y->error, "offset is for position servos, and '%s' is none; see `servos`",
                    name);
  double *range = r->env->ranges[actuators->count];
  const double *own = m->actuator_ctrlrange + 2 * actuator;
  const bool limited = m->actuator_ctrllimited[actuator];
  for (int side = 0; side < 2; side++) {
    range[side] = offset > 0        ? r->rules->rest_controls[actuator] + (side ? offset : -offset)
                  : isnan(given[0]) ? own[side]
                                    : given[side];
    if (limited) range[side] = mju_clip(range[side], own[0], own[1]);
  }
  actuators->ids[actuators->count++] = (int)actuator;
  return range[0] < range[1] ||
         HMP_FAIL(r->y->error,
                  "the actuator '%s' has no range to act in; give its action a range%s", name,
                  hmp_is_servo(m, actuator) ? " or an offset" : "");
}

#define ACTION_KEYS(X) X(actuators) X(range) X(offset)
static bool read_action_group(const reader *r, int node) {
  HMP_READ_FIELDS(ACTION_KEYS, keys, r->y, node);
  hmp_parts actuators;
  double range[2] = {NAN, NAN};
  double offset = 0;
  if (keys.range && keys.offset)
    return HMP_FAIL(r->y->error, "give a range or an offset, not both");
  if (!hmp_yaml_range(r->y, keys.range, range, -LARGEST, LARGEST) ||
      !hmp_yaml_number(r->y, keys.offset, &offset, 1e-9, LARGEST) ||
      !hmp_objects_read(&actuators, r->y, keys.actuators,
                        (hmp_objects){r->m, .type = mjOBJ_ACTUATOR}))
    return false;
  for (int i = 0; i < actuators.count; i++)
    if (!add_action(r, actuators.ids[i], range, offset)) return false;
  return true;
}

static bool read_actions(const reader *r, int node) {
  if (r->m->nu == 0) return HMP_FAIL(r->y->error, "the model has no actuator; `servos` adds them");
  if (r->m->nu != r->m->nactuator || r->m->nu != r->m->nout)
    return HMP_FAIL(r->y->error,
                    "each of the model's actuators must have one control and one force");
  const int *items = NULL;
  const int count = hmp_yaml_items(r->y, &node, &items);
  for (int i = 0; i < HMP_MAX(count, 1); i++)
    if (!read_action_group(r, count ? items[i] : 0)) return false;
  r->env->action_size = r->rules->actuators.count;
  r->env->actuators = r->rules->actuators.ids;
  return true;
}

static bool read_commands(const reader *r, int node) {
  hmp_rules *rules = r->rules;
  const yaml_node_pair_t *pairs = NULL;
  const int count = hmp_yaml_pairs(r->y, node, &pairs, HMP_MAX_COMMANDS);
  for (int i = 0; i < count; i++, rules->command_count++)
    if (!hmp_read_label(rules->command_names[i], r->y, pairs[i].key) ||
        !hmp_yaml_range(r->y, pairs[i].value, rules->command_ranges[i], -LARGEST, LARGEST))
      return false;
  return count >= 0;
}

// A mapping names them, and a list leaves them the names of their kinds.
static bool read_observations(const reader *r, int node) {
  const yaml_node_pair_t *pairs = NULL;
  const int *items = NULL;
  const bool named = hmp_yaml_type(r->y, node) == YAML_MAPPING_NODE;
  const int count = named ? hmp_yaml_pairs(r->y, node, &pairs, HMP_MAX_GROUPS)
                          : hmp_yaml_items(r->y, &node, &items);
  if (count == 0 || count > HMP_MAX_GROUPS)
    return HMP_FAIL(r->y->error, "a task needs from 1 to %d observations", HMP_MAX_GROUPS);
  for (int i = 0, size = 0; i < count; i++) {
    hmp_signal *signal = &r->rules->observations[r->rules->observation_count++];
    if ((named && !hmp_read_label(signal->name, r->y, pairs[i].key)) ||
        !hmp_signal_read(signal, NULL, r->y, named ? pairs[i].value : items[i], r->env))
      return false;
    size += signal->size;
    if (size > HMP_MAX_OBSERVATION)
      return HMP_FAIL(r->y->error, "more than %d values to observe", HMP_MAX_OBSERVATION);
  }
  return count > 0;
}

// Appends to `terms`, which has room for `most`.
static bool read_named(const reader *r, int node, const char *prefix, hmp_term *terms, int *count,
                       int most, typeof(hmp_term_read) *read) {
  const yaml_node_pair_t *pairs = NULL;
  const int more = hmp_yaml_pairs(r->y, node, &pairs, most - *count);
  for (int i = 0; i < more; i++) {
    hmp_term *term = &terms[(*count)++];
    char label[HMP_TERM_NAME_SIZE];
    if (!hmp_read_label(label, r->y, pairs[i].key)) return false;
    snprintf(term->signal.name, sizeof term->signal.name, "%.7s%.32s", prefix, label);
    for (const hmp_term *other = terms; other < term; other++)
      if (!strcmp(other->signal.name, term->signal.name))
        return HMP_FAIL(r->y->error, "%s is set twice", label);
    if (!read(term, r->y, pairs[i].value, r->env)) return false;
  }
  return more >= 0;
}

static bool read_terms(const reader *r, int rewards, int metrics) {
  hmp_rules *rules = r->rules;
  hmp_environment *env = r->env;
  if (!read_named(r, rewards, HMP_SUMMED_TERM, rules->terms, &env->term_count, HMP_MAX_TERMS,
                  hmp_term_read))
    return false;
  rules->reward_count = env->term_count;
  double highest = 0;
  for (int i = 0; i < rules->reward_count; i++) highest += hmp_term_highest(&rules->terms[i]);
  env->limits.max_reward = fmax(0, highest);  // an episode may also end, and so lose no more
  if (rules->reward_count == 0) return HMP_FAIL(r->y->error, "a task needs rewards");
  for (int i = 0; i < HMP_MAX_TERMS; i++) env->term_names[i] = rules->terms[i].signal.name;
  return read_named(r, metrics, HMP_AVERAGED_TERM, rules->terms, &env->term_count, HMP_MAX_TERMS,
                    hmp_term_read);
}

#define RESET_KEYS(X) X(joint_position) X(joint_velocity) X(heading)
static bool read_reset(const reader *r, int node) {
  HMP_READ_FIELDS(RESET_KEYS, keys, r->y, node);
  return read_by_joint(r, keys.joint_position, r->rules->position_noise, 0) &&
         read_by_joint(r, keys.joint_velocity, r->rules->velocity_noise, 0) &&
         hmp_yaml_number(r->y, keys.heading, &r->rules->heading_noise, 0, 2 * M_PI) &&
         (!keys.heading || r->rules->base >= 0 ||
          HMP_FAIL(r->y->error, "heading needs a free joint"));
}

#define RANDOMIZE_KEYS(X) X(mass) X(friction) X(gains)
static bool read_randomize(const reader *r, int node) {
  HMP_READ_FIELDS(RANDOMIZE_KEYS, keys, r->y, node);
  hmp_rules *rules = r->rules;
  double *ranges[] = {rules->mass, rules->friction, rules->gains};
  for (int i = 0; i < HMP_LENGTH(ranges); i++) {
    mju_fill(ranges[i], 1, 2);
    if (!hmp_yaml_range(r->y, keys.nodes[i], ranges[i], 0.01, 100)) return false;
  }
  return true;
}

static bool read_steps(const reader *r, int node, int *steps, double seconds) {
  const double period = r->m->opt.timestep * r->env->substeps;
  if (!hmp_yaml_number(r->y, node, &seconds, period, LONGEST_EPISODE * period)) return false;
  *steps = (int)fmin(fmax(1, round(seconds / period)), LONGEST_EPISODE);
  return true;
}

static bool read_sections(hmp_yaml *y, void *environment) {
  hmp_environment *env = environment;
  hmp_rules *rules = env->fixtures;
  const reader *r = &(reader){y, env, env->model, rules};
  HMP_READ_FIELDS(HMP_SECTIONS, in, y, HMP_YAML_ROOT);
  double period = 0;
  if (!hmp_read_control_period(y, in.control_period, env->model->opt.timestep, &period,
                               &env->substeps))
    return false;
  env->limits.has_success = !hmp_yaml_is_blank(y, in.success);
  env->limits.terminates = !hmp_yaml_is_blank(y, in.terminations);
  return read_steps(r, in.episode_seconds, &env->limits.episode_steps, 1000 * period) &&
         read_steps(r, in.command_seconds, &rules->command_steps, INFINITY) &&
         read_pose(r, in.keyframe, in.pose, in.height) && read_actions(r, in.actions) &&
         read_commands(r, in.commands) && read_observations(r, in.observations) &&
         read_terms(r, in.rewards, in.metrics) &&
         read_named(r, in.terminations, "", rules->terminations, &rules->termination_count,
                    HMP_MAX_CONDITIONS, hmp_condition_read) &&
         (!env->limits.has_success || hmp_condition_read(&rules->success, y, in.success, env)) &&
         read_reset(r, in.reset) && read_randomize(r, in.randomize);
}

static hmp_rules *new_rules(const mjModel *m) {
  const size_t count = m->nq + m->nu + 2 * m->njnt;
  hmp_rules *rules = hmp_allocate(1, sizeof *rules + sizeof(double) * count);
  rules->pose = rules->numbers;
  rules->rest_controls = rules->pose + m->nq;
  rules->position_noise = rules->rest_controls + m->nu;
  rules->velocity_noise = rules->position_noise + m->njnt;
  rules->base = hmp_first_free_joint(m);
  return rules;
}

bool hmp_rules_read(hmp_environment *env, const char *text, const char *source,
                    const hmp_plugin_table *plugin, hmp_error *error) {
  hmp_rules *rules = env->fixtures = new_rules(env->model);
  rules->plugin = plugin;
  return hmp_yaml_read(text, strlen(text), source, read_sections, env, error) &&
         (rules->observation_count > 0 || HMP_FAIL(error, "%s is empty", source));
}
