#include "replay/log.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "tests/test.h"

enum { RUN = 7, CAPACITY = 6000, ACTORS = 5, RECORD = 6, LONGEST = 12 };

typedef struct {
  hmp_replay *replay;
  hmp_replay_log *log;
} logged;

static hmp_replay *make_replay(void) {
  const hmp_config config = test_config("{replay_size: 6000, replay_start: 1, steps: unlimited}");
  return hmp_replay_new(&config, (hmp_sizes){2, 1}, &test_error);
}

static logged load(uint64_t most_messages) {
  hmp_log_to(fopen("notices", "ae"));
  logged l = {make_replay(), NULL};
  l.log = hmp_replay_log_open("log", l.replay, RUN, CAPACITY, most_messages, &test_error);
  assert_ok(l.log);
  return l;
}

static void unload(logged l) {
  hmp_replay_log_close(l.log);
  hmp_replay_free(l.replay);
}

// The run's message `number`, which is the same whenever it is sent.
static hmp_receipt send_numbered(logged l, int number) {
  hmp_random random = {number};
  const uint32_t length = 1 + hmp_random_below(&random, LONGEST);
  float records[(LONGEST + 1) * RECORD];
  hmp_random_fill(&random, records, HMP_LENGTH(records));
  Hmp__Sequences runs = {PROTOBUF_C_MESSAGE_INIT(&hmp__sequences__descriptor), 1,
                         (uint32_t[]){length}, (length + 1L) * RECORD, records};
  Hmp__Transitions message = HMP__TRANSITIONS__INIT;
  message.actor = number % ACTORS;
  message.sequence = number / ACTORS + 1;
  message.acknowledged = message.sequence - 1;
  message.env_steps = 2 * length;
  message.runs = &runs;
  message.n_environments = message.n_continues = 1;
  message.environments = (uint32_t[]){hmp_random_below(&random, 3)};
  message.continues = (int[]){hmp_random_below(&random, 10) > 0};
  if (!l.log) return hmp_replay_insert(l.replay, &message);
  hmp_receipt receipt;
  assert_ok(hmp_replay_log_insert(l.log, &message, &receipt, &test_error));
  hmp_replay_log_prune(l.log, hmp_replay_state(l.replay).volume);
  return receipt;
}

static void send_range(logged l, int first, int end) {
  for (int number = first; number < end; number++)
    if (send_numbered(l, number) != HMP_STORED) ck_abort_msg("message %d was not stored", number);
}

static void assert_same_as_never_stopped(logged l, int messages) {
  const logged steady = {make_replay(), NULL};
  send_range(steady, 0, messages);
  const Hmp__ReplayStatus ours = hmp_replay_status(l.replay);
  const Hmp__ReplayStatus theirs = hmp_replay_status(steady.replay);
  ck_assert(ours.inserted == theirs.inserted && ours.size == theirs.size &&
            ours.env_steps == theirs.env_steps);
  const Hmp__Sequences *a = hmp_replay_sample(l.replay);
  const Hmp__Sequences *b = hmp_replay_sample(steady.replay);
  ck_assert_uint_eq(a->n_records, b->n_records);
  ck_assert_mem_eq(a->records, b->records, sizeof(float) * a->n_records);
  hmp_replay_free(steady.replay);
}

static hmp_path segment_from_end(int back) {
  int count = 0;
  int64_t *numbers = hmp_numbered_files(&count, "log", "log");
  const hmp_path path = hmp_numbered_file("log", numbers[count - 1 - back], "log");
  free(numbers);
  return path;
}

static off_t size_of(const char *path) {
  struct stat status;
  ck_assert_int_eq(stat(path, &status), 0);
  return status.st_size;
}

// Each life ends in a write that was cut short, and the next gets the last messages again.
TEST_EACH(a_reloaded_replay_is_the_one_that_never_stopped, 6) {
  hmp_random random = {test_case};
  int sent = 0;
  for (int life = 0; life < 8; life++) {
    const logged l = load(UINT64_MAX);
    for (int again = HMP_MAX(0, sent - 9); again < sent; again++)
      ck_assert(send_numbered(l, again) == HMP_SKIPPED);
    const int end = sent + 2 + (int)hmp_random_below(&random, 50 << test_case);
    send_range(l, sent, end);
    unload(l);
    const hmp_path last = segment_from_end(0);
    ck_assert(!truncate(last.text, size_of(last.text) - 1 - (off_t)hmp_random_below(&random, 50)));
    sent = end - 1;
  }
  const logged l = load(UINT64_MAX);
  send_range(l, sent, sent + 1);
  assert_same_as_never_stopped(l, sent + 1);
  unload(l);
  char *notices = test_read("notices");
  ck_assert_ptr_null(strstr(notices, "damaged"));
  free(notices);
}

TEST(the_log_stays_bounded_and_can_be_cut_back) {
  logged l = load(UINT64_MAX);
  send_range(l, 0, 10000);
  unload(l);
  int count = 0;
  free(hmp_numbered_files(&count, "log", "log"));
  ck_assert_int_le(count, 3);
  unload(load(9990));
  l = load(UINT64_MAX);
  send_range(l, 9990, 10500);
  assert_same_as_never_stopped(l, 10500);
  unload(l);
}

TEST(damage_loses_only_the_rest_of_its_segment_and_is_told) {
  logged l = load(UINT64_MAX);
  send_range(l, 0, 900);
  const Hmp__ReplayStatus before = hmp_replay_status(l.replay);
  unload(l);
  const hmp_path first = segment_from_end(1);
  hmp_bytes bytes;
  assert_ok(hmp_file_read(&bytes, first.text, 1 << 24, &test_error));
  memset(bytes.data + bytes.size / 2, 0x55, 40);
  test_write(first.text, bytes.data, bytes.size);
  free(bytes.data);
  l = load(UINT64_MAX);
  const Hmp__ReplayStatus after = hmp_replay_status(l.replay);
  ck_assert(after.env_steps == before.env_steps && after.size > 3000 && after.size < 4500);
  ck_assert(send_numbered(l, 500) == HMP_SKIPPED && hmp_replay_sample(l.replay));
  char *notices = test_read("notices");
  assert_contains(notices, "is damaged");
  assert_contains(notices, "are lost");
  free(notices);
  unload(l);
}

TEST(another_runs_log_is_left_alone) {
  const logged l = load(UINT64_MAX);
  send_range(l, 0, 3);
  unload(l);
  const off_t size = size_of(segment_from_end(0).text);
  hmp_replay *replay = make_replay();
  assert_fails(hmp_replay_log_open("log", replay, RUN + 1, CAPACITY, 0, &test_error),
               "another run");
  ck_assert_int_eq(size_of(segment_from_end(0).text), size);
  hmp_replay_free(replay);
}

TEST(the_stalest_source_is_forgotten_first) {
  hmp_sources sources = {};
  for (uint64_t actor = HMP_MOST_SOURCES + 100; actor > 0; actor--) {
    hmp_sources_meet(&sources, actor, actor);
    hmp_sources_meet(&sources, HMP_MOST_SOURCES + 100, 0);
  }
  ck_assert_int_eq(sources.count, HMP_MOST_SOURCES);
  ck_assert(hmp_sources_find(&sources, HMP_MOST_SOURCES + 100) &&
            !hmp_sources_find(&sources, HMP_MOST_SOURCES + 99));
  ck_assert_uint_eq(hmp_sources_find(&sources, 77)->sequence, 77);
  hmp_sources_free(&sources);
}
