// Tasks that a YAML file defines. docs/task-files.md describes the format.
#pragma once

#include "actor/tasks/definition.h"

// Its `tasks` are the built-in files, whose texts are their `details`.
extern const hmp_domain hmp_task_file;
extern const hmp_suite hmp_task_files;

typedef struct {
  const char *text;
  const char *path;  // for errors, and what other paths are relative to
  bool trusted;      // the user has named this very file, so the plugin that it names may be loaded
  bool for_show;     // keep what is only there to be seen
} hmp_task_source;

// The file's model, with the edits that it asks for.
mjModel *hmp_task_file_model(const hmp_task_source *source, bool *has_plugin, hmp_error *error);

// Sets up a new environment of `hmp_task_file` from its bundle. `source` names the file in errors.
bool hmp_task_file_open(hmp_environment *env, Hmp__TaskBundle *bundle, const char *source,
                        hmp_error *error);

// The name of the termination that has ended an episode, or NULL.
const char *hmp_task_file_ending(const hmp_environment *env);

// A commented task file for a model, which it names as `written`. `free_base` is 0 or 1, or -1 to
// guess. Release it with free().
char *hmp_task_file_start(const char *model, const char *written, int free_base, hmp_error *error);
