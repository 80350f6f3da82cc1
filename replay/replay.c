#include "replay/replay.h"

#include <stdlib.h>

#include "replay/limiter.h"

struct hmp_replay {
  hmp_sizes sizes;
  int sequence_length;
  int64_t step_limit, window;
  double growth;
  uint64_t seed;
  hmp_store *store;
  hmp_limiter limiter;
  hmp_random random;
  hmp_sources sources;
  Hmp__Sequences sample;
  Hmp__ReplayStatus totals;
  uint64_t messages, volume;
};

bool hmp_replay_fits(const hmp_config *config, hmp_sizes sizes, double available,
                     hmp_error *error) {
  const double bytes = hmp_store_bytes(sizes, config->replay_size);
  if (bytes > available)
    return HMP_FAIL(error,
                    "a replay_size of %ld needs %.1f GB of memory for %s, and there is %.1f GB",
                    config->replay_size, bytes / 1e9, config->task, available / 1e9);
  return config->replay_size <= HMP_MAX_STORE_CAPACITY ||
         HMP_FAIL(error, "replay_size must be at most %ld", HMP_MAX_STORE_CAPACITY);
}

hmp_replay *hmp_replay_new(const hmp_config *config, hmp_sizes sizes, hmp_error *error) {
  if (!hmp_replay_fits(config, sizes, INFINITY, error)) return NULL;
  hmp_store *store = hmp_store_new(sizes, config->replay_size, error);
  if (!store) return NULL;
  const size_t pool = hmp_config_pool_size(config);
  hmp_replay *replay = HMP_NEW(hmp_replay, 1);
  *replay = (hmp_replay){.sizes = sizes,
                         .sequence_length = config->sequence_length,
                         .step_limit = config->steps,
                         .window = config->replay_window,
                         .growth = config->replay_growth,
                         .seed = config->seed,
                         .store = store,
                         .limiter = {.samples_per_insert = config->samples_per_insert,
                                     .start = config->replay_start,
                                     .sample_size = (int64_t)pool,
                                     .allowance = config->actor_lead},
                         .random = hmp_random_stream(config->seed, HMP_STREAM_REPLAY, 0),

                         .sample = HMP__SEQUENCES__INIT,
                         .totals = HMP__REPLAY_STATUS__INIT};
  replay->sample.lengths = HMP_NEW(uint32_t, pool);
  replay->sample.records = HMP_NEW(float, 2 * pool * hmp_record_size(sizes));
  return replay;
}

void hmp_replay_free(hmp_replay *replay) {
  if (!replay) return;
  hmp_store_free(replay->store);
  hmp_sources_free(&replay->sources);
  free(replay->sample.lengths);
  free(replay->sample.records);
  free(replay);
}

hmp_sources *hmp_replay_sources(hmp_replay *replay) {
  return &replay->sources;
}

bool hmp_replay_at_step_limit(const hmp_replay *replay) {
  return (int64_t)replay->totals.env_steps >= replay->step_limit;
}

// The number of its transitions, or -1. Each of them, stored or dropped, is one or two steps.
static int64_t check(const hmp_replay *replay, const Hmp__Transitions *message) {
  const size_t runs = message->runs->n_lengths;
  if (message->n_environments != runs || message->n_continues != runs ||
      !(fabs(message->reward_sum) < 2 * HMP_MESSAGE_TRANSITIONS * (double)HMP_LARGEST_VALUE))
    return -1;
  for (size_t run = 0; run < runs; run++)
    if (message->environments[run] >= HMP_LANES) return -1;
  const int64_t stored = hmp_sequences_check(message->runs, replay->sizes, HMP_LONGEST_RUN);
  const int64_t made = stored + message->dropped;
  return made <= HMP_MESSAGE_TRANSITIONS && message->env_steps <= 2 * made ? stored : -1;
}

hmp_receipt hmp_replay_insert(hmp_replay *replay, const Hmp__Transitions *message) {
  const int64_t transitions = check(replay, message);
  if (transitions < 0) {
    const size_t records = message->runs->n_records / hmp_record_size(replay->sizes);
    replay->totals.dropped +=
        records > message->runs->n_lengths ? records - message->runs->n_lengths : 1;
    return HMP_MALFORMED;
  }
  hmp_source *from = hmp_sources_meet(&replay->sources, message->actor, message->acknowledged);
  if (message->sequence != from->sequence + 1) return HMP_SKIPPED;
  from->sequence = message->sequence;

  const float *records = message->runs->records;
  for (size_t run = 0; run < message->runs->n_lengths; run++) {
    const int length = (int)message->runs->lengths[run];
    hmp_position *end = &from->ends[message->environments[run]];
    *end = hmp_store_append(replay->store, message->continues[run] ? *end : 0, records, length);
    records += (size_t)(length + 1) * hmp_record_size(replay->sizes);
  }
  replay->limiter.inserted += transitions;
  replay->messages++;
  replay->volume += HMP_MAX(transitions, 1);
  replay->totals.env_steps += message->env_steps;
  replay->totals.dropped += message->dropped;
  replay->totals.reward_sum += message->reward_sum;
  replay->totals.policy_version = message->policy_version;
  return HMP_STORED;
}

// The counts can be ahead of the store, after a damaged log.
static bool may_sample(const hmp_replay *replay) {
  return hmp_limiter_may_sample(&replay->limiter) && hmp_store_transitions(replay->store) > 0;
}

bool hmp_replay_wants_transitions(const hmp_replay *replay) {
  return !hmp_replay_at_step_limit(replay) &&
         (hmp_limiter_may_insert(&replay->limiter) || !may_sample(replay));
}

const Hmp__Sequences *hmp_replay_sample(hmp_replay *replay) {
  if (!may_sample(replay)) return NULL;
  const int64_t grown = (int64_t)(replay->growth * (double)replay->limiter.inserted);
  hmp_store_sample(replay->store, &replay->sample, (int)replay->limiter.sample_size,
                   replay->sequence_length, HMP_MAX(replay->window, grown), &replay->random);
  replay->limiter.sampled += replay->limiter.sample_size;
  return &replay->sample;
}

Hmp__ReplayStatus hmp_replay_status(const hmp_replay *replay) {
  Hmp__ReplayStatus status = replay->totals;
  status.inserted = replay->limiter.inserted;
  status.sampled = replay->limiter.sampled;
  status.size = hmp_store_transitions(replay->store);
  status.exhausted = hmp_replay_at_step_limit(replay) && !may_sample(replay);
  return status;
}

bool hmp_replay_rebase(hmp_replay *replay, uint64_t sampled, uint64_t env_steps) {
  hmp_limiter_rebase(&replay->limiter, (int64_t)HMP_MIN(sampled, HMP_LARGEST_COUNT));
  if (env_steps <= replay->totals.env_steps) return false;
  replay->totals.env_steps = env_steps;
  return true;
}

void hmp_replay_reseed(hmp_replay *replay, uint64_t index) {
  replay->random = hmp_random_stream(replay->seed, HMP_STREAM_REPLAY, index);
}

Hmp__ReplayState hmp_replay_state(const hmp_replay *replay) {
  Hmp__ReplayState state = HMP__REPLAY_STATE__INIT;
  state.messages = replay->messages;
  state.volume = replay->volume;
  state.position = hmp_store_position(replay->store);
  state.inserted = replay->limiter.inserted;
  state.env_steps = replay->totals.env_steps;
  state.dropped = replay->totals.dropped;
  state.reward_sum = replay->totals.reward_sum;
  return state;
}

static bool is_plausible(const Hmp__ReplayState *state) {
  bool ok = (state->messages | state->volume | state->position | state->inserted |
             state->env_steps) < HMP_LARGEST_COUNT &&
            isfinite(state->reward_sum) && state->n_sources <= HMP_MOST_SOURCES;
  for (size_t i = 0; ok && i < state->n_sources; i++) {
    ok = state->sources[i]->n_ends == HMP_LANES;
    for (int lane = 0; ok && lane < HMP_LANES; lane++)
      ok = state->sources[i]->ends[lane] <= state->position;
  }
  return ok;
}

bool hmp_replay_restore(hmp_replay *replay, const Hmp__ReplayState *state) {
  if (!is_plausible(state)) return false;
  const bool first = hmp_store_position(replay->store) == 0;
  if (first) hmp_store_start_at(replay->store, state->position);
  for (size_t i = 0; i < state->n_sources; i++) {
    const Hmp__ReplayState__Source *saved = state->sources[i];
    hmp_source *source = hmp_sources_meet(&replay->sources, saved->actor, saved->sequence);
    if (first) memcpy(source->ends, saved->ends, sizeof source->ends);
  }
  replay->messages = state->messages;
  replay->volume = state->volume;
  replay->limiter.inserted = (int64_t)state->inserted;
  replay->totals.env_steps = state->env_steps;
  replay->totals.dropped = state->dropped;
  replay->totals.reward_sum = state->reward_sum;
  return true;
}

void hmp_replay_archive(hmp_replay *replay, hmp_archive *archive) {
  HMP_ARCHIVE(archive, "replay.random", replay->random.state);
}
