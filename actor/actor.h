// An actor: steps several environments with one batched inference, and squashes each two control
// steps into a transition. It does no I/O and allocates nothing once made.
#pragma once

#include "common/archive.h"
#include "common/config/config.h"
#include "proto/wire.pb-c.h"

typedef struct hmp_actor hmp_actor;

// `index` sets it apart from the run's other actors, in its messages and in its noise.
hmp_actor *hmp_actor_new(const hmp_config *config, const Hmp__TaskBundle *task, uint64_t index,
                         hmp_error *error);
void hmp_actor_free(hmp_actor *actor);

// Everything but the weights.
void hmp_actor_archive(hmp_actor *actor, hmp_archive *archive);

bool hmp_actor_load(hmp_actor *actor, const Hmp__Weights *weights, hmp_error *error);

// Runs every environment for a few transitions. The message lasts until the next call, and takes
// those before it as acknowledged.
const Hmp__Transitions *hmp_actor_collect(hmp_actor *actor);

// For tests and benchmarks.
typedef struct hmp_environment hmp_environment;
hmp_environment *hmp_actor_environment(hmp_actor *actor, int index);
