#include "actor/tasks/compiler.h"

#include <errno.h>
#include <mujoco/mjxmacro.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"

// MuJoCo's own handler would write a file into the working directory, and MuJoCo carries on after
// an error if a handler returns. Divergence, its usual warning, is counted where it is handled.
static void log_mujoco(const mjLogMessage *message) {
  enum { MOST_WARNINGS = 20 };
  static _Atomic int warnings;
  if (message->level == mjLOG_ERROR) {
    hmp_log("MuJoCo failed: %s", message->subject);
    exit(1);
  }
  if (message->level == mjLOG_WARNING && !strstr(message->subject, "unstable") &&
      warnings < MOST_WARNINGS) {
    warnings++;
    hmp_log("MuJoCo: %s", message->subject);
  }
}

void hmp_mujoco_prepare(void) {
  mju_setLogHandler(log_mujoco);
}

static void explain(hmp_error *error, const char *path, const char *cause) {
  hmp_error_set(error, "cannot load %s: %s", path, cause);
  for (char *at = error->text; (at = strchr(at, '\n'));) *at = at[1] ? ' ' : '\0';
}

// ROS writes package://NAME/FILE, where the package is some folder that also holds the model.
static void find_packaged_meshes(mjSpec *spec, const char *model) {
  enum { MOST_LEVELS = 5 };
  for (mjsElement *e = mjs_firstElement(spec, mjOBJ_MESH); e; e = mjs_nextElement(spec, e)) {
    const char *file = mjs_getString(mjs_asMesh(e)->file);
    const char *package = strstr(file, "package://");
    const char *inside = package ? strchr(package + strlen("package://"), '/') : NULL;
    char *found = NULL;
    hmp_path folder = hmp_path_beside(model, ".");
    for (int level = 0; inside && !found && level < MOST_LEVELS; level++) {
      found = realpath(hmp_path_in(folder.text, inside + 1).text, NULL);
      folder = hmp_path_in(folder.text, "..");
    }
    if (found) mjs_setString(mjs_asMesh(e)->file, found);
    free(found);
  }
}

mjSpec *hmp_model_parse(const char *path, hmp_error *error) {
  hmp_mujoco_prepare();
  char cause[512] = "it is a folder";
  const bool readable = access(path, R_OK) == 0;
  if (!readable) snprintf(cause, sizeof cause, "%s", strerror(errno));
  mjSpec *spec =
      readable && !hmp_is_folder(path) ? mj_parseXML(path, NULL, cause, sizeof cause) : NULL;
  if (spec)
    find_packaged_meshes(spec, path);
  else
    explain(error, path, cause);
  return spec;
}

static void delete_all(mjSpec *spec, mjtObj type) {
  while (mjs_firstElement(spec, type))
    if (mjs_delete(spec, mjs_firstElement(spec, type)) != 0) break;
}

// They are nearly all of a model's size and compile time, and training never draws.
static void remove_looks(mjSpec *spec) {
  for (mjsElement *material = mjs_firstElement(spec, mjOBJ_MATERIAL); material;
       material = mjs_nextElement(spec, material))
    for (int role = 0; role < mjNTEXROLE; role++)
      mjs_setInStringVec(mjs_asMaterial(material)->textures, role, "");
  delete_all(spec, mjOBJ_TEXTURE);
  delete_all(spec, mjOBJ_SKIN);
}

typedef struct {
  const char *name;
  void **data;
  size_t bytes;
} model_array;

#define X(type, name, rows, columns) +1  // NOLINT(bugprone-macro-parentheses)
enum { ARRAY_COUNT = 0 MJMODEL_POINTERS };
#undef X

static void list_arrays(mjModel *m, model_array *arrays) {
#undef MJ_M
#define MJ_M(size) m->size
#define X(type, name, rows, columns) {#name, (void **)&m->name, sizeof(type) * m->rows * (columns)},
  memcpy(arrays, (model_array[]){MJMODEL_POINTERS}, sizeof(model_array) * ARRAY_COUNT);
}

static bool is_bulky(const char *name) {
  static const char *const prefixes[] = {"mesh_", "bvh_", "oct_", "tex_", "skin_"};
  for (int i = 0; i < HMP_LENGTH(prefixes); i++)
    if (!strncmp(name, prefixes[i], strlen(prefixes[i]))) return true;
  return false;
}

// Whether nothing can touch it.
static bool is_only_seen(const mjModel *m, int mesh) {
  for (int geom = 0; geom < m->ngeom; geom++)
    if (m->geom_type[geom] != mjGEOM_HFIELD && m->geom_dataid[geom] == mesh &&
        (m->geom_type[geom] != mjGEOM_MESH || m->geom_contype[geom] || m->geom_conaffinity[geom]))
      return false;
  return m->npair == 0;
}

// Makes a tetrahedron of each such mesh, and returns how many vertices that saves.
static int hollow_meshes(mjSpec *spec, const mjModel *full) {
  int saved = 0;
  int id = 0;
  for (mjsElement *e = mjs_firstElement(spec, mjOBJ_MESH); e; e = mjs_nextElement(spec, e), id++) {
    if (!is_only_seen(full, id)) continue;
    saved += full->mesh_vertnum[id];
    mjsMesh *mesh = mjs_asMesh(e);
    mjs_setName(e, mj_id2name(full, mjOBJ_MESH, id));  // it may have been the file's
    mjs_setString(mesh->file, "");
    mjs_setFloat(mesh->uservert, (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}, 12);
    mjs_setInt(mesh->userface, (int[]){0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}, 12);
    mju_fill(mesh->scale, 0.01, 3);
  }
  return saved;
}

static void keep_inertias(mjSpec *spec, const mjModel *full) {
  spec->compiler.inertiafromgeom = mjINERTIAFROMGEOM_FALSE;
  ptrdiff_t id = 0;
  for (mjsElement *e = mjs_firstElement(spec, mjOBJ_BODY); e; e = mjs_nextElement(spec, e), id++) {
    mjsBody *body = mjs_asBody(e);
    body->explicitinertial = true;
    body->mass = full->body_mass[id];
    body->ialt.type = mjORIENTATION_QUAT;
    body->fullinertia[0] = NAN;
    mju_copy3(body->ipos, full->body_ipos + 3 * id);
    mju_copy4(body->iquat, full->body_iquat + 4 * id);
    mju_copy3(body->inertia, full->body_inertia + 3 * id);
  }
}

// Meshes that are only seen can be tens of megabytes, in every policy file and on the wire. They
// still give mass and their geoms' frames, so the model is compiled again without them, and then
// takes all its other numbers from the first, to the bit. NULL if that is not worth it.
static mjModel *without_visual_meshes(mjSpec *spec, mjModel *full) {
  enum { WORTH_IT = 2000 };
  if (hollow_meshes(spec, full) < WORTH_IT) return NULL;
  keep_inertias(spec, full);
  mjModel *lean = mj_compile(spec, NULL);
  if (!lean) return NULL;
  model_array to[ARRAY_COUNT];
  model_array from[ARRAY_COUNT];
  list_arrays(lean, to);
  list_arrays(full, from);
  lean->stat = full->stat;
  for (int i = 0; i < ARRAY_COUNT; i++) {
    if (is_bulky(to[i].name) || strstr(to[i].name, "bvh") || strstr(to[i].name, "path")) continue;
    if (to[i].bytes != from[i].bytes) {
      mj_deleteModel(lean);
      return NULL;
    }
    if (to[i].bytes) memcpy(*to[i].data, *from[i].data, to[i].bytes);
  }
  return lean;
}

mjModel *hmp_model_compile(mjSpec *spec, const char *path, bool for_show, hmp_error *error) {
  if (!for_show) remove_looks(spec);
  const bool may_be_leaner = !for_show && !spec->compiler.discardvisual &&
                             !spec->compiler.fusestatic && mjs_firstElement(spec, mjOBJ_MESH);
  mjSpec *again = may_be_leaner ? mj_copySpec(spec) : NULL;
  mjModel *model = mj_compile(spec, NULL);
  if (!model) explain(error, path, mjs_getError(spec));
  mjModel *lean = model && again ? without_visual_meshes(again, model) : NULL;
  if (again) mj_deleteSpec(again);
  if (lean) mj_deleteModel(model);
  return lean ? lean : model;
}

static size_t padded(size_t bytes) {
  return (bytes + 63) / 64 * 64;
}

mjModel *hmp_model_view(const mjModel *model) {
  mjModel header = *model;
  model_array arrays[ARRAY_COUNT];
  list_arrays(&header, arrays);
  size_t size = padded(sizeof header);
  for (const model_array *a = arrays; a < arrays + ARRAY_COUNT; a++)
    size += is_bulky(a->name) ? 0 : padded(a->bytes);
  char *block = hmp_allocate(size, 1);
  char *next = block + padded(sizeof header);
  for (const model_array *a = arrays; a < arrays + ARRAY_COUNT; a++) {
    if (is_bulky(a->name) || !a->bytes) continue;
    *a->data = memcpy(next, *a->data, a->bytes);
    next += padded(a->bytes);
  }
  return memcpy(block, &header, sizeof header);
}
