// Decodes protocol buffers into one reused buffer. So a stream of messages allocates nothing, and
// none can claim much more memory than its own size.
#pragma once

#include <protobuf-c/protobuf-c.h>

// Start it zeroed.
typedef struct {
  uint8_t *buffer;
  size_t capacity, used;
  size_t inflation;  // for messages of many small parts: how many times their size they may add
} hmp_decoder;

void hmp_decoder_free(hmp_decoder *decoder);

// NULL if the bytes are no such message. The result lasts until the next call.
void *hmp_decode(hmp_decoder *decoder, const ProtobufCMessageDescriptor *type, const void *bytes,
                 size_t size);
