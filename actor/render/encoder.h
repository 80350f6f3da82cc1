// A video file, written by ffmpeg. It appears under its name only once it is whole.
#pragma once

#include <sys/types.h>

#include "common/base.h"

typedef struct {
  int width, height, frames_per_second;
  bool gif;  // else MP4
} hmp_video_format;

typedef struct {
  const char *path;
  char *partial;
  pid_t process;
  FILE *frames;  // takes RGB, bottom row first
} hmp_encoder;

// `tools` is a prefix with ffmpeg, or NULL for that on PATH.
bool hmp_encoder_open(hmp_encoder *encoder, const char *path, hmp_video_format format,
                      const char *tools, hmp_error *error);
bool hmp_encoder_close(hmp_encoder *encoder, hmp_error *error);
