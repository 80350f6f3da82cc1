// policy.hmp: a policy with its task, and nothing that varies between identical runs.
// It is a PolicyFile message in a sealed file (common/sealed.h).
#pragma once

#include "common/policy/policy.h"
#include "proto/policy.pb-c.h"

// `return_mean` is NaN for weights that were not evaluated.
bool hmp_policy_file_write(const char *path, const Hmp__TaskBundle *task,
                           const hmp_architecture *architecture, const Hmp__Weights *weights,
                           double return_mean, hmp_error *error);

// Release with free().
Hmp__PolicyFile *hmp_policy_file_read(const char *path, hmp_architecture *architecture,
                                      hmp_error *error);

bool hmp_bundle_check(const Hmp__TaskBundle *task, hmp_error *error);

static inline hmp_sizes hmp_bundle_sizes(const Hmp__TaskBundle *task) {
  return (hmp_sizes){(int)task->observation_size, (int)task->action_size};
}
