#include "replay/replay.h"

#include <stdlib.h>

#include "replay/limiter.h"
#include "replay/store.h"

// What is known of one actor.
typedef struct {
  uint64_t sequence;             // of its last message
  hmp_position ends[HMP_LANES];  // of each environment's last run
} source;

struct hmp_replay {
  hmp_sizes sizes;
  int sequence_length;
  int64_t step_limit;
  hmp_store *store;
  hmp_limiter limiter;
  hmp_random random;
  source *sources;  // by actor index
  Hmp__Sequences sample;
  Hmp__ReplayStatus totals;
};

enum { MOST_SOURCES = 4 * HMP_MAX_ACTORS };

bool hmp_replay_check(const hmp_config *config, hmp_error *error) {
  return config->replay_size <= HMP_MAX_STORE_CAPACITY ||
         HMP_FAIL(error, "replay_size must be at most %ld", HMP_MAX_STORE_CAPACITY);
}

double hmp_replay_bytes(const hmp_config *config, hmp_sizes sizes) {
  return hmp_store_bytes(sizes, config->replay_size);
}

hmp_replay *hmp_replay_new(const hmp_config *config, hmp_sizes sizes, hmp_error *error) {
  if (!hmp_replay_check(config, error)) return NULL;
  hmp_store *store = hmp_store_new(sizes, config->replay_size, error);
  if (!store) return NULL;
  const size_t pool = hmp_config_pool_size(config);
  hmp_replay *replay = HMP_NEW(hmp_replay, 1);
  *replay = (hmp_replay){.sizes = sizes,
                         .sequence_length = config->sequence_length,
                         .step_limit = config->steps,
                         .store = store,
                         .limiter = {.samples_per_insert = config->samples_per_insert,
                                     .start = config->replay_start,
                                     .sample_size = (int64_t)pool},
                         .random = hmp_random_stream(config->seed, HMP_STREAM_REPLAY, 0),
                         .sources = HMP_NEW(source, MOST_SOURCES),
                         .sample = HMP__SEQUENCES__INIT,
                         .totals = HMP__REPLAY_STATUS__INIT};
  replay->sample.lengths = HMP_NEW(uint32_t, pool);
  replay->sample.records = HMP_NEW(float, 2 * pool * hmp_record_size(sizes));
  return replay;
}

void hmp_replay_free(hmp_replay *replay) {
  if (!replay) return;
  hmp_store_free(replay->store);
  free(replay->sources);
  free(replay->sample.lengths);
  free(replay->sample.records);
  free(replay);
}

static bool at_step_limit(const hmp_replay *replay) {
  return (int64_t)replay->totals.env_steps >= replay->step_limit;
}

static bool is_sound(const hmp_replay *replay, const Hmp__Transitions *message) {
  const size_t runs = message->runs->n_lengths;
  if (message->actor >= MOST_SOURCES || message->n_environments != runs ||
      message->n_continues != runs || !isfinite(message->reward_sum))
    return false;
  for (size_t run = 0; run < runs; run++)
    if (message->environments[run] >= HMP_LANES) return false;
  return hmp_sequences_check(message->runs, replay->sizes, HMP_LONGEST_RUN) >= 0;
}

bool hmp_replay_insert(hmp_replay *replay, const Hmp__Transitions *message) {
  if (!is_sound(replay, message)) {
    const size_t records = message->runs->n_records / hmp_record_size(replay->sizes);
    replay->totals.dropped +=
        records > message->runs->n_lengths ? records - message->runs->n_lengths : 1;
    return false;
  }
  source *from = &replay->sources[message->actor];
  if (message->sequence <= from->sequence || at_step_limit(replay)) return true;
  // After a missing message, no run may be joined to an earlier one.
  if (message->sequence != from->sequence + 1) *from = (source){};
  from->sequence = message->sequence;

  const float *records = message->runs->records;
  for (size_t run = 0; run < message->runs->n_lengths; run++) {
    const int length = (int)message->runs->lengths[run];
    hmp_position *end = &from->ends[message->environments[run]];
    *end = hmp_store_append(replay->store, message->continues[run] ? *end : 0, records, length);
    records += (size_t)(length + 1) * hmp_record_size(replay->sizes);
    replay->limiter.inserted += length;
  }
  replay->totals.env_steps += message->env_steps;
  replay->totals.dropped += message->dropped;
  replay->totals.reward_sum += message->reward_sum;
  replay->totals.policy_version = message->policy_version;
  return true;
}

bool hmp_replay_wants_transitions(const hmp_replay *replay) {
  return !at_step_limit(replay) && hmp_limiter_may_insert(&replay->limiter);
}

const Hmp__Sequences *hmp_replay_sample(hmp_replay *replay) {
  if (!hmp_limiter_may_sample(&replay->limiter)) return NULL;
  hmp_store_sample(replay->store, &replay->sample, (int)replay->limiter.sample_size,
                   replay->sequence_length, &replay->random);
  replay->limiter.sampled += replay->limiter.sample_size;
  return &replay->sample;
}

Hmp__ReplayStatus hmp_replay_status(const hmp_replay *replay) {
  Hmp__ReplayStatus status = replay->totals;
  status.inserted = replay->limiter.inserted;
  status.sampled = replay->limiter.sampled;
  status.size = hmp_store_transitions(replay->store);
  status.exhausted = at_step_limit(replay) && !hmp_limiter_may_sample(&replay->limiter);
  return status;
}
