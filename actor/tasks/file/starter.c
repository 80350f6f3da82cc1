// A first task file for a model. A robot that is free to move gets to walk, and one that is fixed
// gets to reach.
#include <stdlib.h>
#include <string.h>

#include "actor/tasks/file/rules.h"
#include "actor/tasks/file/task_file.h"
#include "common/random.h"

static const double GRAVITY = 9.81;

typedef struct {
  FILE *out;
  mjModel *m;
  mjData *d;  // at the pose
  int base;   // the robot's first body that moves
  bool walks, free;
  double height;
} robot;

static void name(const robot *r, const char *before, mjtObj type, int id, const char *after) {
  fputs(before, r->out);
  hmp_yaml_print(mj_id2name(r->m, (int)type, id), r->out);
  fputs(after, r->out);
}

// Of the tree with the most joints.
static int find_base(const mjModel *m) {
  int largest = 0;
  for (int tree = 1; tree < m->ntree; tree++)
    if (m->tree_dofnum[tree] > m->tree_dofnum[largest] &&
        !(m->tree_dofnum[tree] == 6 &&
          m->jnt_type[m->dof_jntid[m->tree_dofadr[tree]]] == mjJNT_FREE))
      largest = tree;
  if (m->nu > 0 && m->actuator_trntype[0] == mjTRN_JOINT)
    largest = m->body_treeid[m->jnt_bodyid[m->actuator_trnid[0]]];
  return m->tree_bodyadr[largest];
}

// Limbs are trees of their own while the trunk is fixed to the world, and an arm is a single one.
static bool looks_legged(const mjModel *m) {
  return m->nu == 0 && m->ntree >= 2 && hmp_first_free_joint(m) < 0;
}

static bool has_ground(const mjModel *m) {
  for (int geom = 0; geom < m->ngeom; geom++)
    if (m->geom_type[geom] == mjGEOM_PLANE || m->geom_type[geom] == mjGEOM_HFIELD) return true;
  return false;
}

// A planar robot has a slide without limits along x, and one along z.
static bool moves_in_a_plane(const robot *r) {
  int slides = 0;
  for (int i = 0; i < r->m->body_jntnum[r->base]; i++) {
    const ptrdiff_t joint = r->m->body_jntadr[r->base] + i;
    slides += r->m->jnt_type[joint] == mjJNT_SLIDE && !r->m->jnt_limited[joint] &&
              r->m->jnt_axis[3 * joint + 1] == 0;
  }
  return slides == 2;
}

static bool compile(robot *r, const char *model, const char *more, hmp_error *error) {
  mj_deleteData(r->d);
  mj_deleteModel(r->m);
  char *text = NULL;
  FILE *out = open_memstream(&text, &(size_t){});
  fputs("model: ", out);
  hmp_yaml_print(model, out);
  fprintf(out, "\n%s", more);
  fclose(out);
  r->m = hmp_task_file_model(&(hmp_task_source){.text = text}, &(bool){}, error);
  r->d = r->m ? mj_makeData(r->m) : NULL;
  free(text);
  if (!r->m) return false;
  if (r->m->njnt == 0)
    return HMP_FAIL(error, "%s has no joint, so there is nothing to control", model);
  r->base = find_base(r->m);
  if (r->m->nkey > 0) mj_resetDataKeyframe(r->m, r->d, 0);
  return true;
}

// Lowers the base to where it first touches, from well above.
static void stand(robot *r) {
  double *z = r->d->qpos + r->m->jnt_qposadr[r->m->body_jntadr[r->base]] + 2;
  const double reach = 2 * r->m->stat.extent;
  double clear = *z + reach;
  for (int steps = 100; steps <= 10000; steps *= 10) {
    *z = clear;
    while (*z > -reach && hmp_ground_penetration(r->m, r->d, r->base) == 0) {
      clear = *z;
      *z -= reach / steps;
    }
  }
  *z = clear;
}

static void write_actions(const robot *r) {
  bool limited = true;
  bool servos = true;
  for (int a = 0; a < r->m->nu; a++) {
    limited &= r->m->actuator_ctrllimited[a];
    servos &= hmp_is_servo(r->m, a);
  }
  if (r->m->nu == 0) {
    // Stiff enough that the robot's weight, at its own size, bends a joint by a fraction of a
    // radian.
    const double size = r->walks ? r->height : r->m->stat.extent;
    const double kp = (r->walks ? 0.6 : 3) * r->m->body_subtreemass[r->base] * GRAVITY * size;
    fprintf(r->out,
            "\n# The model has no actuators. These are PD servos; set the real robot's gains.\n"
            "servos: {joints: all, kp: %.2g, kd: %.2g}\n",
            kp, kp / (r->walks ? 40 : 15));
  }
  fputs(
      "\n# Each group has a `range`, or an `offset` about the pose, or else takes the model's own "
      "range.\nactions:\n",
      r->out);
  fprintf(r->out, "  - {actuators: all%s}\n",
          !servos    ? (limited ? "" : ", range: [-1, 1]")
          : r->walks ? ", offset: 0.5"
                     : ", offset: 1");
}

static void write_joint_observations(const robot *r) {
  fputs("\nobservations:\n", r->out);
  if (r->walks && !r->free) {  // how far it has come must not matter
    const char *before = "  - joint_position: [";
    for (int joint = 0; joint < r->m->njnt; joint++) {
      if (r->m->jnt_bodyid[joint] == r->base && r->m->jnt_type[joint] == mjJNT_SLIDE) continue;
      name(r, before, mjOBJ_JOINT, joint, "");
      before = ", ";
    }
    fputs("]\n", r->out);
  } else {
    fputs("  - joint_position\n", r->out);
  }
  fputs("  - joint_velocity\n  - last_action\n", r->out);
}

static void write_walking(const robot *r) {
  write_joint_observations(r);
  name(r, "  - {height: ", mjOBJ_BODY, r->base, "}\n");
  if (r->free) {
    name(r, "  - {up: ", mjOBJ_BODY, r->base, "}\n");
    name(r, "  - {linear_velocity: ", mjOBJ_BODY, r->base, "}\n");
    name(r, "  - {angular_velocity: ", mjOBJ_BODY, r->base, "}\n");
  }
  // Forwards is the x axis of the base, unless that points up.
  const double *rotation = r->d->xmat + 9L * r->base;
  const int axis = fabs(rotation[6]) < 0.7 ? 0 : 2;
  const double speed = 0.5 * sqrt(GRAVITY * r->height);
  fputs("\n# A step's reward is the weighted sum. Each term is also a metric, as reward_NAME.\n",
        r->out);
  name(r, "rewards:\n  speed: {linear_velocity: ", mjOBJ_BODY, r->base, "");
  fprintf(r->out, ", axes: %c, target: %.2g, shape: linear, margin: %.2g}\n", 'x' + axis, speed,
          1.5 * speed);
  char up[96];
  snprintf(up, sizeof up, ", target: [%.2g, %.2g, %.2g]", round(100 * rotation[6]) / 100 + 0.0,
           round(100 * rotation[7]) / 100 + 0.0, round(100 * rotation[8]) / 100 + 0.0);
  name(r, "  level: {up: ", mjOBJ_BODY, r->base, up);
  fputs(", margin: 0.6, weight: 0.2}\n", r->out);
  if (r->free)
    name(r, "  straight: {angular_velocity: ", mjOBJ_BODY, r->base,
         ", relative_to: world, axes: z, margin: 2, weight: 0.1}\n");
  fputs(
      "  effort: {effort: all, weight: -0.05}\n  smoothness: {action_change: all, weight: -0.05}\n",
      r->out);
  fputs("\n# Reported as mean_NAME, and not rewarded.\n", r->out);
  name(r, "metrics:\n  speed: {linear_velocity: ", mjOBJ_BODY, r->base, "");
  fprintf(r->out, ", axes: %c}\n", 'x' + axis);
  name(r, "\n# Any of these ends an episode.\nterminations:\n  fall: {height: ", mjOBJ_BODY,
       r->base, "");
  fprintf(r->out, ", below: %.2g}\n", 0.5 * r->height);
  name(r, "  tilt: {up: ", mjOBJ_BODY, r->base, up);
  fputs(", shape: norm, above: 1}\n", r->out);
}

// The last body of the robot's longest chain of joints, or a site on it.
static void find_tip(const robot *r, mjtObj *type, int *id) {
  const mjModel *m = r->m;
  int deepest = 0;
  for (int body = r->base; body < m->nbody; body++) {
    int depth = 0;
    for (int b = body; b > 0; b = m->body_parentid[b]) depth += 1 + 100 * m->body_jntnum[b];
    if (m->body_treeid[body] != m->body_treeid[r->base] || depth <= deepest) continue;
    deepest = depth;
    *id = body;
  }
  *type = mjOBJ_BODY;
  for (int site = 0; site < m->nsite && *type == mjOBJ_BODY; site++) {
    if (m->site_bodyid[site] != *id || !mj_id2name(m, mjOBJ_SITE, site)) continue;
    *type = mjOBJ_SITE;
    *id = site;
  }
}

// The middle half of where the tip gets to, with each joint up to a radian from the pose.
static double write_goals(const robot *r, const double *tip) {
  enum { POSES = 400 };
  const mjModel *m = r->m;
  double reached[3][POSES];
  hmp_random random = {1};
  const double *pose = m->nkey ? m->key_qpos : m->qpos0;
  for (int i = 0; i < POSES; i++) {
    for (ptrdiff_t joint = 0; joint < m->njnt; joint++) {
      if (m->jnt_type[joint] <= mjJNT_BALL) continue;
      double *position = r->d->qpos + m->jnt_qposadr[joint];
      *position = pose[m->jnt_qposadr[joint]] + hmp_random_uniform(&random, -1, 1);
      if (m->jnt_limited[joint])
        *position = mju_clip(*position, m->jnt_range[2 * joint], m->jnt_range[2 * joint + 1]);
    }
    mj_kinematics(m, r->d);
    for (int axis = 0; axis < 3; axis++) reached[axis][i] = tip[axis];
  }
  fputs(
      "\n# Drawn anew for each episode. Not every point of this box need be within reach.\n"
      "commands:\n",
      r->out);
  double size = 0.01;
  for (int axis = 0; axis < 3; axis++) {
    hmp_sort(reached[axis], POSES);
    const double low = reached[axis][POSES / 4];
    const double high = reached[axis][3 * POSES / 4];
    fprintf(r->out, "  %c: [%.3f, %.3f]\n", 'x' + axis, low, high);
    size = hypot(size, high - low);
  }
  return size;
}

static void write_reaching(const robot *r) {
  mjtObj type = mjOBJ_BODY;
  int tip = r->base;
  find_tip(r, &type, &tip);
  const double size =
      write_goals(r, (type == mjOBJ_BODY ? r->d->xpos : r->d->site_xpos) + 3L * tip);
  write_joint_observations(r);
  name(r, "  - command\n  - {position: ", type, tip, "}\n");
  fputs("\n# A step's reward is the weighted sum. Each term is also a metric, as reward_NAME.\n",
        r->out);
  name(r, "rewards:\n  near: {position: ", type, tip, ", target: [x, y, z], shape: linear, ");
  fprintf(r->out, "margin: %.2g}\n", 3 * size);
  name(r, "  there: {position: ", type, tip, ", target: [x, y, z], ");
  fprintf(r->out, "margin: %.2g}\n  smoothness: {action_change: all, weight: -0.05}\n", size / 3);
  fputs("\n# Reported as mean_NAME, and not rewarded.\n", r->out);
  name(r, "metrics:\n  distance: {position: ", type, tip, ", target: [x, y, z], shape: norm}\n");
  fputs("\n# An episode succeeds if this holds at any step.\n", r->out);
  name(r, "success: {position: ", type, tip, ", target: [x, y, z], shape: norm, ");
  fprintf(r->out, "below: %.2g}\n", size / 8);
}

static void write_file(robot *r, const char *written, const char *edits) {
  fprintf(r->out,
          "# A first task: %s. `hmp check` tries this file, and `hmp train` learns it.\n"
          "# The manual's page on task files has every key.\nmodel: ",
          r->walks ? "move forwards, and stay up" : "reach for points");
  hmp_yaml_print(written, r->out);
  fprintf(r->out,
          "  # relative to this file\n%scontrol_period: 0.02  # seconds\nepisode_seconds: %d\n",
          edits, r->walks ? 20 : 4);
  fputs("\n# The pose that episodes start from, in radians or metres.\n", r->out);
  if (r->m->nkey > 0) name(r, "keyframe: ", mjOBJ_KEY, 0, "\n");
  name(r, "# pose: {", mjOBJ_JOINT, (int)r->m->njnt - 1, ": 0.3}\n");
  if (r->free && hmp_first_free_joint(r->m) == r->m->body_jntadr[r->base])
    fprintf(r->out, "height: %.3g  # of the base; it is raised if need be\n", r->height);
  write_actions(r);
  (r->walks ? write_walking : write_reaching)(r);
  fputs(
      "\n# Uniform noise at each start, up to these amounts.\n"
      "reset: {joint_position: 0.05, joint_velocity: 0.05}\n\n"
      "# Factors drawn for each episode, for a policy that survives the real robot.\n"
      "# randomize: {mass: [0.9, 1.1], friction: [0.6, 1.2], gains: [0.9, 1.1]}\n",
      r->out);
}

char *hmp_task_file_start(const char *model, const char *written, int free_base, hmp_error *error) {
  robot r = {};
  char *text = NULL;
  bool ok = compile(&r, model, "", error);
  char edits[64] = "";
  if (ok) {
    const bool freed = free_base < 0 ? looks_legged(r.m) : free_base;
    r.free = freed || r.m->jnt_type[r.m->body_jntadr[r.base]] == mjJNT_FREE;
    r.walks = r.free || moves_in_a_plane(&r);
    snprintf(edits, sizeof edits, "%s%s", freed ? "free_base: true\n" : "",
             r.walks && !has_ground(r.m) ? "floor: true\n" : "");
    ok = !*edits || compile(&r, model, edits, error);
  }
  if (ok) {
    if (r.free) stand(&r);
    mj_kinematics(r.m, r.d);
    r.height = fmax(0.01, r.d->xpos[3 * r.base + 2]);
    r.out = open_memstream(&text, &(size_t){});
    write_file(&r, written, edits);
    fclose(r.out);
  }
  mj_deleteData(r.d);
  mj_deleteModel(r.m);
  return text;
}
