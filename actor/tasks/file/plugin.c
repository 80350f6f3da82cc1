#include "actor/tasks/file/plugin.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <xxhash.h>

#include "common/file.h"

#define VARIABLE "HMP_PLUGIN"
enum { SIZE_LIMIT = 1 << 30 };

void hmp_plugin_allow(const char *path) {
  if (path) setenv(VARIABLE, path, true);
}

bool hmp_plugin_is_allowed(void) {
  const char *path = getenv(VARIABLE);
  return path && *path;
}

static bool check_hash(uint64_t *hash, const char *path, const char *task, hmp_error *error) {
  hmp_bytes library;
  if (!hmp_file_read(&library, path, SIZE_LIMIT, error)) return HMP_FAIL_IN(error, "plugin");
  const uint64_t found = XXH3_64bits(library.data, library.size) | 1;
  free(library.data);
  if (!*hash) *hash = found;
  return *hash == found ||
         HMP_FAIL(error, "%s is not the plugin that %s was compiled with", path, task);
}

static bool check_versions(const hmp_plugin_table *plugin, const char *path, hmp_error *error) {
  if (!plugin) return HMP_FAIL(error, "%s defines no hmp_plugin", path);
  if (plugin->version != HMP_PLUGIN_VERSION)
    return HMP_FAIL(error, "%s is a plugin of version %d, and this hmp takes version %d", path,
                    plugin->version, HMP_PLUGIN_VERSION);
  return plugin->mujoco_version == mj_version() ||
         HMP_FAIL(error, "%s was built for MuJoCo %d, and this hmp has MuJoCo %d", path,
                  plugin->mujoco_version, mj_version());
}

const hmp_plugin_table *hmp_plugin_load(uint64_t *hash, const char *task, hmp_error *error) {
  const char *path = getenv(VARIABLE);
  if (!path || !*path) {
    hmp_error_set(error,
                  "%s needs a plugin, which is code, and hmp runs none unasked. If you trust that "
                  "library, name it with --plugin FILE",
                  task);
    return NULL;
  }
  if (!check_hash(hash, path, task, error)) return NULL;
  // A bare name would be searched for among the system's libraries.
  // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the variable is the user's consent.
  void *library = dlopen(*path == '/' ? path : hmp_path_in(".", path).text, RTLD_NOW);
  if (!library) {
    hmp_error_set(error, "cannot load the plugin: %s", dlerror());
    return NULL;
  }
  const hmp_plugin_table *plugin = dlsym(library, "hmp_plugin");
  return check_versions(plugin, path, error) ? plugin : NULL;
}
