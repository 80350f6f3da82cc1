// The replay: a store behind a rate limiter, fed by numbered messages. It does no I/O.
#pragma once

#include "common/archive.h"
#include "common/config/config.h"
#include "proto/storage.pb-c.h"
#include "proto/wire.pb-c.h"
#include "replay/sources.h"

typedef struct hmp_replay hmp_replay;

// Refuses a replay_size that needs more than these bytes once it is full, or cannot be addressed.
bool hmp_replay_fits(const hmp_config *config, hmp_sizes sizes, double available, hmp_error *error);

hmp_replay *hmp_replay_new(const hmp_config *config, hmp_sizes sizes, hmp_error *error);
void hmp_replay_free(hmp_replay *replay);

typedef enum {
  HMP_STORED,
  HMP_SKIPPED,    // it was stored before, or one before it is missing
  HMP_MALFORMED,  // and counted as dropped
} hmp_receipt;

hmp_receipt hmp_replay_insert(hmp_replay *replay, const Hmp__Transitions *message);

hmp_sources *hmp_replay_sources(hmp_replay *replay);

// From then on, nothing should be inserted.
bool hmp_replay_at_step_limit(const hmp_replay *replay);

// Whether actors should be given credit for more.
bool hmp_replay_wants_transitions(const hmp_replay *replay);

// A pool of sequences that lasts until the next call, or NULL while the limiter forbids one.
const Hmp__Sequences *hmp_replay_sample(hmp_replay *replay);

Hmp__ReplayStatus hmp_replay_status(const hmp_replay *replay);

// Follows a learner that has taken this many samples. After a crash that is fewer than were sent,
// so it makes up for them. Returns true if the learner also knew of more steps than the replay.
bool hmp_replay_rebase(hmp_replay *replay, uint64_t sampled, uint64_t env_steps);

// So that a replay that has restarted does not draw as it did before.
void hmp_replay_reseed(hmp_replay *replay, uint64_t index);

// Everything but the transitions and the sources.
Hmp__ReplayState hmp_replay_state(const hmp_replay *replay);

// Takes up a state with its sources, ahead of the messages that followed it. A replay that holds
// nothing yet lays those out exactly as the one that the state came from did.
bool hmp_replay_restore(hmp_replay *replay, const Hmp__ReplayState *state);

// What the messages do not determine, for a run that has to repeat bit for bit.
void hmp_replay_archive(hmp_replay *replay, hmp_archive *archive);
