#include "common/sealed.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "common/file.h"

static const size_t SIZE_LIMIT = (size_t)8 << 30;

typedef struct __attribute__((packed)) {
  char magic[8];
  uint32_t version;
  uint64_t checksum;
} header;

bool hmp_sealed_write(const char *path, const hmp_file_format *format, const void *message,
                      hmp_error *error) {
  const size_t size = protobuf_c_message_get_packed_size(message);
  header *start = hmp_allocate(1, sizeof(header) + size);
  protobuf_c_message_pack(message, (uint8_t *)(start + 1));
  memcpy(start->magic, format->magic, sizeof start->magic);
  start->version = htole32(format->version);
  start->checksum = htole64(XXH3_64bits(start + 1, size));
  const bool ok = hmp_file_replace(path, start, sizeof(header) + size, error);
  free(start);
  return ok;
}

static bool unpack(void **message, hmp_bytes bytes, const hmp_file_format *format,
                   hmp_error *error) {
  const header *start = (const header *)bytes.data;
  if (bytes.size < sizeof(header) || memcmp(start->magic, format->magic, sizeof start->magic) != 0)
    return HMP_FAIL(error, "not a %s, or a damaged one", format->name);
  if (le32toh(start->version) != format->version)
    return HMP_FAIL(error, "damaged, or from a newer hmp: its format is %u, and this hmp reads %u",
                    le32toh(start->version), format->version);
  const size_t size = bytes.size - sizeof(header);
  if (le64toh(start->checksum) != XXH3_64bits(start + 1, size))
    return HMP_FAIL(error, "damaged: the checksum does not match");
  // The outermost message is allocated first, so it starts the decoder's buffer.
  hmp_decoder decoder = {.inflation = 4};
  *message = hmp_decode(&decoder, format->type, start + 1, size);
  if (*message) return true;
  hmp_decoder_free(&decoder);
  return HMP_FAIL(error, "damaged: its contents cannot be decoded");
}

void *hmp_sealed_read(const char *path, const hmp_file_format *format, hmp_error *error) {
  hmp_bytes bytes;
  if (!hmp_file_read(&bytes, path, SIZE_LIMIT, error)) return NULL;
  void *message = NULL;
  if (!unpack(&message, bytes, format, error)) hmp_error_prefix(error, "%s", path);
  free(bytes.data);
  return message;
}
