// Numbers and text of the stats, as a terminal shows them.
#pragma once

#include <jansson.h>

typedef struct {
  char text[128];
} hmp_phrase;

// Whether it can be drawn on.
bool hmp_is_terminal(int descriptor);

// NaN if it is not known.
double hmp_number_at(const json_t *object, const char *key);
// Empty if it is not known. It has no control characters.
hmp_phrase hmp_phrase_of(const json_t *string);
hmp_phrase hmp_phrase_at(const json_t *object, const char *key);

hmp_phrase hmp_short_count(double count);
hmp_phrase hmp_clock_time(double seconds);
hmp_phrase hmp_score_phrase(double value);
