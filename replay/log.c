#include "replay/log.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "common/decoder.h"
#include "common/file.h"
#include "common/run_folder.h"

enum { FORMAT_VERSION = 1, SEGMENTS_FOR_A_STORE = 8, LEAST_VOLUME = 4096 };
enum { LARGEST_ENTRY = 16 << 20, LOCK_SECONDS = 5 };
static const char EXTENSION[] = "log";

typedef struct __attribute__((packed)) {
  char magic[8];
  uint32_t version;
} preamble;

static const char MAGIC[8] = {'H', 'M', 'P', 'R', 'E', 'P', 'L', 'Y'};

typedef struct __attribute__((packed)) {
  uint32_t size;
  uint64_t checksum;
} entry_header;

typedef struct {
  int64_t number;
  uint64_t volume;  // the replay's, at its start
} segment;

struct hmp_replay_log {
  char *folder;
  int lock, file;  // the last segment is open only if this process began it
  hmp_replay *replay;
  uint64_t run, capacity;
  segment *segments;
  int segment_count;
  uint8_t *buffer;  // for one entry
  size_t buffer_size;
};

static hmp_path path_of(const hmp_replay_log *log, int64_t number) {
  return hmp_numbered_file(log->folder, number, EXTENSION);
}

static void remember(hmp_replay_log *log, int64_t number) {
  log->segments = hmp_grow(log->segments, log->segment_count, sizeof(segment));
  log->segments[log->segment_count++] = (segment){number, hmp_replay_state(log->replay).volume};
}

static uint8_t *room_for(hmp_replay_log *log, size_t size) {
  if (size > log->buffer_size) log->buffer = hmp_reallocate(log->buffer, log->buffer_size = size);
  return log->buffer;
}

static bool write_all(const hmp_replay_log *log, const void *data, size_t size) {
  for (const uint8_t *rest = data; size > 0;) {
    const ssize_t written = write(log->file, rest, size);
    if (written < 0 && errno != EINTR) return false;
    rest += HMP_MAX(written, 0);
    size -= HMP_MAX(written, 0);
  }
  return true;
}

static bool append(hmp_replay_log *log, const ProtobufCMessage *message) {
  const size_t size = protobuf_c_message_get_packed_size(message);
  entry_header *header = (entry_header *)room_for(log, sizeof *header + size);
  protobuf_c_message_pack(message, (uint8_t *)(header + 1));
  *header = (entry_header){htole32(size), htole64(XXH3_64bits(header + 1, size))};
  return write_all(log, header, sizeof *header + size);
}

static bool append_state(hmp_replay_log *log) {
  const hmp_sources *sources = hmp_replay_sources(log->replay);
  Hmp__ReplayState__Source *described = HMP_NEW(Hmp__ReplayState__Source, sources->count);
  Hmp__ReplayState state = hmp_replay_state(log->replay);
  state.run = log->run;
  state.sources = HMP_NEW(Hmp__ReplayState__Source *, sources->count);
  for (int i = 0; i < sources->count; i++) {
    hmp__replay_state__source__init(&described[i]);
    described[i].actor = sources->all[i].actor;
    described[i].sequence = sources->all[i].sequence;
    described[i].n_ends = HMP_LANES;
    described[i].ends = sources->all[i].ends;
    state.sources[state.n_sources++] = &described[i];
  }
  const bool ok = append(log, &state.base);
  free((void *)state.sources);
  free(described);
  return ok;
}

void hmp_replay_log_cut(hmp_replay_log *log) {
  if (log->file >= 0) close(log->file);
  log->file = -1;
}

static bool have_segment_with_room(hmp_replay_log *log) {
  const segment last = log->segment_count ? log->segments[log->segment_count - 1] : (segment){};
  const uint64_t room = HMP_MAX(log->capacity / SEGMENTS_FOR_A_STORE, LEAST_VOLUME);
  if (log->file >= 0 && hmp_replay_state(log->replay).volume - last.volume < room) return true;
  hmp_replay_log_cut(log);
  remember(log, last.number + 1);
  log->file =
      open(path_of(log, last.number + 1).text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  preamble start = {.version = htole32(FORMAT_VERSION)};
  memcpy(start.magic, MAGIC, sizeof MAGIC);
  return log->file >= 0 && write_all(log, &start, sizeof start) && append_state(log);
}

bool hmp_replay_log_insert(hmp_replay_log *log, const Hmp__Transitions *message,
                           hmp_receipt *receipt, hmp_error *error) {
  if (have_segment_with_room(log)) {
    *receipt = hmp_replay_insert(log->replay, message);
    if (*receipt != HMP_STORED || append(log, &message->base)) return true;
  }
  return HMP_FAIL(error, "cannot write the replay's log in %s: %s", log->folder, strerror(errno));
}

void hmp_replay_log_prune(hmp_replay_log *log, uint64_t volume) {
  while (log->segment_count > 1 && log->segments[1].volume + log->capacity <= volume) {
    unlink(path_of(log, log->segments[0].number).text);
    memmove(log->segments, log->segments + 1, sizeof(segment) * --log->segment_count);
  }
}

typedef struct {
  FILE *file;
  hmp_decoder decoder;
  uint64_t most_messages;
  bool damaged;
} reader;

// NULL at the end. A last entry that is cut short is no damage: it was never acknowledged.
static void *read_entry(hmp_replay_log *log, reader *r, const ProtobufCMessageDescriptor *type) {
  entry_header header;
  if (fread(&header, sizeof header, 1, r->file) != 1) return NULL;
  const size_t size = le32toh(header.size);
  if (size <= LARGEST_ENTRY && fread(room_for(log, size + 1), 1, size, r->file) != size)
    return NULL;
  void *message =
      size <= LARGEST_ENTRY && XXH3_64bits(log->buffer, size) == le64toh(header.checksum)
          ? hmp_decode(&r->decoder, type, log->buffer, size)
          : NULL;
  r->damaged = !message;
  return message;
}

// NULL if the segment is to be skipped, or on an error.
static const Hmp__ReplayState *read_start(hmp_replay_log *log, reader *r, hmp_error *error) {
  preamble start;
  if (fread(&start, sizeof start, 1, r->file) != 1) return NULL;
  r->damaged = memcmp(start.magic, MAGIC, sizeof MAGIC) != 0;
  const Hmp__ReplayState *state =
      r->damaged ? NULL : read_entry(log, r, &hmp__replay_state__descriptor);
  if (state && le32toh(start.version) != FORMAT_VERSION)
    hmp_error_set(error, "its format is %u, and this hmp reads %d", le32toh(start.version),
                  FORMAT_VERSION);
  else if (state && state->run != log->run)
    hmp_error_set(error, "it belongs to another run; give this one's replay an empty folder");
  else
    return state;
  return NULL;
}

static void read_messages(hmp_replay_log *log, reader *r) {
  while (!r->damaged && hmp_replay_state(log->replay).messages < r->most_messages) {
    const Hmp__Transitions *message = read_entry(log, r, &hmp__transitions__descriptor);
    if (!message) return;
    r->damaged = hmp_replay_insert(log->replay, message) != HMP_STORED;
  }
}

static bool load_segment(hmp_replay_log *log, reader *r, int64_t number, hmp_error *error) {
  const hmp_path path = path_of(log, number);
  r->file = fopen(path.text, "rbe");
  if (!r->file) return HMP_FAIL(error, "%s: %s", path.text, strerror(errno));
  r->damaged = false;
  *error->text = '\0';
  const Hmp__ReplayState *state = read_start(log, r, error);
  const uint64_t inserted = hmp_replay_state(log->replay).inserted;
  const bool wanted = !state || state->messages < r->most_messages;
  if (state && wanted) {
    if (inserted > 0 && state->inserted > inserted)
      hmp_notice("%lu transitions before %s are lost", state->inserted - inserted, path.text);
    r->damaged = !hmp_replay_restore(log->replay, state);
  }
  if (wanted) remember(log, number);
  if (state && wanted) read_messages(log, r);
  if (r->damaged) hmp_notice("%s is damaged; the rest of it is skipped", path.text);
  if (ferror(r->file)) hmp_error_set(error, "%s", strerror(errno));
  const bool surplus = !wanted || (state && !r->damaged &&
                                   hmp_replay_state(log->replay).messages >= r->most_messages);
  if (surplus && !*error->text &&
      (wanted ? truncate(path.text, ftell(r->file)) : unlink(path.text)) != 0)
    hmp_error_set(error, "%s", strerror(errno));
  fclose(r->file);
  return !*error->text || HMP_FAIL_IN(error, "%s", path.text);
}

static bool load(hmp_replay_log *log, uint64_t most_messages, hmp_error *error) {
  const double start = hmp_now();
  int count = 0;
  int64_t *numbers = hmp_numbered_files(&count, log->folder, EXTENSION);
  reader r = {.decoder.inflation = 12, .most_messages = most_messages};
  bool ok = true;
  for (int i = 0; ok && i < count; i++) ok = load_segment(log, &r, numbers[i], error);
  hmp_decoder_free(&r.decoder);
  free(numbers);
  const Hmp__ReplayStatus status = hmp_replay_status(log->replay);
  if (ok && count > 0)
    hmp_notice("Restored the replay: %lu transitions, at %lu steps, in %.2f s", status.size,
               status.env_steps, hmp_now() - start);
  return ok;
}

hmp_replay_log *hmp_replay_log_open(const char *folder, hmp_replay *replay, uint64_t run,
                                    int64_t capacity, uint64_t most_messages, hmp_error *error) {
  hmp_replay_log *log = HMP_NEW(hmp_replay_log, 1);
  *log = (hmp_replay_log){
      .folder = hmp_format("%s", folder),
      .lock = hmp_make_folder(folder, error) ? hmp_folder_lock(folder, LOCK_SECONDS, error) : -1,
      .file = -1,
      .replay = replay,
      .run = run,
      .capacity = capacity};
  if (log->lock >= 0 && load(log, most_messages, error)) return log;
  hmp_replay_log_close(log);
  return NULL;
}

void hmp_replay_log_close(hmp_replay_log *log) {
  if (!log) return;
  hmp_replay_log_cut(log);
  if (log->lock >= 0) close(log->lock);
  free(log->folder);
  free(log->segments);
  free(log->buffer);
  free(log);
}
