// The arm: its actions, its steps and what is observed of the scene.
#include "actor/tasks/metaworld/sawyer.h"

static const mw_box TARGET_LIMITS = {{-0.5, 0.4, 0.05}, {0.5, 1, 0.5}};
static const mw_box OBSERVED_HAND = {{-0.525, 0.348, -0.0525}, {0.525, 1.025, 0.7}};
static const double METRES_PER_ACTION = 0.01, WIDEST_OPENING = 0.1;

static int look_up(const hmp_environment *env, mw_part part, const char **missing) {
  const int id = part.name ? mj_name2id(env->model, (int)part.type, part.name) : -1;
  if (part.name && id < 0) *missing = part.name;
  return id;
}

static bool look_up_parts(hmp_environment *env, hmp_error *error) {
  const mw_task *task = env->task->details;
  mw_fixtures *ids = env->fixtures;
  const char *missing = NULL;
  for (int i = 0; i < 2; i++) {
    const mw_object *object = i ? &task->other : &task->object;
    ids->positions[i] = look_up(env, object->position, &missing);
    ids->orientations[i] = look_up(env, object->orientation, &missing);
  }
  for (int i = 0; i < MW_MAX_PARTS; i++) ids->parts[i] = look_up(env, task->parts[i], &missing);
  ids->marker = look_up(env, (mw_part){mjOBJ_SITE, task->marker}, &missing);
  ids->fixture = look_up(env, (mw_part){mjOBJ_BODY, task->fixture}, &missing);
  ids->joint = look_up(env, (mw_part){mjOBJ_JOINT, task->joint}, &missing);
  ids->held_geom = look_up(env, (mw_part){mjOBJ_GEOM, task->held_geom}, &missing);
  return !missing || HMP_FAIL(error, "the model of %s lacks '%s'", env->task->name, missing);
}

bool hmp_mw_open(hmp_environment *env, hmp_error *error) {
  mjModel *model = env->model;
  env->action_size = env->domain->sizes.actions;
  for (int i = 0; i < env->action_size; i++) mju_copy(env->ranges[i], (double[]){-1, 1}, 2);
  // Solving the arm and the objects as one problem would stop elsewhere than upstream's solver
  // does.
  model->opt.disableflags &= ~mjDSBL_ISLAND;
  // The hand is welded onto its target, not at the distance that the two have in the model.
  static const double WELD[mjNEQDATA] = {[6] = -1, [10] = 5};
  for (long i = 0; i < model->neq; i++)
    if (model->eq_type[i] == mjEQ_WELD) mju_copy(model->eq_data + mjNEQDATA * i, WELD, mjNEQDATA);
  env->fixtures = hmp_allocate(
      1, sizeof(mw_fixtures) + sizeof(double) * mj_stateSize(model, mjSTATE_INTEGRATION));
  return look_up_parts(env, error);
}

void hmp_mw_command(hmp_environment *env, vec target, double grip) {
  vec_store(env->data->mocap_pos, target);
  mju_copy4(env->data->mocap_quat, (double[]){1, 0, 1, 0});  // pointing down
  env->data->ctrl[0] = grip;
  env->data->ctrl[1] = -grip;
}

static void act(hmp_environment *env) {
  const mw_task *task = env->task->details;
  double target[3];
  for (int i = 0; i < 3; i++)
    target[i] = env->data->mocap_pos[i] + METRES_PER_ACTION * env->action[i];
  const vec lowest = task->lowest ? *task->lowest : TARGET_LIMITS.low;
  hmp_mw_command(env, clamped(vec_load(target), lowest, TARGET_LIMITS.high), env->action[3]);
}

// Upstream ends with a whole forward pass, but tasks read only positions of it.
static void advance(hmp_environment *env) {
  for (int i = 0; i < env->substeps; i++) mj_step(env->model, env->data);
  mj_kinematics(env->model, env->data);
}

static void refresh(hmp_environment *env) {
  mj_forward(env->model, env->data);
}

static vec position_of(const mjData *d, mjtObj type, long id) {
  if (id < 0) return (vec){};
  const double *all = type == mjOBJ_SITE   ? d->site_xpos
                      : type == mjOBJ_GEOM ? d->geom_xpos
                                           : d->xpos;
  return vec_load(all + 3 * id);
}

// As (x, y, z, w). Of the two signs, SciPy's is the one that makes the largest component positive.
static void quaternion_of_matrix(double q[4], const double m[3][3]) {
  const double trace = m[0][0] + m[1][1] + m[2][2];
  int largest = 0;
  for (int i = 1; i < 3; i++)
    if (m[i][i] > m[largest][largest]) largest = i;
  const double skew[] = {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]};
  if (trace > m[largest][largest]) {
    mju_copy3(q, skew);
    q[3] = 1 + trace;
  } else {
    for (int i = 0; i < 3; i++) q[i] = m[i][largest] + m[largest][i];
    q[largest] += 1 - trace;
    q[3] = skew[largest];
  }
  mju_normalize4(q);
}

static void read_orientation(double q[4], const mjData *d, mjtObj type, long id) {
  if (id < 0) return;
  const double *all = type == mjOBJ_SITE   ? d->site_xmat
                      : type == mjOBJ_GEOM ? d->geom_xmat
                                           : d->xmat;
  if (type == mjOBJ_BODY)
    mju_copy4(q, d->xquat + 4 * id);
  else
    quaternion_of_matrix(q, (const double (*)[3])(all + 9 * id));
}

static vec read_object(const hmp_environment *env, const mw_object *object, int index,
                       double q[4]) {
  const mw_fixtures *ids = env->fixtures;
  read_orientation(q, env->data, object->orientation.type, ids->orientations[index]);
  return plus(position_of(env->data, object->position.type, ids->positions[index]), object->offset);
}

static vec arm_part(const hmp_environment *env, int named) {
  return position_of(env->data, env->domain->named[named].type, env->ids[named]);
}

void hmp_mw_sense(const hmp_environment *env) {
  const mw_task *task = env->task->details;
  const mw_fixtures *ids = env->fixtures;
  mw_scene *s = env->state;
  const vec tips = plus(arm_part(env, MW_TIPS), arm_part(env, MW_TIPS + 1));
  s->tcp = (vec){tips.x / 2, tips.y / 2, tips.z / 2};
  s->left_pad = arm_part(env, MW_PADS);
  s->right_pad = arm_part(env, MW_PADS + 1);
  for (int i = 0; i < MW_MAX_PARTS; i++)
    s->parts[i] = position_of(env->data, task->parts[i].type, ids->parts[i]);
  if (task->joint) s->joint = env->data->qpos[env->model->jnt_qposadr[ids->joint]];

  mw_frame *now = &s->now;
  now->hand = clamped(arm_part(env, MW_HAND), OBSERVED_HAND.low, OBSERVED_HAND.high);
  now->opening =
      fmin(distance(arm_part(env, MW_CLAWS), arm_part(env, MW_CLAWS + 1)) / WIDEST_OPENING, 1);
  now->object = read_object(env, &task->object, 0, now->orientation);
  now->other = read_object(env, &task->other, 1, now->other_orientation);
  if (task->crank > 0)
    now->object =
        plus(now->object, (vec){task->crank * sin(s->joint), -task->crank * cos(s->joint), 0});
}

static void observe_point(hmp_observation *out, const char *name, vec point) {
  hmp_observe_group(out, name, (double[]){point.x, point.y, point.z}, 3);
}

static void observe_frame(hmp_observation *out, const mw_frame *frame, const char *const names[]) {
  observe_point(out, names[0], frame->hand);
  hmp_observe_group(out, names[1], &frame->opening, 1);
  observe_point(out, names[2], frame->object);
  hmp_observe_group(out, names[3], frame->orientation, 4);
  observe_point(out, names[4], frame->other);
  hmp_observe_group(out, names[5], frame->other_orientation, 4);
}

// Upstream also clips the goal, to a box that no reset leaves.
void hmp_mw_observe(const hmp_environment *env, hmp_observation *out) {
  static const char *const NOW[] = {"hand",         "gripper",     "object1_pos",
                                    "object1_quat", "object2_pos", "object2_quat"};
  static const char *const BEFORE[] = {"previous_hand",        "previous_gripper",
                                       "previous_object1_pos", "previous_object1_quat",
                                       "previous_object2_pos", "previous_object2_quat"};
  const mw_scene *s = env->state;
  observe_frame(out, &s->now, NOW);
  observe_frame(out, &s->before, BEFORE);
  observe_point(out, "goal", s->goal);
}

static double force_between(const mjData *d, int a, int b) {
  double force = 0;
  for (const mjContact *c = d->contact; c < d->contact + d->ncon; c++)
    if (c->efc_address >= 0 &&
        ((c->geom[0] == a && c->geom[1] == b) || (c->geom[0] == b && c->geom[1] == a)))
      force += d->efc_force[c->efc_address];
  return force;
}

// The only reader of forces, so it pays for them itself.
static bool pads_press_on(const hmp_environment *env, int geom) {
  mj_forward(env->model, env->data);
  return force_between(env->data, env->ids[MW_PAD_GEOMS], geom) > 0 &&
         force_between(env->data, env->ids[MW_PAD_GEOMS + 1], geom) > 0;
}

double hmp_mw_reward(const hmp_environment *env) {
  const mw_task *task = env->task->details;
  const mw_fixtures *ids = env->fixtures;
  mw_scene *s = env->state;
  s->before = s->now;
  s->grip = env->action[3];
  hmp_mw_sense(env);
  const mw_outcome outcome = task->evaluate(s);
  s->succeeded = outcome.succeeded && (!task->held_geom || pads_press_on(env, ids->held_geom));
  return outcome.reward;
}

bool hmp_mw_succeeded(const hmp_environment *env) {
  const mw_scene *s = env->state;
  return s->succeeded;
}

const hmp_suite hmp_metaworld = {
    .folder = "metaworld",
    .limits = {.episode_steps = 500, .max_reward = MW_FULL_REWARD},
    .act = act,
    .action_names = (const char *const[]){"x", "y", "z", "grip"},
    .advance = advance,
    .refresh = refresh,
    .domains = (const hmp_domain *const[]){&hmp_mw_reaching, &hmp_mw_pushing, &hmp_mw_picking,
                                           &hmp_mw_plates, &hmp_mw_buttons, &hmp_mw_coffee,
                                           &hmp_mw_doors, &hmp_mw_sliding, &hmp_mw_handles,
                                           &hmp_mw_turning, &hmp_mw_fitting, &hmp_mw_tools, NULL},
};
