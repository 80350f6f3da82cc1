#include "actor/tasks/models.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"

static const hmp_model_source SOURCES[] = {
    {"metaworld", "https://github.com/Farama-Foundation/Metaworld",
     "7ea2b501c4a698c8533cdc55a396fe2734e2649d", "metaworld/assets"},
    {"anymal_c", "https://github.com/google-deepmind/mujoco_menagerie",
     "ec982782ddc3b63a41cd9010e406ed272ac49a31", "anybotics_anymal_c"},
};

const hmp_model_source *hmp_model_source_at(int index) {
  return index < HMP_LENGTH(SOURCES) ? &SOURCES[index] : NULL;
}

const hmp_model_source *hmp_model_source_of(const char *folder) {
  for (int i = 0; i < HMP_LENGTH(SOURCES); i++)
    if (!strcmp(folder, SOURCES[i].name)) return &SOURCES[i];
  return NULL;
}

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

static hmp_path models_folder(void) {
  if (variable("HMP_MODELS")) return hmp_path_beside(NULL, variable("HMP_MODELS"));
  if (variable("XDG_CACHE_HOME")) return hmp_path_in(variable("XDG_CACHE_HOME"), "hmp/models");
  return hmp_path_in(variable("HOME") ? variable("HOME") : ".", ".cache/hmp/models");
}

static hmp_path root_of(const hmp_model_source *source) {
  return hmp_path_in(models_folder().text, source->name);
}

bool hmp_models_are_present(const hmp_model_source *source) {
  return hmp_is_folder(hmp_path_in(root_of(source).text, source->part).text);
}

// Only the part's files are downloaded. A stalled link gives up, and nothing asks for a password.
static const char CLONE[] =
    "set -e; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; cd \"$1\"; git init -q\n"
    "export GIT_TERMINAL_PROMPT=0 GIT_HTTP_LOW_SPEED_LIMIT=1 GIT_HTTP_LOW_SPEED_TIME=30\n"
    "git remote add origin \"$2\"; git config core.sparseCheckout true; mkdir -p .git/info\n"
    "printf '/LICENSE\\n/%s/\\n' \"$4\" >.git/info/sparse-checkout\n"
    "git fetch -q --depth 1 --filter=blob:none origin \"$3\"\n"
    "git -c core.autocrlf=false checkout -q \"$3\"; test -d \"$4\"; rm -rf .git";

static bool clone_into(const char *folder, const hmp_model_source *source) {
  const char *const command[] = {"sh",        "-c",           CLONE,        "hmp fetch", folder,
                                 source->url, source->commit, source->part, NULL};
  pid_t child = 0;
  int status = 1;
  if (posix_spawn(&child, "/bin/sh", NULL, NULL, (char *const *)command, environ) != 0)
    return false;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

bool hmp_models_fetch(const hmp_model_source *source, hmp_error *error) {
  if (hmp_models_are_present(source)) return true;
  const hmp_path root = root_of(source);
  hmp_path staged = hmp_path_in(models_folder().text, ".fetching-XXXXXX");
  fprintf(stderr, "Fetching %s from %s\n", source->part, source->url);
  if (hmp_make_folder(models_folder().text, error) && mkdtemp(staged.text)) {
    // Renamed once whole, so that a failure leaves nothing that looks like the models.
    if (!clone_into(staged.text, source) || rename(staged.text, root.text) != 0)
      hmp_remove_tree(staged.text);
  }
  return hmp_models_are_present(source) ||
         HMP_FAIL(
             error,
             "could not fetch the models into %s. Where there is a network, clone %s at commit "
             "%s, and copy it here so that %s/%s exists. HMP_MODELS names another folder to "
             "hold %s/",
             root.text, source->url, source->commit, root.text, source->part, source->name);
}

char *hmp_model_path(const char *folder, const char *file, hmp_error *error) {
  const hmp_model_source *source = hmp_model_source_of(folder);
  if (source)
    return hmp_models_fetch(source, error)
               ? hmp_format("%s/%s/%s", root_of(source).text, source->part, file)
               : NULL;
  char *name = hmp_format("models/%s/%s", folder, file);
  char *path = hmp_path_beside_program(name);
  free(name);
  return path;
}
