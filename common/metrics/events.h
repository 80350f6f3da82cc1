// The metrics as a TensorBoard event file. The caller flushes the file, and checks it for errors.
#pragma once

#include "common/metrics/metrics.h"

// Starts a file. TensorBoard then drops what the run's earlier files hold beyond `step`, as a
// resumed run does in its CSV files.
void hmp_events_begin(FILE *file, int64_t step);

void hmp_events_write_scalar(FILE *file, int64_t step, const char *tag, double value);

// Each known metric, at its `env_steps`.
void hmp_events_write_metrics(FILE *file, const hmp_metrics *metrics);
