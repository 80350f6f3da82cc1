#include "replay/store.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "proto/wire.pb-c.h"

typedef struct {
  uint32_t to_next;  // how many slots later the next state lies; 0 if no transition leaves this one
  float record[];
} slot;

enum { MOST_MISSES = 1000 };

struct hmp_store {
  int record_size;
  size_t slot_bytes, mapped_bytes;
  uint64_t capacity;
  char *slots;
  uint64_t written;   // slots so far; a position is the count just after its slot was written
  hmp_position base;  // records up to here were never written
  int64_t transitions;
  // A queue of the slots where stored episodes start. An episode takes at least two slots.
  uint32_t *starts;
  uint64_t start_capacity, first_start, start_count;
};

double hmp_store_bytes(hmp_sizes sizes, int64_t capacity) {
  const size_t slot_bytes = sizeof(slot) + sizeof(float) * hmp_record_size(sizes);
  return (double)slot_bytes * (double)capacity + sizeof(uint32_t) * ((double)capacity / 2 + 2);
}

hmp_store *hmp_store_new(hmp_sizes sizes, int64_t capacity, hmp_error *error) {
  assert(capacity > 2L * HMP_LONGEST_RUN && capacity <= HMP_MAX_STORE_CAPACITY);
  const size_t bytes = (size_t)hmp_store_bytes(sizes, capacity);
  // Mapped, not zeroed by hand, so that starting takes no time however large the store is.
  char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    hmp_error_set(error, "cannot allocate %zu MB for the replay; lower replay_size", bytes >> 20);
    return NULL;
  }
  madvise(memory, bytes, MADV_HUGEPAGE);  // sampling is random access
  hmp_store *store = HMP_NEW(hmp_store, 1);
  store->record_size = hmp_record_size(sizes);
  store->slot_bytes = sizeof(slot) + sizeof(float) * store->record_size;
  store->mapped_bytes = bytes;
  store->capacity = capacity;
  store->slots = memory;
  store->starts = (uint32_t *)(memory + store->slot_bytes * capacity);
  store->start_capacity = capacity / 2 + 1;
  return store;
}

void hmp_store_free(hmp_store *store) {
  munmap(store->slots, store->mapped_bytes);
  free(store);
}

int64_t hmp_store_transitions(const hmp_store *store) {
  return store->transitions;
}

hmp_position hmp_store_position(const hmp_store *store) {
  return store->written;
}

void hmp_store_start_at(hmp_store *store, hmp_position position) {
  store->written = store->base = position;
}

// `index` is below twice the capacity.
static slot *slot_at(const hmp_store *store, uint64_t index) {
  if (index >= store->capacity) index -= store->capacity;
  return (slot *)(store->slots + index * store->slot_bytes);
}

// Evicts the oldest record if the ring is full, and writes one that no transition leaves yet.
static slot *push(hmp_store *store, const float *record) {
  const uint64_t index = store->written++ % store->capacity;
  slot *s = slot_at(store, index);
  store->transitions -= s->to_next != 0;
  if (store->start_count > 0 && store->starts[store->first_start] == index) {
    store->first_start = (store->first_start + 1) % store->start_capacity;
    store->start_count--;
  }
  s->to_next = 0;
  memcpy(s->record, record, sizeof(float) * store->record_size);
  return s;
}

hmp_position hmp_store_append(hmp_store *store, hmp_position previous, const float *records,
                              int length) {
  assert(length >= 1 && length <= HMP_LONGEST_RUN);
  slot *last = NULL;
  if (previous && store->written - previous + length < store->capacity) {
    if (previous > store->base) last = slot_at(store, (previous - 1) % store->capacity);
    if (last) memcpy(last->record, records, sizeof(float) * store->record_size);
  } else {
    last = push(store, records);
    previous = store->written;
    store->starts[(store->first_start + store->start_count++) % store->start_capacity] =
        (previous - 1) % store->capacity;
  }
  for (int i = 1; i <= length; i++) {
    slot *next = push(store, records + (size_t)i * store->record_size);
    if (last) last->to_next = store->written - previous;
    store->transitions += last != NULL;
    last = next;
    previous = store->written;
  }
  return previous;
}

typedef struct {
  uint64_t index;
  int length;  // at most
} window;

// The newest records, and the episodes that start among them.
typedef struct {
  uint64_t first, count;
  uint64_t first_start, start_count;
} span;

static uint32_t start_at(const hmp_store *store, uint64_t place) {
  return store->starts[place % store->start_capacity];
}

static span newest(const hmp_store *store, uint64_t most) {
  const uint64_t count = HMP_MIN(HMP_MIN(store->written - store->base, store->capacity), most);
  uint64_t older = 0;
  for (uint64_t bound = store->start_count; older < bound;) {
    const uint64_t middle = (older + bound) / 2;
    const uint64_t age =
        (store->written - 1 - start_at(store, store->first_start + middle)) % store->capacity;
    if (age >= count)
      older = middle + 1;
    else
      bound = middle;
  }
  return (span){store->written - count, count, store->first_start + older,
                store->start_count - older};
}

// A window of `longest` transitions may begin up to longest - 1 before its episode does, and is
// clipped to it. Otherwise an episode's first transitions would be drawn less often than the rest.
static window draw_window(const hmp_store *store, span from, int longest, hmp_random *random) {
  const uint64_t draw = hmp_random_below(random, from.count + from.start_count * (longest - 1));
  if (draw < from.count || from.start_count == 0)
    return (window){(from.first + draw) % store->capacity, longest};
  const uint64_t early = draw - from.count;
  return (window){start_at(store, from.first_start + early % from.start_count),
                  1 + (int)(early / from.start_count)};
}

// Returns how many transitions the window holds: none if it begins at the end of an episode.
static int copy_window(const hmp_store *store, Hmp__Sequences *out, window w) {
  const slot *s = slot_at(store, w.index);
  if (!s->to_next) return 0;
  for (int length = 0;; length++) {
    memcpy(out->records + out->n_records, s->record, sizeof(float) * store->record_size);
    out->n_records += store->record_size;
    if (length == w.length || !s->to_next) {
      out->lengths[out->n_lengths++] = length;
      return length;
    }
    w.index += s->to_next;
    if (w.index >= store->capacity) w.index -= store->capacity;
    s = slot_at(store, w.index);
  }
}

void hmp_store_sample(const hmp_store *store, Hmp__Sequences *out, int transitions, int longest,
                      uint64_t records, hmp_random *random) {
  assert(store->transitions > 0);
  span from = newest(store, records);
  out->n_lengths = out->n_records = 0;
  for (int misses = 0; transitions > 0;) {
    // After a damaged log, the newest records may all be ends.
    if (misses == MOST_MISSES) from = newest(store, UINT64_MAX);
    window w = draw_window(store, from, longest, random);
    w.length = HMP_MIN(w.length, transitions);
    const int length = copy_window(store, out, w);
    transitions -= length;
    misses = length ? 0 : misses + 1;
  }
}
