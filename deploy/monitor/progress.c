#include "deploy/monitor/progress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/run_folder.h"

enum { WIDEST_BAR = 30 };

typedef struct {
  char text[24];
} phrase;

static double number(const json_t *stats, const char *key) {
  const json_t *value = json_object_get(stats, key);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

static phrase short_count(double count) {
  phrase p;
  if (count >= 999500)
    snprintf(p.text, sizeof p.text, "%.3gM", count / 1e6);
  else if (count >= 1000)
    snprintf(p.text, sizeof p.text, "%.3gk", count / 1e3);
  else
    snprintf(p.text, sizeof p.text, "%.0f", count);
  return p;
}

static phrase clock_time(double seconds) {
  phrase p = {"-:--"};
  if (!(seconds < 1e8)) return p;
  const int whole = (int)fmax(0, round(seconds));
  if (whole >= 3600)
    snprintf(p.text, sizeof p.text, "%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
  else
    snprintf(p.text, sizeof p.text, "%d:%02d", whole / 60, whole % 60);
  return p;
}

static phrase score(double value) {
  phrase p = {"-"};
  if (isfinite(value)) snprintf(p.text, sizeof p.text, "%.*f", fabs(value) < 10 ? 2 : 0, value);
  return p;
}

void hmp_progress_announce(const hmp_config *config, const char *folder) {
  const int actors = hmp_config_actors(config);
  fprintf(stderr, "Training %s with %s and %d actor%s, into %s\n", config->task,
          config->policy.name ? config->policy.name : "a custom mixture", actors,
          actors == 1 ? "" : "s", folder);
}

hmp_progress hmp_progress_start(const hmp_config *config) {
  const char *terminal = getenv("TERM");
  return (hmp_progress){
      .config = config,
      .on_terminal = isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb")),
      .next_line = 1};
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

void hmp_progress_show(hmp_progress *progress, const json_t *stats) {
  const hmp_config *config = progress->config;
  const double seconds = number(stats, "wall_s");
  if (!progress->on_terminal && seconds < progress->next_line) return;
  const double steps = number(stats, "env_steps");
  const double rate = number(stats, "env_steps_per_s");
  const double left = fmin(((double)config->steps - steps) / rate, config->max_seconds - seconds);
  char text[256];
  snprintf(text, sizeof text, "%s steps  return %s  %s steps/s  %s updates/s  %s left",
           short_count(steps).text, score(number(stats, "return_mean")).text,
           short_count(rate).text, short_count(number(stats, "updates_per_s")).text,
           clock_time(left).text);
  if (progress->on_terminal) {
    draw(text, fmax(steps / (double)config->steps, seconds / config->max_seconds));
    progress->drawn = true;
  } else {
    fprintf(stderr, "%s  %s\n", clock_time(seconds).text, text);
    progress->next_line = seconds + fmin(fmax(2, seconds / 10), 60);
  }
}

void hmp_progress_end(const hmp_progress *progress) {
  if (progress->drawn) fputs("\r\033[K", stderr);
}

// As one word of a shell's command.
static void print_quoted(const char *text) {
  const bool plain =
      !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-")];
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

void hmp_progress_conclude(const json_t *stats, const char *folder) {
  const double best = number(stats, "best_return");
  printf("%s: %s%s after %.0f steps in %.1f s (ended by: %s)\n",
         json_string_value(json_object_get(stats, "task")),
         isnan(best) ? "not evaluated yet" : "best return ", isnan(best) ? "" : score(best).text,
         number(stats, "env_steps"), number(stats, "wall_s"),
         json_string_value(json_object_get(stats, "stop_reason")));
  printf("policy: %s/" HMP_POLICY_FILE "\n", folder);
  fflush(stdout);
  fputs("Next, score it on fresh episodes, or pick another task:\n", stderr);
  suggest("eval ", folder);
  suggest("tasks", "");
}
