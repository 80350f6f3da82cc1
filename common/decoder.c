#include "common/decoder.h"

#include <stdlib.h>

#include "common/base.h"

void hmp_decoder_free(hmp_decoder *decoder) {
  free(decoder->buffer);
}

static void *take(void *context, size_t size) {
  hmp_decoder *decoder = context;
  const size_t start = (decoder->used + 15) & ~(size_t)15;
  if (start > decoder->capacity || size > decoder->capacity - start) return NULL;
  decoder->used = start + size;
  return decoder->buffer + start;
}

static void keep(void *, void *) {}

void *hmp_decode(hmp_decoder *decoder, const ProtobufCMessageDescriptor *type, const void *bytes,
                 size_t size) {
  // Large messages are nearly all floats or bytes, which take no more room once decoded.
  const size_t needed = size + size / 4 + decoder->inflation * size + (32 << 10);
  if (needed > decoder->capacity) {
    free(decoder->buffer);
    decoder->capacity = needed + needed / 4;
    decoder->buffer = hmp_reallocate(NULL, decoder->capacity);  // untouched until it is needed
  }
  decoder->used = 0;
  return protobuf_c_message_unpack(type, &(ProtobufCAllocator){take, keep, decoder}, size, bytes);
}
