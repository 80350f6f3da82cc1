// What a task file can read off its simulation.
#include "actor/tasks/file/signals.h"

static const hmp_rules *rules_of(const hmp_environment *env) {
  return env->fixtures;
}

static const hmp_episode *episode_of(const hmp_environment *env) {
  return env->state;
}

static int copy(double *out, const double *values, int count) {
  mju_copy(out, values, count);
  return count;
}

static int one(double *out, double value) {
  *out = value;
  return 1;
}

static int joint_position(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  const int joint = s->parts.ids[part];
  return copy(out, env->data->qpos + env->model->jnt_qposadr[joint],
              (int[]){7, 4, 1, 1}[env->model->jnt_type[joint]]);
}

static int joint_offset(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  const int count = joint_position(env, s, part, out);
  mju_subFrom(out, rules_of(env)->pose + env->model->jnt_qposadr[s->parts.ids[part]], count);
  return count;
}

static int joint_angle(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  const double angle = env->data->qpos[env->model->jnt_qposadr[s->parts.ids[part]]];
  return copy(out, (double[]){cos(angle), sin(angle)}, 2);
}

static int joint_velocity(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  const int joint = s->parts.ids[part];
  return copy(out, env->data->qvel + env->model->jnt_dofadr[joint],
              (int[]){6, 3, 1, 1}[env->model->jnt_type[joint]]);
}

static int sensor(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  const int id = s->parts.ids[part];
  return copy(out, env->data->sensordata + env->model->sensor_adr[id],
              HMP_MIN(env->model->sensor_dim[id], HMP_MAX_OBSERVATION));
}

typedef struct {
  const double *position, *rotation;
  int body;
} frame;

// A body's, or a site's.
static frame frame_of(const hmp_environment *env, ptrdiff_t id) {
  const mjData *d = env->data;
  const ptrdiff_t site = id - env->model->nbody;
  return site < 0 ? (frame){d->xpos + 3 * id, d->xmat + 9 * id, (int)id}
                  : (frame){d->site_xpos + 3 * site, d->site_xmat + 9 * site,
                            env->model->site_bodyid[site]};
}

// A vector of the world, along the axes of the signal's `relative_to` or else of `usual`.
static int express(const hmp_environment *env, const hmp_signal *s, int usual, const double *vector,
                   double *out) {
  double turned[3];
  mju_mulMatTVec3(turned, frame_of(env, s->relative_to < 0 ? usual : s->relative_to).rotation,
                  vector);
  int count = 0;
  for (int axis = 0; axis < 3; axis++)
    if (s->axes >> axis & 1) out[count++] = turned[axis];
  return count;
}

static int position(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  double offset[3];
  mju_sub3(offset, frame_of(env, s->parts.ids[part]).position,
           frame_of(env, HMP_MAX(s->relative_to, 0)).position);
  return express(env, s, 0, offset, out);
}

static int height(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  return one(out, frame_of(env, s->parts.ids[part]).position[2]);
}

static int orientation(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  const double *r = frame_of(env, s->parts.ids[part]).rotation;
  const int count = express(env, s, 0, (double[]){r[0], r[3], r[6]}, out);
  return count + express(env, s, 0, (double[]){r[2], r[5], r[8]}, out + count);
}

static int up(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  return express(env, s, s->parts.ids[part], (double[]){0, 0, 1}, out);
}

static int upright(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  return one(out, frame_of(env, s->parts.ids[part]).rotation[HMP_ZZ]);
}

// Of a point that moves with a body: angular, then linear, in the world.
static void velocity_at(const hmp_environment *env, int body, const double *point, double out[6]) {
  mju_transformSpatial(out, env->data->cvel + 6L * body, 0, point,
                       env->data->subtree_com + 3L * env->model->body_rootid[body], NULL);
}

static int velocity(const hmp_environment *env, const hmp_signal *s, int id, int half,
                    double *out) {
  const frame f = frame_of(env, id);
  double both[6];
  velocity_at(env, f.body, f.position, both);
  return express(env, s, id, both + 3L * half, out);
}

static int angular_velocity(const hmp_environment *env, const hmp_signal *s, int part,
                            double *out) {
  return velocity(env, s, s->parts.ids[part], 0, out);
}

static int linear_velocity(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  return velocity(env, s, s->parts.ids[part], 1, out);
}

static int distance(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  return part ? 0
              : one(out, mju_dist3(frame_of(env, s->parts.ids[0]).position,
                                   frame_of(env, s->parts.ids[1]).position));
}

// The fastest that a body or a geom slides where it touches anything; negative if it does not.
static double sliding(const hmp_environment *env, int solid) {
  const mjModel *m = env->model;
  double fastest = -1;
  for (const mjContact *c = env->data->contact; c < env->data->contact + env->data->ncon; c++) {
    if (c->exclude || c->geom[0] < 0 || c->geom[1] < 0) continue;
    const int bodies[] = {m->geom_bodyid[c->geom[0]], m->geom_bodyid[c->geom[1]]};
    if (solid != bodies[0] && solid != bodies[1] && solid != m->nbody + c->geom[0] &&
        solid != m->nbody + c->geom[1])
      continue;
    double both[2][6];
    for (int side = 0; side < 2; side++) velocity_at(env, bodies[side], c->pos, both[side]);
    mju_subFrom3(both[0] + 3, both[1] + 3);
    fastest = fmax(fastest,
                   hypot(mju_dot3(both[0] + 3, c->frame + 3), mju_dot3(both[0] + 3, c->frame + 6)));
  }
  return fastest;
}

static int contact(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  return one(out, sliding(env, s->parts.ids[part]) >= 0);
}

static int slip(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  return one(out, fmax(0, sliding(env, s->parts.ids[part])));
}

static double phase_angle(const hmp_environment *env, double period, double phase) {
  return 2 * M_PI * (env->elapsed * env->substeps * env->model->opt.timestep / period + phase);
}

static int clock_hand(const hmp_environment *env, const hmp_signal *s, int, double *out) {
  const double angle = phase_angle(env, s->number, 0);
  return copy(out, (double[]){cos(angle), sin(angle)}, 2);
}

static int gait(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  const double due = sin(phase_angle(env, s->number, s->phases[part]));
  return one(out, sliding(env, s->parts.ids[part]) >= 0 ? due : -due);
}

static int last_action(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  return one(out, episode_of(env)->action[s->parts.ids[part]]);
}

static int action_change(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  const int action = s->parts.ids[part];
  return one(out, pow(episode_of(env)->action[action] - episode_of(env)->action_before[action], 2));
}

static int force(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  return one(out, env->data->actuator_force[rules_of(env)->actuators.ids[s->parts.ids[part]]]);
}

// The force over the actuator's limit, or else over what its largest action asks for at rest.
static int effort(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  const mjModel *m = env->model;
  const double *range = env->ranges[s->parts.ids[part]];
  const ptrdiff_t actuator = rules_of(env)->actuators.ids[s->parts.ids[part]];
  const double rest = rules_of(env)->rest_controls[actuator];
  const double most =
      m->actuator_forcelimited[actuator]
          ? fmax(-m->actuator_forcerange[2 * actuator], m->actuator_forcerange[2 * actuator + 1])
          : fabs(m->actuator_gainprm[mjNGAIN * actuator]) * fmax(range[1] - rest, rest - range[0]);
  return one(out, pow(env->data->actuator_force[actuator] / fmax(most, mjMINVAL), 2));
}

static int command(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  return one(out, episode_of(env)->commands[s->parts.ids[part]]);
}

static int constant(const hmp_environment *, const hmp_signal *s, int, double *out) {
  return one(out, s->number);
}

static int from_plugin(const hmp_environment *env, const hmp_signal *s, int part, double *out) {
  const hmp_plugin_signal *theirs = &rules_of(env)->plugin->signals[s->parts.ids[part]];
  const hmp_plugin_environment view = hmp_plugin_view(env);
  theirs->read(&view, out);
  return theirs->size;
}

static const hmp_signal_kind KINDS[] = {
    {"joint_position", HMP_OF_JOINTS, .read = joint_position},
    {"joint_offset", HMP_OF_JOINTS, .read = joint_offset},
    {"joint_angle", HMP_OF_JOINTS, joint_angle, .limits = {-1, 1}},
    {"joint_velocity", HMP_OF_JOINTS, .read = joint_velocity},
    {"sensor", HMP_OF_SENSORS, .read = sensor},
    {"position", HMP_OF_FRAMES, position, .takes = HMP_TAKES_AXES | HMP_TAKES_FRAME},
    {"height", HMP_OF_FRAMES, .read = height},
    {"orientation", HMP_OF_FRAMES, orientation, HMP_TAKES_AXES | HMP_TAKES_FRAME, {-1, 1}},
    {"up", HMP_OF_FRAMES, up, HMP_TAKES_AXES, {-1, 1}},
    {"upright", HMP_OF_FRAMES, upright, .limits = {-1, 1}},
    {"linear_velocity", HMP_OF_FRAMES, linear_velocity, .takes = HMP_TAKES_AXES | HMP_TAKES_FRAME},
    {"angular_velocity", HMP_OF_FRAMES, angular_velocity,
     .takes = HMP_TAKES_AXES | HMP_TAKES_FRAME},
    {"distance", HMP_OF_PAIR, distance, .limits = {0, INFINITY}},
    {"contact", HMP_OF_SOLIDS, contact, .limits = {0, 1}},
    {"slip", HMP_OF_SOLIDS, slip, .limits = {0, INFINITY}},
    {"gait", HMP_OF_SOLIDS, gait, HMP_TAKES_PHASES, {-1, 1}},
    {"clock", HMP_OF_NUMBER, clock_hand, .limits = {-1, 1}},
    {"last_action", HMP_OF_ACTIONS, last_action, .limits = {-1, 1}},
    {"action_change", HMP_OF_ACTIONS, action_change, .limits = {0, 4}},
    {"force", HMP_OF_ACTIONS, .read = force},
    {"effort", HMP_OF_ACTIONS, effort, .limits = {0, INFINITY}},
    {"command", HMP_OF_COMMANDS, .read = command},
    {"constant", HMP_OF_NUMBER, .read = constant},
    {"plugin", HMP_OF_PLUGIN, .read = from_plugin},
};

const hmp_signal_kind *hmp_signal_kind_at(int index) {
  return index < HMP_LENGTH(KINDS) ? &KINDS[index] : NULL;
}

int hmp_signal_values(const hmp_signal *signal, const hmp_environment *env, double *values) {
  int count = 0;
  for (int part = 0; part < signal->parts.count && count <= HMP_MAX_OBSERVATION; part++)
    count += signal->kind->read(env, signal, part, values + count);
  return count;
}
