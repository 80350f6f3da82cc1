// policy.hmp: a policy with its task, and nothing that varies between identical runs.
// It is a PolicyFile message in a sealed file (common/sealed.h).
#pragma once

#include <jansson.h>

#include "common/policy/bundle.h"
#include "common/policy/policy.h"

// Of the evaluation that chose a policy. Each is NaN if there was none, or the task has none.
typedef struct {
  double return_mean, success;
} hmp_merit;

bool hmp_policy_file_write(const char *path, const Hmp__TaskBundle *task,
                           const hmp_architecture *architecture, const Hmp__Weights *weights,
                           hmp_merit merit, hmp_error *error);

// Release with free().
Hmp__PolicyFile *hmp_policy_file_read(const char *path, hmp_architecture *architecture,
                                      hmp_error *error);

typedef struct {
  Hmp__PolicyFile *file;  // release with free()
  hmp_architecture architecture;
} hmp_saved_policy;

// From a policy file, or a run's folder.
bool hmp_saved_policy_read(hmp_saved_policy *saved, const char *name, hmp_error *error);

// How every view shows the components: a list of names, and colours as 0xRRGGBB that stay apart on
// light and dark, and for most colour-blind eyes.
json_t *hmp_component_names(const hmp_architecture *architecture);
uint32_t hmp_component_colour(int m);
