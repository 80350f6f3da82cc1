// The sections of a task file that make its model.
#include <stdlib.h>
#include <string.h>

#include "actor/tasks/compiler.h"
#include "actor/tasks/file/plugin.h"
#include "actor/tasks/file/rules.h"
#include "actor/tasks/file/task_file.h"
#include "actor/tasks/models.h"

enum { MOST_SUBSTEPS = 10000, MOST_JOINTS = 4096 };

typedef struct {
  const hmp_task_source *source;
  mjSpec *spec;
  mjModel *model;
  bool has_plugin;
} scene;

static bool read_path(hmp_path *path, hmp_yaml *y, int node, const char *beside) {
  const char *text = hmp_yaml_text(y, node);
  if (!text || !*text) return HMP_FAIL(y->error, "expected the path of a file");
  *path = hmp_path_beside(beside, text);
  return true;
}

// SUITE:FILE is one of the built-in tasks' models.
static bool read_model_path(hmp_path *path, hmp_yaml *y, int node, const char *beside) {
  static const char *const suites[] = {"dmc", "gym", "metaworld", "anymal_c"};
  if (!node)
    return HMP_FAIL(y->error, "a task file needs a model: the path of an MJCF or URDF file");
  if (!read_path(path, y, node, beside)) return false;
  const char *text = hmp_yaml_text(y, node);
  for (int i = 0; i < HMP_LENGTH(suites); i++) {
    const size_t length = strlen(suites[i]);
    if (strncasecmp(text, suites[i], length) != 0 || text[length] != ':') continue;
    char *found = hmp_model_path(suites[i], text + length + 1, y->error);
    if (!found) return false;
    snprintf(path->text, sizeof path->text, "%s", found);
    free(found);
  }
  return true;
}

// So that a task file can refer to every one.
static void name_the_unnamed(mjSpec *spec) {
  static const mjtObj types[] = {mjOBJ_BODY, mjOBJ_JOINT, mjOBJ_ACTUATOR, mjOBJ_SENSOR, mjOBJ_KEY};
  for (int t = 0; t < HMP_LENGTH(types); t++) {
    int index = 0;
    for (mjsElement *e = mjs_firstElement(spec, types[t]); e;
         e = mjs_nextElement(spec, e), index++) {
      if (*mjs_getString(mjs_getName(e))) continue;
      char name[32];
      snprintf(name, sizeof name, "%s_%d", mju_type2Str((int)types[t]), index);
      if (!mjs_findElement(spec, types[t], name)) mjs_setName(e, name);
    }
  }
}

static bool free_the_base(hmp_yaml *y, mjSpec *spec) {
  mjsBody *base = mjs_asBody(mjs_firstChild(mjs_findBody(spec, "world"), mjOBJ_BODY, false));
  if (!base) return HMP_FAIL(y->error, "the model has no body to free");
  mjsElement *joint = mjs_firstChild(base, mjOBJ_JOINT, false);
  if (!joint) mjs_addFreeJoint(base);
  return !joint || mjs_asJoint(joint)->type == mjJNT_FREE ||
         HMP_FAIL(y->error, "'%s' already has a joint to the world",
                  mjs_getString(mjs_getName(base->element)));
}

// Chequered and lit, so that a film shows how the robot moves.
static void add_floor(mjSpec *spec) {
  mjsTexture *tiles = mjs_addTexture(spec);
  mjs_setName(tiles->element, "hmp_floor");
  tiles->type = mjTEXTURE_2D;
  tiles->builtin = mjBUILTIN_CHECKER;
  tiles->width = tiles->height = 128;
  mju_copy3(tiles->rgb1, (double[]){0.2, 0.3, 0.4});
  mju_copy3(tiles->rgb2, (double[]){0.1, 0.2, 0.3});
  mjsMaterial *material = mjs_addMaterial(spec, NULL);
  mjs_setName(material->element, "hmp_floor");
  mjs_setInStringVec(material->textures, mjTEXROLE_RGB, "hmp_floor");
  material->texuniform = true;
  material->texrepeat[0] = material->texrepeat[1] = 2;

  mjsBody *world = mjs_findBody(spec, "world");
  mjsGeom *floor = mjs_addGeom(world, NULL);
  floor->type = mjGEOM_PLANE;
  floor->contype = floor->conaffinity = INT32_MAX;
  floor->group = 0;
  floor->mass = NAN;
  mju_copy3(floor->size, (double[]){0, 0, 1});
  mjs_setString(floor->material, "hmp_floor");
  mjs_addLight(world, NULL)->type = mjLIGHT_DIRECTIONAL;
}

// The geoms of moving bodies get a bit of their own, which only the others respond to.
static void forgo_self_collisions(mjModel *m) {
  for (int geom = 0; geom < m->ngeom; geom++) {
    if (!m->geom_contype[geom] && !m->geom_conaffinity[geom]) continue;
    const int body = m->geom_bodyid[geom];
    const int tree = m->body_treeid[body] >= 0 ? 1 << m->body_treeid[body] % 30 : 1 << 30;
    m->geom_contype[geom] = m->body_contype[body] = tree;
    m->geom_conaffinity[geom] = m->body_conaffinity[body] = INT32_MAX & ~tree;
  }
}

#define PHYSICS_KEYS(X) \
  X(timestep) X(integrator) X(iterations) X(cone) X(impratio) X(self_collisions)
static bool read_physics(hmp_yaml *y, int node, mjOption *option, bool *self_collisions) {
  static const char *const integrators[] = {"euler", "rk4", "implicit", "implicitfast", NULL};
  static const char *const cones[] = {"pyramidal", "elliptic", NULL};
  HMP_READ_FIELDS(PHYSICS_KEYS, keys, y, node);
  double iterations = option->iterations;
  const bool ok =
      hmp_yaml_number(y, keys.timestep, &option->timestep, 1e-6, 1) &&
      hmp_yaml_choice(y, keys.integrator, (int *)&option->integrator, "integrator", integrators) &&
      hmp_yaml_whole(y, keys.iterations, &iterations, 1, 1000) &&
      hmp_yaml_choice(y, keys.cone, (int *)&option->cone, "cone", cones) &&
      hmp_yaml_number(y, keys.impratio, &option->impratio, 1e-3, 1e4) &&
      hmp_yaml_bool(y, keys.self_collisions, self_collisions);
  option->iterations = (int)iterations;
  return ok;
}

typedef struct {
  int count;
  mjsJoint *joints[MOST_JOINTS];
} joint_list;

static const char *joint_name(const void *context, int index) {
  const joint_list *list = context;
  return index < list->count ? mjs_getString(mjs_getName(list->joints[index]->element)) : NULL;
}

// The one that drives the joint already, or else a new one of the same name.
static mjsActuator *actuator_of(mjSpec *spec, const char *joint) {
  for (mjsElement *e = mjs_firstElement(spec, mjOBJ_ACTUATOR); e; e = mjs_nextElement(spec, e)) {
    mjsActuator *actuator = mjs_asActuator(e);
    if (actuator->trntype == mjTRN_JOINT && !strcmp(mjs_getString(actuator->target), joint))
      return actuator;
  }
  mjsActuator *actuator = mjs_addActuator(spec, NULL);
  if (!mjs_findElement(spec, mjOBJ_ACTUATOR, joint)) mjs_setName(actuator->element, joint);
  actuator->trntype = mjTRN_JOINT;
  mjs_setString(actuator->target, joint);
  return actuator;
}

// A motor that becomes a servo keeps its strength.
static void make_servo(mjsActuator *a, const mjsJoint *joint, double kp, double kd, double limit) {
  if (isnan(limit) && a->forcerange[0] < a->forcerange[1])
    limit = fabs(a->gear[0]) * a->forcerange[1];
  if (isnan(limit) && a->biastype == mjBIAS_NONE && a->ctrlrange[0] < a->ctrlrange[1])
    limit = fabs(a->gear[0] * a->gainprm[0]) * a->ctrlrange[1];
  a->gear[0] = 1;
  a->dyntype = mjDYN_NONE;
  a->gaintype = mjGAIN_FIXED;
  a->biastype = mjBIAS_AFFINE;
  mju_copy3(a->gainprm, (double[]){kp, 0, 0});
  mju_copy3(a->biasprm, (double[]){0, -kp, -kd});
  mju_zero(a->ctrlrange, 2);
  a->ctrllimited = a->forcelimited = mjLIMITED_AUTO;
  a->inheritrange = joint->limited != mjLIMITED_FALSE && joint->range[0] < joint->range[1];
  a->forcerange[1] = isfinite(limit) ? limit : 0;
  a->forcerange[0] = -a->forcerange[1];
}

#define SERVO_KEYS(X) X(joints) X(kp) X(kd) X(max_force)
static bool read_servo_group(hmp_yaml *y, int node, mjSpec *spec, const joint_list *list) {
  HMP_READ_FIELDS(SERVO_KEYS, keys, y, node);
  double kp = 0;
  double kd = 0;
  double limit = NAN;
  hmp_parts joints;
  if (!(keys.kp || HMP_FAIL(y->error, "servos need a stiffness, kp")) ||
      !hmp_yaml_number(y, keys.kp, &kp, 1e-9, 1e9) || !hmp_yaml_number(y, keys.kd, &kd, 0, 1e9) ||
      !hmp_yaml_number(y, keys.max_force, &limit, 1e-9, INFINITY) ||
      !hmp_parts_read(&joints, y, keys.joints, "hinge or slide", joint_name, list))
    return false;
  for (int i = 0; i < joints.count; i++)
    make_servo(actuator_of(spec, joint_name(list, joints.ids[i])), list->joints[joints.ids[i]], kp,
               kd, limit);
  // Euler's method would take their damping explicitly, which light links do not survive.
  if (spec->option.integrator == mjINT_EULER) spec->option.integrator = mjINT_IMPLICITFAST;
  spec->compiler.autolimits = true;
  return true;
}

static bool read_servos(hmp_yaml *y, int node, mjSpec *spec) {
  joint_list *list = HMP_NEW(joint_list, 1);
  for (mjsElement *e = mjs_firstElement(spec, mjOBJ_JOINT); e && list->count < MOST_JOINTS;
       e = mjs_nextElement(spec, e))
    if (mjs_asJoint(e)->type > mjJNT_BALL) list->joints[list->count++] = mjs_asJoint(e);
  const int *items = NULL;
  const int count = hmp_yaml_items(y, &node, &items);
  bool ok = count <= HMP_MAX_ACTIONS || HMP_FAIL(y->error, "more than %d servos", HMP_MAX_ACTIONS);
  for (int i = 0; ok && i < count; i++) ok = read_servo_group(y, items[i], spec, list);
  free(list);
  return ok;
}

bool hmp_read_control_period(hmp_yaml *y, int node, double timestep, double *period,
                             int *substeps) {
  *period = 0.02;
  if (!hmp_yaml_number(y, node, period, 1e-6, 10)) return false;
  const double steps = ceil(*period / timestep - 1e-6);
  if (!(timestep > 0 && steps <= MOST_SUBSTEPS))
    return HMP_FAIL(y->error, "a control period of %g s is more than %d timesteps of %g s", *period,
                    MOST_SUBSTEPS, timestep);
  *substeps = HMP_MAX(1, (int)steps);
  return true;
}

static bool read_scene(hmp_yaml *y, void *context) {
  scene *s = context;
  HMP_READ_FIELDS(HMP_SECTIONS, in, y, HMP_YAML_ROOT);
  hmp_path path;
  s->has_plugin = in.plugin != 0;
  if (in.plugin && !read_path(&path, y, in.plugin, s->source->path)) return false;
  if (in.plugin && s->source->trusted && !hmp_plugin_is_allowed()) hmp_plugin_allow(path.text);

  bool free_base = false;
  bool floor = false;
  bool self_collisions = true;
  double period = 0;
  int substeps = 0;
  if (!read_model_path(&path, y, in.model, s->source->path) ||
      !(s->spec = hmp_model_parse(path.text, y->error)) ||
      !hmp_yaml_bool(y, in.free_base, &free_base) || (free_base && !free_the_base(y, s->spec)))
    return false;
  name_the_unnamed(s->spec);
  mjOption *option = &s->spec->option;
  if (!hmp_yaml_bool(y, in.floor, &floor) || !read_servos(y, in.servos, s->spec) ||
      !read_physics(y, in.physics, option, &self_collisions) ||
      !hmp_read_control_period(y, in.control_period, option->timestep, &period, &substeps))
    return false;
  option->timestep = period / substeps;
  if (floor) add_floor(s->spec);
  s->spec->compiler.fusestatic = false;  // URDF's default would take feet and tools their names
  s->spec->compiler.discardvisual = !s->source->for_show;
  hmp_yaml_type(y, in.model);
  s->model = hmp_model_compile(s->spec, path.text, s->source->for_show, y->error);
  if (s->model && !self_collisions) forgo_self_collisions(s->model);
  return s->model != NULL;
}

mjModel *hmp_task_file_model(const hmp_task_source *source, bool *has_plugin, hmp_error *error) {
  scene s = {.source = source};
  if (source->path) hmp_error_set(error, "%s is empty", source->path);
  if (!hmp_yaml_read(source->text, strlen(source->text), source->path, read_scene, &s, error) &&
      s.model) {
    mj_deleteModel(s.model);
    s.model = NULL;
  }
  if (s.spec) mj_deleteSpec(s.spec);
  *has_plugin = s.has_plugin;
  return s.model;
}

bool hmp_task_file_open(hmp_environment *env, Hmp__TaskBundle *bundle, const char *source,
                        hmp_error *error) {
  const hmp_plugin_table *plugin =
      bundle->has_plugin_hash ? hmp_plugin_load(&bundle->plugin_hash, bundle->name, error) : NULL;
  return (plugin || !bundle->has_plugin_hash) &&
         hmp_rules_read(env, bundle->definition, source, plugin, error);
}
