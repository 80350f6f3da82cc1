// The replay: a store behind a rate limiter, fed by numbered messages. It does no I/O.
#pragma once

#include "common/config/config.h"
#include "proto/wire.pb-c.h"

typedef struct hmp_replay hmp_replay;

// Refuses a replay_size that the store cannot address.
bool hmp_replay_check(const hmp_config *config, hmp_error *error);

// The memory that a replay takes once it is full.
double hmp_replay_bytes(const hmp_config *config, hmp_sizes sizes);

hmp_replay *hmp_replay_new(const hmp_config *config, hmp_sizes sizes, hmp_error *error);
void hmp_replay_free(hmp_replay *replay);

// Stores a message, unless it was stored before or the step limit is reached. Returns false, and
// counts it as dropped, if it is malformed or holds a value that is not finite.
bool hmp_replay_insert(hmp_replay *replay, const Hmp__Transitions *message);

// Whether actors should be given credit for more.
bool hmp_replay_wants_transitions(const hmp_replay *replay);

// A pool of sequences that lasts until the next call, or NULL while the limiter forbids one.
const Hmp__Sequences *hmp_replay_sample(hmp_replay *replay);

Hmp__ReplayStatus hmp_replay_status(const hmp_replay *replay);
