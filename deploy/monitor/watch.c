#include "deploy/monitor/watch.h"

#include <poll.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "deploy/monitor/observer.h"
#include "deploy/monitor/phrases.h"
#include "deploy/monitor/terminal_view.h"

static const double FRAME_PERIOD = 0.1;  // seconds; a frame is only drawn if something has changed

// The alternate screen keeps the user's own. Lines are cut at its edge, instead of wrapping.
static const char ENTER[] = "\033[?1049h\033[?25l\033[?7l";
static const char LEAVE[] = "\033[?7h\033[?25h\033[?1049l";

static bool is_over(const json_t *run) {
  const char *state = json_string_value(json_object_get(run, "state"));
  return strcmp(state, "live") != 0 && strcmp(state, "unreachable") != 0;
}

static bool wants_to_leave(void) {
  char key = 0;
  return poll(&(struct pollfd){STDIN_FILENO, .events = POLLIN}, 1, 0) > 0 &&
         read(STDIN_FILENO, &key, 1) == 1 && (key == 'q' || key == 'Q');
}

static void print_line(const json_t *stats, bool as_json) {
  char *text = as_json ? hmp_json_text(stats)
                       : hmp_format("%s  %s steps  return %s  %s steps/s  %s\n",
                                    hmp_clock_time(hmp_number_at(stats, "wall_s")).text,
                                    hmp_short_count(hmp_number_at(stats, "env_steps")).text,
                                    hmp_score_phrase(hmp_number_at(stats, "return_mean")).text,
                                    hmp_short_count(hmp_number_at(stats, "env_steps_per_s")).text,
                                    hmp_phrase_at(stats, "advice").text);
  fputs(text, stdout);
  fflush(stdout);
  free(text);
}

// Returns the run as it was last seen.
static json_t *follow(hmp_observer *observer, hmp_node *node, bool on_screen, bool as_json) {
  json_t *run = hmp_observer_describe(observer, on_screen);
  hmp_screen drawn = {};
  for (double next = 0; !is_over(run) && hmp_node_signals(node) == 0 && !ferror(stdout);
       hmp_node_wait(node, FRAME_PERIOD)) {
    const bool answered = hmp_observer_poll(observer, node);
    const hmp_screen screen = hmp_screen_now();
    if (on_screen && isatty(STDIN_FILENO) && wants_to_leave()) break;
    if (answered && !on_screen) print_line(observer->stats, as_json);
    if (!answered && hmp_now() < next && screen.rows == drawn.rows &&
        screen.columns == drawn.columns)
      continue;
    json_decref(run);
    run = hmp_observer_describe(observer, on_screen);
    if (on_screen) hmp_draw_run(run, screen, true);
    drawn = screen;
    next = hmp_now() + 1.5;
  }
  return run;
}

static json_t *follow_on_screen(hmp_observer *observer, hmp_node *node) {
  struct termios before = {};
  const bool has_keys = tcgetattr(STDIN_FILENO, &before) == 0;
  struct termios raw = before;
  raw.c_lflag &= ~(ICANON | ECHO);
  raw.c_cc[VSUSP] = _POSIX_VDISABLE;  // the shell would be left on this screen
  if (has_keys) tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  fputs(ENTER, stdout);
  json_t *run = follow(observer, node, true, false);
  fputs(LEAVE, stdout);
  if (has_keys) tcsetattr(STDIN_FILENO, TCSAFLUSH, &before);
  if (is_over(run)) hmp_draw_run(run, hmp_screen_now(), false);
  return run;
}

bool hmp_watch(const hmp_target *target, bool as_json, hmp_error *error) {
  hmp_observer *observer = HMP_NEW(hmp_observer, 1);
  observer->target = *target;
  hmp_node *node = hmp_node_new();
  hmp_node_catch_signals(node);
  hmp_observers_settle(observer, 1, node);
  const bool on_screen = !as_json && hmp_is_terminal(STDOUT_FILENO);
  json_t *run =
      on_screen ? follow_on_screen(observer, node) : follow(observer, node, false, as_json);
  const bool ended = !strcmp(hmp_phrase_at(run, "state").text, "ended");
  if (ended && !on_screen) print_line(json_object_get(run, "stats"), as_json);
  const bool ok =
      ended || !is_over(run) ||
      HMP_FAIL(error, "the run in '%s' is %s", target->name, hmp_phrase_at(run, "state").text);
  json_decref(run);
  hmp_observers_free(observer, 1);
  hmp_node_free(node);
  return ok;
}
