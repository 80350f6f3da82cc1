#include "replay/replay.h"

#include "replay/store.h"
#include "tests/test.h"

// An observation is (episode, time), and the reward repeats the time, which makes every fault show.
static const hmp_sizes SIZES = {2, 1};
enum { RECORD = 6, EPISODE = 0, TIME = 1, REWARD = 3, LONGEST = 5, POOL = 500 };

typedef float record[RECORD];

static void write_run(record *records, int episode, int time, int length) {
  for (int t = 0; t <= length; t++) {
    memset(records[t], 0, sizeof(record));
    records[t][EPISODE] = (float)episode;
    records[t][TIME] = (float)(time + t);
    records[t][REWARD] = t < length ? (float)(time + t) : -1;
  }
}

// Checks that each sequence is consecutive, and counts its transitions by episode and time.
static void tally(const Hmp__Sequences *sample, int (*counts)[64]) {
  ck_assert_int_eq(hmp_sequences_check(sample, SIZES, LONGEST), POOL);
  const record *at = (const record *)sample->records;
  for (size_t run = 0; run < sample->n_lengths; run++, at++) {
    for (uint32_t t = 0; t < sample->lengths[run]; t++, at++) {
      if (at[1][EPISODE] != at[0][EPISODE] || at[1][TIME] != at[0][TIME] + 1 ||
          at[0][REWARD] != at[0][TIME])
        ck_abort_msg("a sequence breaks at episode %g, time %g", at[0][EPISODE], at[0][TIME]);
      if (counts) counts[(int)at[0][EPISODE]][(int)at[0][TIME]]++;
    }
  }
}

static void sample_and_tally(const hmp_store *store, int (*counts)[64], uint64_t newest,
                             hmp_random *random) {
  static record records[2 * POOL];
  Hmp__Sequences sample = {.lengths = (uint32_t[POOL]){}, .records = records[0]};
  hmp_store_sample(store, &sample, POOL, LONGEST, newest, random);
  tally(&sample, counts);
}

TEST(first_and_last_transitions_are_drawn_as_often_as_any) {
  enum { SAMPLES = 2000 };
  static const int lengths[] = {1, 2, 7, 30, 60};
  hmp_store *store = hmp_store_new(SIZES, 1000, &test_error);
  hmp_position ends[HMP_LENGTH(lengths)] = {};
  record records[2];
  for (int time = 0; time < 60; time++) {
    for (int episode = 0; episode < HMP_LENGTH(lengths); episode++) {
      write_run(records, episode, time, 1);
      if (time < lengths[episode])
        ends[episode] = hmp_store_append(store, ends[episode], records[0], 1);
    }
  }
  ck_assert_int_eq(hmp_store_transitions(store), 100);
  int counts[HMP_LENGTH(lengths)][64] = {};
  hmp_random random = {1};
  for (int i = 0; i < SAMPLES; i++) sample_and_tally(store, counts, UINT64_MAX, &random);
  for (int episode = 0; episode < HMP_LENGTH(lengths); episode++)
    for (int time = 0; time < lengths[episode]; time++)
      assert_near(counts[episode][time], 10000, 500);
  hmp_store_free(store);
}

TEST(a_window_draws_only_the_newest_episodes_and_all_of_those_evenly) {
  enum { EPISODES = 150, LENGTH = 9, NEWEST = 5 };
  hmp_store *store = hmp_store_new(SIZES, 700, &test_error);
  record records[LENGTH + 1];
  for (int episode = 0; episode < EPISODES; episode++) {
    write_run(records, episode, 0, LENGTH);
    hmp_store_append(store, 0, records[0], LENGTH);
  }
  static int counts[EPISODES][64];
  hmp_random random = {1};
  for (int i = 0; i < 900; i++) sample_and_tally(store, counts, NEWEST * (LENGTH + 1UL), &random);
  for (int episode = 0; episode < EPISODES; episode++)
    for (int time = 0; time < LENGTH; time++)
      assert_near(counts[episode][time], episode < EPISODES - NEWEST ? 0 : 10000,
                  episode < EPISODES - NEWEST ? 0.5 : 500);
  hmp_store_free(store);
}

// Streams of very different speeds, so that the ring overtakes the slow ones.
TEST_EACH(sequences_stay_whole_while_the_ring_wraps, 10) {
  enum { CAPACITY = 600, STREAMS = 6 };
  hmp_store *store = hmp_store_new(SIZES, CAPACITY, &test_error);
  hmp_random random = {test_case};
  struct {
    int episode, time;
    hmp_position end;
  } streams[STREAMS] = {};
  for (int i = 0, episodes = 0; i < 3000; i++) {
    typeof(*streams) *s = &streams[(int)(STREAMS * pow(hmp_random_uniform(&random, 0, 1), 12))];
    if (!s->end || hmp_random_below(&random, 1 + test_case) == 0)
      *s = (typeof(*s)){.episode = ++episodes};
    const int length = 1 + (int)hmp_random_below(&random, 1 + 2L * test_case);
    record records[32];
    write_run(records, s->episode, s->time, length);
    s->end = hmp_store_append(store, s->end, records[0], length);
    s->time += length;
    if (i % 10 == 0) sample_and_tally(store, NULL, UINT64_MAX, &random);
  }
  ck_assert(hmp_store_transitions(store) >= CAPACITY / 2 &&
            hmp_store_transitions(store) < CAPACITY);
  hmp_store_free(store);
}

static hmp_replay *make_replay(const char *more) {
  hmp_config config = test_config(
      "{batch_size: 500, target_period: 1, reuse: 1, sequence_length: 5, replay_start: 8,"
      " samples_per_insert: 1000, replay_size: 1000}");
  assert_ok(hmp_config_assign(&config, more, &test_error));
  return hmp_replay_new(&config, SIZES, &test_error);
}

// Message n holds transitions 4 (n - 1) to 4 n - 1 of one episode.
static hmp_receipt insert(hmp_replay *replay, int sequence, void (*spoil)(Hmp__Transitions *)) {
  record records[5];
  write_run(records, 0, 4 * (sequence - 1), 4);
  Hmp__Sequences runs = {
      .n_lengths = 1, .lengths = (uint32_t[]){4}, .n_records = 5L * RECORD, .records = records[0]};
  Hmp__Transitions message = {.sequence = sequence,
                              .env_steps = 8,
                              .runs = &runs,
                              .policy_version = 7,
                              .n_environments = 1,
                              .environments = (uint32_t[]){0},
                              .n_continues = 1,
                              .continues = (int[]){sequence > 1}};
  if (spoil) spoil(&message);
  return hmp_replay_insert(replay, &message);
}

static void after_the_third(Hmp__Transitions *message) {
  message->acknowledged = 3;
}

TEST(a_resend_is_stored_once_and_no_sequence_spans_a_gap) {
  hmp_replay *replay = make_replay("seed=1");
  const int sequences[] = {1, 1, 2, 1, 4};
  for (int i = 0; i < HMP_LENGTH(sequences); i++)
    ck_assert(insert(replay, sequences[i], NULL) == (i == 0 || i == 2 ? HMP_STORED : HMP_SKIPPED));
  // Only the actor's word that the third was stored, and so has been lost, lets the fourth in.
  ck_assert(insert(replay, 4, after_the_third) == HMP_STORED);
  ck_assert(insert(replay, 4, after_the_third) == HMP_SKIPPED);
  const Hmp__ReplayStatus status = hmp_replay_status(replay);
  ck_assert(status.inserted == 12 && status.size == 12 && status.env_steps == 24 &&
            status.policy_version == 7);
  int counts[1][64] = {};
  tally(hmp_replay_sample(replay), counts);
  for (int time = 0; time < 16; time++) ck_assert((counts[0][time] > 0) == (time / 4 != 2));
  hmp_replay_free(replay);
}

static void with_nan(Hmp__Transitions *message) {
  message->runs->records[REWARD] = NAN;
}
static void with_wrong_length(Hmp__Transitions *message) {
  message->runs->lengths[0] = 5;
}
static void with_unknown_environment(Hmp__Transitions *message) {
  message->environments[0] = HMP_LANES;
}
static void with_missing_flag(Hmp__Transitions *message) {
  message->n_continues = 0;
}

static void with_huge_value(Hmp__Transitions *message) {
  message->runs->records[TIME] = 1e30F;
}
static void with_wild_discount(Hmp__Transitions *message) {
  message->runs->records[REWARD + 1] = 1.5F;
}
static void with_invented_steps(Hmp__Transitions *message) {
  message->env_steps = 1000;
}

TEST_EACH(bad_messages_are_dropped_and_counted, 7) {
  typeof(with_nan) *const spoilers[] = {
      with_nan,        with_wrong_length,  with_unknown_environment, with_missing_flag,
      with_huge_value, with_wild_discount, with_invented_steps};
  hmp_replay *replay = make_replay("seed=1");
  ck_assert(insert(replay, 1, spoilers[test_case]) == HMP_MALFORMED);
  ck_assert(hmp_replay_status(replay).dropped == 4 && hmp_replay_status(replay).size == 0);
  hmp_replay_free(replay);
}

TEST(the_step_limit_ends_inserts_and_then_samples) {
  hmp_replay *replay = make_replay("steps=24");
  for (int sequence = 1; !hmp_replay_at_step_limit(replay); sequence++) {
    if (sequence <= 2)
      ck_assert(hmp_replay_wants_transitions(replay) && !hmp_replay_sample(replay));
    insert(replay, sequence, NULL);
  }
  ck_assert(hmp_replay_status(replay).env_steps == 24 && !hmp_replay_status(replay).exhausted);
  int samples = 0;
  while (hmp_replay_sample(replay)) samples++;
  ck_assert_int_eq(samples, 1 + (12 - 8) * 1000 / POOL);
  ck_assert(hmp_replay_status(replay).exhausted && !hmp_replay_wants_transitions(replay));
  hmp_replay_free(replay);
}
