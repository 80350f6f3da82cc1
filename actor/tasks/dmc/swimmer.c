// A chain that swims in a plane to a target. The goal is the number of links, with the head.
#include <stdio.h>

#include "actor/tasks/dmc/dmc.h"

enum { HEAD, NOSE, TARGET, TARGET_LIGHT, VELOCITIES };
enum { ROOT_JOINTS = 3 };

typedef struct {
  char text[32];
} label;

static label name_part(mjsElement *part, const char *kind, int index) {
  label name;
  snprintf(name.text, sizeof name.text, "%s_%d", kind, index);
  mjs_setName(part, name.text);
  return name;
}

static void add_sensor(mjSpec *spec, mjtSensor type, const char *site) {
  mjsSensor *sensor = mjs_addSensor(spec);
  sensor->type = type;
  sensor->objtype = mjOBJ_SITE;
  mjs_setString(sensor->objname, site);
}

static mjsBody *add_link(mjSpec *spec, mjsBody *parent, int index, double degrees) {
  const mjsDefault *swimmer = mjs_findDefault(spec, "swimmer");
  mjsBody *link = mjs_addBody(parent, swimmer);
  link->pos[1] = 0.1;
  mjs_addGeom(link, mjs_findDefault(spec, "visual"));
  mjs_addGeom(link, mjs_findDefault(spec, "inertial"));

  mjsJoint *joint = mjs_addJoint(link, swimmer);
  joint->range[0] = -degrees;
  joint->range[1] = degrees;
  const label joint_name = name_part(joint->element, "joint", index);
  mjsActuator *motor = mjs_addActuator(spec, mjs_getSpecDefault(spec));
  name_part(motor->element, "motor", index);
  motor->trntype = mjTRN_JOINT;
  mjs_setString(motor->target, joint_name.text);

  const label site_name = name_part(mjs_addSite(link, swimmer)->element, "site", index);
  add_sensor(spec, mjSENS_VELOCIMETER, site_name.text);
  add_sensor(spec, mjSENS_GYRO, site_name.text);
  return link;
}

// The model file has only the head, and cameras that suit six links.
static void edit(mjSpec *spec, const hmp_task *task) {
  mjsBody *link = mjs_findBody(spec, "head");
  for (int i = 0; i + 1 < task->goal; i++) link = add_link(spec, link, i, 360 / task->goal);
  for (mjsElement *each = mjs_firstElement(spec, mjOBJ_CAMERA); each;
       each = mjs_nextElement(spec, each)) {
    mjsCamera *camera = mjs_asCamera(each);
    if (camera->mode == mjCAMLIGHT_TRACKCOM) mju_scl3(camera->pos, camera->pos, task->goal / 6);
  }
}

static void reset(hmp_environment *env) {
  hmp_dmc_randomize_joints(env);
  const double range = hmp_uniform(env, 0, 1) < 0.2 ? 0.3 : 2;  // sometimes the target is near
  double *target = hmp_vector_of(env, env->model->geom_pos, TARGET);
  for (int axis = 0; axis < 2; axis++) target[axis] = hmp_uniform(env, -range, range);
  mju_copy(hmp_vector_of(env, env->model->light_pos, TARGET_LIGHT), target, 2);
}

// From the nose, along the head's axes.
static void find_target(const hmp_environment *env, double local[3]) {
  double offset[3];
  mju_sub3(offset, hmp_vector_of(env, env->data->geom_xpos, TARGET),
           hmp_vector_of(env, env->data->geom_xpos, NOSE));
  mju_mulMatTVec3(local, hmp_dmc_frame(env, env->data->xmat, HEAD), offset);
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  double target[3];
  find_target(env, target);
  hmp_observe_group(out, "joints", env->data->qpos + ROOT_JOINTS,
                    (int)env->model->nq - ROOT_JOINTS);
  hmp_observe_group(out, "to_target", target, 2);
  hmp_observe_group(out, "body_velocities", NULL, 0);
  const double *velocity = hmp_sensor(env, VELOCITIES);
  for (int link = 0; link < env->task->goal; link++, velocity += 6) {
    hmp_observe_value(out, velocity[0]);
    hmp_observe_value(out, velocity[1]);
    hmp_observe_value(out, velocity[5]);  // the turn in the plane
  }
}

static double reward(const hmp_environment *env) {
  double target[3];
  find_target(env, target);
  const double radius = *hmp_vector_of(env, env->model->geom_size, TARGET);
  return hmp_long_tail_falloff(hmp_excess(hypot(target[0], target[1]), 0, radius), 5 * radius);
}

const hmp_domain hmp_swimmer = {
    .suite = &hmp_dmc,
    .model = "swimmer.xml",
    .substeps = 15,
    .named = {[HEAD] = {mjOBJ_BODY, "head"},
              [NOSE] = {mjOBJ_GEOM, "nose"},
              [TARGET] = {mjOBJ_GEOM, "target"},
              [TARGET_LIGHT] = {mjOBJ_LIGHT, "target_light"},
              // The first of consecutive sensors: a velocimeter and a gyro for each link.
              [VELOCITIES] = {mjOBJ_SENSOR, "head_vel"}},
    .edit = edit,
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"swimmer-swimmer6", .goal = 6, .sizes = {25, 5}},
                                {"swimmer-swimmer15", .goal = 15, .sizes = {61, 14}},
                                {}},
};
