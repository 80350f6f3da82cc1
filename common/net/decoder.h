// Decodes envelopes into one reused buffer. So a stream of messages allocates nothing, and none can
// claim much more memory than its own size.
#pragma once

#include "proto/wire.pb-c.h"

// Start it zeroed.
typedef struct {
  uint8_t *buffer;
  size_t capacity, used;
} hmp_decoder;

void hmp_decoder_free(hmp_decoder *decoder);

// NULL if the bytes are no envelope. The result lasts until the next call.
const Hmp__Envelope *hmp_decode(hmp_decoder *decoder, const uint8_t *bytes, size_t size);
