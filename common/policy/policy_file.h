// policy.hmp: a policy with its task, and nothing that varies between identical runs.
//
// Layout: the 8 bytes "HMPOLICY", the format's version (4 bytes), the payload's XXH3 checksum
// (8 bytes), both little-endian, and a PolicyFile message as the payload.
#pragma once

#include "common/policy/policy.h"
#include "proto/policy.pb-c.h"

bool hmp_policy_file_write(const char *path, const Hmp__TaskBundle *task,
                           const hmp_architecture *architecture, const Hmp__Weights *weights,
                           hmp_error *error);

// Release with hmp__policy_file__free_unpacked(file, NULL).
Hmp__PolicyFile *hmp_policy_file_read(const char *path, hmp_architecture *architecture,
                                      hmp_error *error);

static inline hmp_sizes hmp_bundle_sizes(const Hmp__TaskBundle *task) {
  return (hmp_sizes){(int)task->observation_size, (int)task->action_size};
}
