// Where the built-in tasks' model files are: beside the program if a package ships them, else in
// HMP_MODELS or the user's cache, into which they are cloned on first use.
#pragma once

#include "common/base.h"

// A folder of a git repository, at a pinned commit.
typedef struct {
  const char *name;  // of the folder that stands for the repository's root
  const char *url, *commit, *part;
} hmp_model_source;

// NULL past the last.
const hmp_model_source *hmp_model_source_at(int index);

// Of a suite's folder; NULL if its models come with hmp.
const hmp_model_source *hmp_model_source_of(const char *folder);

bool hmp_models_are_present(const hmp_model_source *source);

// Does nothing if they are present. Several processes may call it at once.
bool hmp_models_fetch(const hmp_model_source *source, hmp_error *error);

// Fetches the file if need be. Release the path with free().
char *hmp_model_path(const char *folder, const char *file, hmp_error *error);
