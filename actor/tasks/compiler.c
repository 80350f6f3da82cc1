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

mjModel *hmp_model_compile(mjSpec *spec, const char *path, bool for_show, hmp_error *error) {
  if (!for_show) remove_looks(spec);
  mjModel *model = mj_compile(spec, NULL);
  if (!model) explain(error, path, mjs_getError(spec));
  return model;
}

typedef struct {
  const char *name;
  void **data;
  size_t bytes;
} model_array;

static bool is_bulky(const char *name) {
  static const char *const prefixes[] = {"mesh_", "bvh_", "oct_", "tex_", "skin_"};
  for (int i = 0; i < HMP_LENGTH(prefixes); i++)
    if (!strncmp(name, prefixes[i], strlen(prefixes[i]))) return true;
  return false;
}

static size_t padded(size_t bytes) {
  return (bytes + 63) / 64 * 64;
}

mjModel *hmp_model_view(const mjModel *model) {
  mjModel header = *model;
  mjModel *m = &header;
#undef MJ_M
#define MJ_M(size) m->size
#define X(type, name, rows, columns) {#name, (void **)&m->name, sizeof(type) * m->rows * (columns)},
  const model_array arrays[] = {MJMODEL_POINTERS};
  const model_array *end = arrays + HMP_LENGTH(arrays);
  size_t size = padded(sizeof header);
  for (const model_array *a = arrays; a < end; a++)
    size += is_bulky(a->name) ? 0 : padded(a->bytes);
  char *block = hmp_allocate(size, 1);
  char *next = block + padded(sizeof header);
  for (const model_array *a = arrays; a < end; a++) {
    if (is_bulky(a->name) || !a->bytes) continue;
    *a->data = memcpy(next, *a->data, a->bytes);
    next += padded(a->bytes);
  }
  return memcpy(block, &header, sizeof header);
}
