#include "deploy/monitor/progress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/net/keys.h"
#include "common/run_folder.h"
#include "deploy/monitor/phrases.h"

enum { WIDEST_BAR = 30 };

void hmp_progress_announce(const hmp_config *config, const char *folder, bool resumed) {
  const int actors = hmp_config_actors(config);
  fprintf(stderr, "%s %s with %s and %d actor%s, into %s\n", resumed ? "Resuming" : "Training",
          config->task, config->policy.name ? config->policy.name : "a custom mixture", actors,
          actors == 1 ? "" : "s", folder);
}

hmp_progress hmp_progress_start(const hmp_config *config) {
  return (hmp_progress){.config = config,
                        .on_terminal = hmp_is_terminal(STDERR_FILENO),
                        .start = hmp_now(),
                        .next_line = hmp_now() + 1};
}

// The bar takes the room that the text leaves. The line never wraps, or it could not be redrawn.
static void draw(const char *text, double done) {
  struct winsize size = {};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const int columns = (size.ws_col ? size.ws_col : 80) - 1;
  const int width = HMP_MIN(WIDEST_BAR, columns - (int)strlen(text) - 3);
  char bar[WIDEST_BAR + 4] = "";
  if (width >= 5) {
    snprintf(bar, sizeof bar, "[%*s] ", width, "");
    memset(bar + 1, '=', (size_t)(fmin(done, 1) * width));
  }
  fprintf(stderr, "\r%s%.*s\033[K", bar, columns, text);
}

// Plain lines grow rarer as time passes, but the start and the end of a wait are told at once.
static void say(hmp_progress *progress, const char *text, double done, double seconds,
                bool waiting) {
  const double now = hmp_now();
  if (progress->on_terminal) {
    draw(text, done);
    progress->drawn = true;
  } else if (now >= progress->next_line ||
             (waiting != progress->waiting && now > progress->start + 1)) {
    fprintf(stderr, "%s  %s\n", hmp_clock_time(seconds).text, text);
    progress->next_line = now + fmin(fmax(2, (now - progress->start) / 10), 60);
    progress->waiting = waiting;
  }
}

void hmp_progress_miss_learner(hmp_progress *progress, double seconds) {
  char text[64];
  snprintf(text, sizeof text, "waiting for the learner, silent for %.0f s", seconds);
  say(progress, text, 0, NAN, true);
}

static hmp_phrase success_phrase(const json_t *stats, const char *key, const char *before) {
  hmp_phrase phrase = {};
  const double success = hmp_number_at(stats, key);
  if (!isnan(success))
    snprintf(phrase.text, sizeof phrase.text, "%ssuccess %.0f%%", before, 100 * success);
  return phrase;
}

void hmp_progress_show(hmp_progress *progress, const json_t *stats) {
  const hmp_config *config = progress->config;
  const double seconds = hmp_number_at(stats, "wall_s");
  const char *waiting_for = json_string_value(json_object_get(stats, "waiting_for"));
  const double steps = hmp_number_at(stats, "env_steps");
  const double rate = hmp_number_at(stats, "env_steps_per_s");
  const double left = fmin(((double)config->steps - steps) / rate, config->max_seconds - seconds);
  char text[1024];
  snprintf(text, sizeof text, "%s steps  return %s%s  %s steps/s  %s updates/s  %s left",
           hmp_short_count(steps).text, hmp_score_phrase(hmp_number_at(stats, "return_mean")).text,
           success_phrase(stats, "success", "  ").text, hmp_short_count(rate).text,
           hmp_short_count(hmp_number_at(stats, "updates_per_s")).text, hmp_clock_time(left).text);
  if (waiting_for)
    snprintf(text, sizeof text, "%s steps  waiting for %s %s", hmp_short_count(steps).text,
             strcmp(waiting_for, "actor") ? "the" : "an", waiting_for);
  say(progress, text, fmax(steps / (double)config->steps, seconds / config->max_seconds), seconds,
      waiting_for != NULL);
}

void hmp_progress_end(const hmp_progress *progress) {
  if (progress->drawn) fputs("\r\033[K", stderr);
}

// As one word of a shell's command.
static void print_quoted(const char *text) {
  const bool plain =
      !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-:")];
  if (!plain) fputc('\'', stderr);
  for (; *text; text++) *text == '\'' ? fputs("'\\''", stderr) : fputc(*text, stderr);
  if (!plain) fputc('\'', stderr);
}

static void suggest(const char *command, const char *argument) {
  fputs("  ", stderr);
  print_quoted(program_invocation_name);
  fprintf(stderr, " %s", command);
  print_quoted(argument);
  fputc('\n', stderr);
}

static void suggest_joining(const char *role, const char *address, const char *key,
                            const char *rest) {
  fprintf(stderr, "  hmp %s --join ", role);
  print_quoted(address);
  fputs(" --key ", stderr);
  print_quoted(key);
  fprintf(stderr, "%s\n", rest);
}

void hmp_progress_invite(const char *address, const char *folder, bool has_replay,
                         bool has_plugin) {
  char *keys = realpath(hmp_path_in(folder, HMP_KEYS_FOLDER).text, NULL);
  if (!keys) return;
  fputs("To join it, on any machine that has the key file:\n", stderr);
  suggest_joining("actor", address, hmp_key_path(keys, HMP_ACTOR).text,
                  has_plugin ? " --plugin FILE" : "");
  if (!has_replay)
    suggest_joining("replay", address, hmp_key_path(keys, HMP_OWNER).text,
                    " --listen HOST:PORT --out FOLDER");
  free(keys);
}

void hmp_progress_conclude(const json_t *stats, const char *folder) {
  const double best = hmp_number_at(stats, "best_return");
  printf("%s: %s%s%s after %.0f steps in %.1f s (ended by: %s)\n",
         json_string_value(json_object_get(stats, "task")),
         isnan(best) ? "not evaluated yet" : "best return ",
         isnan(best) ? "" : hmp_score_phrase(best).text,
         success_phrase(stats, "best_success", ", ").text, hmp_number_at(stats, "env_steps"),
         hmp_number_at(stats, "wall_s"), json_string_value(json_object_get(stats, "stop_reason")));
  printf("policy: %s/" HMP_POLICY_FILE "\n", folder);
  fflush(stdout);
  fputs("Next, score it on fresh episodes, watch it, or pick another task:\n", stderr);
  suggest("eval ", folder);
  suggest("render -o policy.mp4 ", folder);
  suggest("tasks", "");
}
