// What the replay remembers of each actor.
#pragma once

#include "common/net/peer.h"
#include "common/nn/vector_math.h"
#include "replay/store.h"

// Beyond this many, the one that has been silent longest is forgotten.
enum { HMP_MOST_SOURCES = 8192 };

typedef struct {
  uint64_t actor;
  uint64_t sequence;             // of its last stored message
  hmp_position ends[HMP_LANES];  // of each environment's last run
  uint64_t seen;                 // the table's clock when it was last looked up

  // The server's.
  hmp_peer peer;
  bool queued;  // for credit
} hmp_source;

// Start it zeroed.
typedef struct {
  hmp_source *all;  // by actor
  int count;
  uint64_t clock;
} hmp_sources;

void hmp_sources_free(hmp_sources *sources);

// Both results last until a source is added.
hmp_source *hmp_sources_find(hmp_sources *sources, uint64_t actor);
// Adds it if need be. An actor may know of stored messages that the replay has lost, with a disk or
// a folder. Then the source skips ahead, and no run is joined across the gap.
hmp_source *hmp_sources_meet(hmp_sources *sources, uint64_t actor, uint64_t acknowledged);
