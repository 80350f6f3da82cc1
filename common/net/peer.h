// One connection to a server. A client that connects again is another peer.
#pragma once

#include <stdint.h>
#include <string.h>

typedef struct {
  uint8_t size;
  uint8_t id[31];
} hmp_peer;

static inline bool hmp_same_peer(const hmp_peer *a, const hmp_peer *b) {
  return a->size == b->size && memcmp(a->id, b->id, a->size) == 0;
}
