// One run on a terminal's screen, with sparklines. It is made for 80x24, and takes what there is.
#pragma once

#include <jansson.h>

typedef struct {
  int rows, columns;
} hmp_screen;

hmp_screen hmp_screen_now(void);

// `run` is from hmp_observer_describe, with its history. `in_place` draws over the whole screen,
// and otherwise it prints lines.
void hmp_draw_run(const json_t *run, hmp_screen screen, bool in_place);
