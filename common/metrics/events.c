#include "common/metrics/events.h"

#include <crc32c/crc32c.h>
#include <endian.h>
#include <stdlib.h>
#include <time.h>

#include "common/base.h"
#include "proto/tensorboard.pb-c.h"

enum { SESSION_START = 1, LONGEST_TAG = 48 };
enum {
  MOST_SCALARS = HMP_METRIC_COUNT + HMP_MAX_TERMS + HMP_COMPONENT_METRIC_COUNT * HMP_MAX_COMPONENTS
};

// TensorBoard's records follow each part with its checksum, rotated and offset.
static void write_checked(FILE *file, const void *data, size_t size) {
  const uint32_t crc = crc32c_value(data, size);
  fwrite(data, 1, size, file);
  fwrite(&(uint32_t){htole32((crc >> 15 | crc << 17) + 0xa282ead8)}, sizeof crc, 1, file);
}

static void write_event(FILE *file, Hmp__Tensorboard__Event event) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  event.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&hmp__tensorboard__event__descriptor);
  event.wall_time = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
  uint8_t *bytes = HMP_NEW(uint8_t, hmp__tensorboard__event__get_packed_size(&event));
  const size_t size = hmp__tensorboard__event__pack(&event, bytes);
  write_checked(file, &(uint64_t){htole64(size)}, sizeof(uint64_t));
  write_checked(file, bytes, size);
  free(bytes);
}

// The reader takes a run's first session for its beginning, and only later ones for restarts.
void hmp_events_begin(FILE *file, int64_t step) {
  Hmp__Tensorboard__Session session = HMP__TENSORBOARD__SESSION__INIT;
  session.status = SESSION_START;
  write_event(file, (Hmp__Tensorboard__Event){.file_version = "brain.Event:2"});
  write_event(file, (Hmp__Tensorboard__Event){.step = step + 1, .session = &session});
}

typedef struct {
  Hmp__Tensorboard__Scalar scalars[MOST_SCALARS];
  Hmp__Tensorboard__Scalar *listed[MOST_SCALARS];
  char tags[MOST_SCALARS][LONGEST_TAG];
  size_t count;
} batch;

static void add_scalar(void *context, const hmp_metric *metric) {
  batch *b = context;
  if (!isfinite(metric->value)) return;
  snprintf(b->tags[b->count], LONGEST_TAG, metric->component < 0 ? "%s" : "%s/%d", metric->name,
           metric->component);
  b->scalars[b->count] =
      (Hmp__Tensorboard__Scalar){PROTOBUF_C_MESSAGE_INIT(&hmp__tensorboard__scalar__descriptor),
                                 b->tags[b->count], (float)metric->value};
  b->listed[b->count] = &b->scalars[b->count];
  b->count++;
}

static void write_batch(FILE *file, int64_t step, batch *b) {
  Hmp__Tensorboard__Summary summary = {
      PROTOBUF_C_MESSAGE_INIT(&hmp__tensorboard__summary__descriptor), b->count, b->listed};
  write_event(file, (Hmp__Tensorboard__Event){.step = step, .summary = &summary});
}

void hmp_events_write_scalar(FILE *file, int64_t step, const char *tag, double value) {
  batch b = {};
  add_scalar(&b, &(hmp_metric){tag, .component = -1, .value = value});
  write_batch(file, step, &b);
}

void hmp_events_write_metrics(FILE *file, const hmp_metrics *metrics) {
  batch b = {};
  hmp_metrics_each(metrics, add_scalar, &b);
  write_batch(file, (int64_t)metrics->values[HMP_METRIC_env_steps], &b);
}
