#include "actor/render/encoder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"

// A GIF gets a palette of its own, and stores only what changes from frame to frame.
static const char GIF_FILTER[] =
    "vflip,split[a][b];[a]palettegen=max_colors=128[p];[b][p]paletteuse=dither=none:diff_mode="
    "rectangle";

static int spawn(hmp_encoder *e, hmp_video_format format, const char *tools, int input) {
  char size[32];
  char rate[16];
  snprintf(size, sizeof size, "%dx%d", format.width, format.height);
  snprintf(rate, sizeof rate, "%d", format.frames_per_second);
  char *output = hmp_format("file:%s", e->partial);  // so that no name is taken for a protocol
  const char *arguments[] = {"ffmpeg",   "-v",
                             "error",    "-y",
                             "-f",       "rawvideo",
                             "-pix_fmt", "rgb24",
                             "-s",       size,
                             "-r",       rate,
                             "-i",       "pipe:0",
                             "-vf",      format.gif ? GIF_FILTER : "vflip,format=yuv420p",
                             "-f",       format.gif ? "gif" : "mp4",
                             output,     NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  const int cause =
      posix_spawnp(&e->process, tools ? hmp_path_in(tools, "bin/ffmpeg").text : "ffmpeg", &actions,
                   NULL, (char **)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  free(output);
  return cause;
}

bool hmp_encoder_open(hmp_encoder *e, const char *path, hmp_video_format format, const char *tools,
                      hmp_error *error) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return HMP_FAIL(error, "cannot make a pipe: %s", strerror(errno));
  *e = (hmp_encoder){path, .partial = hmp_format("%s.partial", path)};
  const int cause = spawn(e, format, tools, ends[0]);
  close(ends[0]);
  signal(SIGPIPE, SIG_IGN);  // ffmpeg's own message and status say more
  if (cause == 0 && (e->frames = fdopen(ends[1], "wb"))) return true;
  close(ends[1]);
  free(e->partial);
  return HMP_FAIL(error, "ffmpeg: %s", strerror(cause ? cause : errno));
}

bool hmp_encoder_close(hmp_encoder *e, hmp_error *error) {
  int status = -1;
  fclose(e->frames);
  waitpid(e->process, &status, 0);
  const bool ok = status == 0 ? rename(e->partial, e->path) == 0 ||
                                    HMP_FAIL(error, "cannot write %s: %s", e->path, strerror(errno))
                              : HMP_FAIL(error, "ffmpeg could not write %s", e->path);
  unlink(e->partial);
  free(e->partial);
  return ok;
}
