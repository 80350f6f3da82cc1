#include "deploy/monitor/phrases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool hmp_is_terminal(int descriptor) {
  const char *terminal = getenv("TERM");
  return isatty(descriptor) && !(terminal && !strcmp(terminal, "dumb"));
}

hmp_phrase hmp_phrase_of(const json_t *string) {
  hmp_phrase p = {};
  if (json_is_string(string)) snprintf(p.text, sizeof p.text, "%s", json_string_value(string));
  for (char *c = p.text; *c; c++)
    if ((unsigned char)*c < ' ') *c = ' ';
  return p;
}

hmp_phrase hmp_phrase_at(const json_t *object, const char *key) {
  return hmp_phrase_of(json_object_get(object, key));
}

double hmp_number_at(const json_t *object, const char *key) {
  const json_t *value = json_object_get(object, key);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

hmp_phrase hmp_short_count(double count) {
  hmp_phrase p = {"-"};
  if (count >= 999.5e6)
    snprintf(p.text, sizeof p.text, "%.3gG", count / 1e9);
  else if (count >= 999500)
    snprintf(p.text, sizeof p.text, "%.3gM", count / 1e6);
  else if (count >= 999.5)
    snprintf(p.text, sizeof p.text, "%.3gk", count / 1e3);
  else if (isfinite(count))
    snprintf(p.text, sizeof p.text, "%.3g", count);
  return p;
}

hmp_phrase hmp_clock_time(double seconds) {
  hmp_phrase p = {"-:--"};
  if (!(seconds < 1e8)) return p;
  const int whole = (int)fmax(0, round(seconds));
  if (whole >= 3600)
    snprintf(p.text, sizeof p.text, "%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
  else
    snprintf(p.text, sizeof p.text, "%d:%02d", whole / 60, whole % 60);
  return p;
}

hmp_phrase hmp_score_phrase(double value) {
  hmp_phrase p = {"-"};
  if (isfinite(value)) snprintf(p.text, sizeof p.text, "%.*f", fabs(value) < 10 ? 2 : 0, value);
  return p;
}
