#include "replay/sources.h"

#include <stdlib.h>

void hmp_sources_free(hmp_sources *sources) {
  free(sources->all);
}

// Where the actor is, or belongs.
static int place_of(const hmp_sources *sources, uint64_t actor) {
  int low = 0;
  for (int high = sources->count; low < high;) {
    const int middle = (low + high) / 2;
    if (sources->all[middle].actor < actor)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

hmp_source *hmp_sources_find(hmp_sources *sources, uint64_t actor) {
  const int place = place_of(sources, actor);
  return place < sources->count && sources->all[place].actor == actor ? &sources->all[place] : NULL;
}

static void forget_stalest(hmp_sources *sources) {
  hmp_source *stalest = sources->all;
  const hmp_source *end = sources->all + sources->count--;
  for (hmp_source *each = sources->all; each < end; each++)
    if (each->seen < stalest->seen) stalest = each;
  memmove(stalest, stalest + 1, sizeof *stalest * (end - stalest - 1));
}

static hmp_source *add(hmp_sources *sources, uint64_t actor) {
  if (sources->count == HMP_MOST_SOURCES) forget_stalest(sources);
  sources->all = hmp_grow(sources->all, sources->count, sizeof *sources->all);
  const int place = place_of(sources, actor);
  hmp_source *source = &sources->all[place];
  memmove(source + 1, source, sizeof *source * (sources->count++ - place));
  *source = (hmp_source){.actor = actor};
  return source;
}

hmp_source *hmp_sources_meet(hmp_sources *sources, uint64_t actor, uint64_t acknowledged) {
  hmp_source *source = hmp_sources_find(sources, actor);
  if (!source) source = add(sources, actor);
  source->seen = ++sources->clock;
  if (acknowledged > source->sequence) {
    source->sequence = acknowledged;
    memset(source->ends, 0, sizeof source->ends);
  }
  return source;
}
