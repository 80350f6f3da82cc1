// A file that holds one message: 8 bytes that say what it is, the format's version (4 bytes), the
// payload's XXH3 checksum (8 bytes), both little-endian, and the message as the payload.
#pragma once

#include "common/base.h"
#include "common/decoder.h"

typedef struct {
  const char *name;  // for errors
  const char *magic;
  uint32_t version;
  const ProtobufCMessageDescriptor *type;
} hmp_file_format;

bool hmp_sealed_write(const char *path, const hmp_file_format *format, const void *message,
                      hmp_error *error);

// The message and all its parts are one block; release it with free().
void *hmp_sealed_read(const char *path, const hmp_file_format *format, hmp_error *error);
