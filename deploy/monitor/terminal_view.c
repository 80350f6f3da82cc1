#include "deploy/monitor/terminal_view.h"

#include <langinfo.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/base.h"
#include "common/metrics/metrics.h"
#include "deploy/monitor/phrases.h"

enum { PLAIN = 0, BOLD = 1, FAINT = 2, RED = 31, GREEN = 32, YELLOW = 33, CYAN = 36 };
enum { LABEL_COLUMNS = 22, USAGE_COLUMNS = 14, LEVELS = 8 };

typedef struct {
  hmp_screen screen;
  bool in_place, coloured, unicode;
  int row, column;
} pen;

hmp_screen hmp_screen_now(void) {
  struct winsize size = {};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return (hmp_screen){size.ws_row ? size.ws_row : 24, size.ws_col ? size.ws_col : 80};
}

// What does not fit is left out.
static void put(pen *p, int style, const char *text) {
  if (p->row >= p->screen.rows) return;
  if (style && p->coloured) printf("\033[%dm", style);
  for (; *text; text++) {
    p->column += (*text & 0xC0) != 0x80;
    if (p->column < p->screen.columns) putchar(*text);
  }
  if (style && p->coloured) fputs("\033[0m", stdout);
}

HMP_PRINTF(3) static void put_formatted(pen *p, int style, const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  put(p, style, text);
}

static void end_line(pen *p) {
  if (p->row < p->screen.rows && p->in_place) fputs("\033[K", stdout);
  if (++p->row < p->screen.rows) putchar('\n');
  p->column = 0;
}

static void draw_sparkline(pen *p, const json_t *values, bool from_zero) {
  static const char *const BLOCKS[][LEVELS] = {{"_", ".", ",", "-", "~", "=", "*", "#"},
                                               {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}};
  const size_t count = json_array_size(values);
  const size_t width = HMP_MAX(p->screen.columns - p->column - 1, 0);
  double low = from_zero ? 0 : INFINITY;
  double high = -INFINITY;
  for (size_t i = 0; i < count; i++) {
    if (!json_is_number(json_array_get(values, i))) continue;
    low = fmin(low, json_number_value(json_array_get(values, i)));
    high = fmax(high, json_number_value(json_array_get(values, i)));
  }
  for (size_t cell = 0; count > 0 && cell < width; cell++) {
    const json_t *value = json_array_get(values, ((cell + 1) * count - 1) / width);
    const double level = LEVELS * (json_number_value(value) - low) / (high - low);
    put(p, CYAN,
        json_is_number(value) ? BLOCKS[p->unicode][(int)fmin(fmax(level, 0), LEVELS - 1)] : " ");
  }
}

static void draw_heading(pen *p, const json_t *run, const json_t *stats) {
  const hmp_phrase state = hmp_phrase_at(run, "state");
  const hmp_phrase reason = hmp_phrase_at(stats, "stop_reason");
  put(p, BOLD, hmp_phrase_at(json_object_get(run, "settings"), "task").text);
  put_formatted(p,
                !strcmp(state.text, "live") ? GREEN
                : *reason.text              ? PLAIN
                                            : RED,
                "  %s%s%s", state.text, *reason.text ? " by " : "", reason.text);
  put_formatted(p, FAINT, "  %s", hmp_phrase_at(run, "name").text);
  end_line(p);
  put_formatted(p, PLAIN, "%s   %s steps   %s updates   best return %s",
                hmp_clock_time(hmp_number_at(stats, "wall_s")).text,
                hmp_short_count(hmp_number_at(stats, "env_steps")).text,
                hmp_short_count(hmp_number_at(stats, "updates")).text,
                hmp_score_phrase(hmp_number_at(stats, "best_return")).text);
  end_line(p);
}

static void draw_curves(pen *p, const json_t *run, const json_t *stats) {
  static const struct {
    const char *label, *table, *key;
    bool from_zero;
  } CURVES[] = {{"return", "evaluations", "return_mean", true},
                {"steps/s", "history", "env_steps_per_s", true},
                {"updates/s", "history", "updates_per_s", true},
                {"mean Q", "history", "q_mean", false},
                {"critic loss", "history", "critic_loss", true}};
  for (int i = 0; i < HMP_LENGTH(CURVES); i++, end_line(p)) {
    put_formatted(p, PLAIN, "%-12s", CURVES[i].label);
    put_formatted(p, BOLD, "%*s  ", LABEL_COLUMNS - 14,
                  hmp_short_count(hmp_number_at(stats, CURVES[i].key)).text);
    draw_sparkline(p, json_object_get(json_object_get(run, CURVES[i].table), CURVES[i].key),
                   CURVES[i].from_zero);
  }
}

static void draw_roles(pen *p, const json_t *stats) {
  const hmp_phrase limit = hmp_phrase_at(stats, "bottleneck");
  put_formatted(p, strcmp(limit.text, "actor") ? PLAIN : YELLOW, "%s actors",
                hmp_short_count(hmp_number_at(stats, "actors")).text);
  put(p, FAINT, "  >  ");
  put_formatted(p, strcmp(limit.text, "replay") ? PLAIN : YELLOW, "replay of %s",
                hmp_short_count(hmp_number_at(stats, "replay_size")).text);
  put(p, FAINT, "  >  ");
  put_formatted(p, strcmp(limit.text, "learner") ? PLAIN : YELLOW, "learner at %s GFLOP/s",
                hmp_short_count(hmp_number_at(stats, "gflops")).text);
  end_line(p);
  put(p, YELLOW, hmp_phrase_at(stats, "advice").text);
  end_line(p);
  put_formatted(p, FAINT, "policy lag %s   dropped %s   refused %s   restarts %s",
                hmp_short_count(hmp_number_at(stats, "policy_lag")).text,
                hmp_short_count(hmp_number_at(stats, "dropped_transitions")).text,
                hmp_short_count(hmp_number_at(stats, "refused_messages")).text,
                hmp_short_count(hmp_number_at(stats, "restarts")).text);
  end_line(p);
}

static void draw_components(pen *p, const json_t *run, const json_t *stats) {
  const hmp_metrics metrics = hmp_metrics_of_json(stats);
  put_formatted(p, FAINT, "%-*s%-*s%9s%20s", LABEL_COLUMNS, "component", USAGE_COLUMNS + 5, "usage",
                "entropy", "KLs over bounds");
  end_line(p);
  const int room = p->screen.rows - p->row - 2;
  const int shown = metrics.component_count <= room ? metrics.component_count : room - 1;
  for (int m = 0; m < shown; m++, end_line(p)) {
    const double usage = metrics.components[HMP_METRIC_component_usage][m];
    put_formatted(p, PLAIN, "%-*s", LABEL_COLUMNS,
                  hmp_phrase_of(json_array_get(json_object_get(run, "components"), m)).text);
    for (int cell = 0; cell < USAGE_COLUMNS; cell++) {
      const bool full = cell + 0.5 < usage * USAGE_COLUMNS;
      put(p, full ? CYAN : FAINT, full ? p->unicode ? "█" : "#" : p->unicode ? "·" : ".");
    }
    put_formatted(p, PLAIN, "%4.0f%%%9.2f", 100 * usage,
                  metrics.components[HMP_METRIC_component_entropy][m]);
    for (int which = 0; which < 2; which++) {
      const double share = metrics.components[HMP_METRIC_component_kl_first + which][m] /
                           metrics.components[HMP_METRIC_component_kl_first_bound + which][m];
      if (isfinite(share)) put_formatted(p, share > 1.5 ? YELLOW : PLAIN, "%10.2f", share);
    }
  }
  if (shown >= metrics.component_count) return;
  put_formatted(p, FAINT, "and %d more", metrics.component_count - HMP_MAX(shown, 0));
  end_line(p);
}

void hmp_draw_run(const json_t *run, hmp_screen screen, bool in_place) {
  const char *no_colour = getenv("NO_COLOR");
  setlocale(LC_CTYPE, "");
  pen p = {screen, in_place, !no_colour || !*no_colour,
           .unicode = !strcmp(nl_langinfo(CODESET), "UTF-8")};
  const json_t *stats = json_object_get(run, "stats");
  if (in_place) fputs("\033[H", stdout);
  draw_heading(&p, run, stats);
  end_line(&p);
  draw_curves(&p, run, stats);
  end_line(&p);
  draw_roles(&p, stats);
  end_line(&p);
  draw_components(&p, run, stats);
  put(&p, RED, hmp_phrase_of(json_array_get(json_object_get(run, "problems"), 0)).text);
  end_line(&p);
  if (in_place) {
    put(&p, FAINT, "q leaves; the run goes on");
    fputs("\033[J", stdout);
  }
  fflush(stdout);
}
