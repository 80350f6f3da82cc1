// The kinds of signal.
#pragma once

#include "actor/tasks/file/rules.h"

// What the names of a signal refer to.
typedef enum {
  HMP_OF_JOINTS,
  HMP_OF_SENSORS,
  HMP_OF_FRAMES,  // bodies and sites
  HMP_OF_PAIR,    // of frames
  HMP_OF_SOLIDS,  // bodies and geoms
  HMP_OF_ACTIONS,
  HMP_OF_COMMANDS,
  HMP_OF_PLUGIN,
  HMP_OF_NUMBER,
} hmp_subject;

enum { HMP_TAKES_AXES = 1, HMP_TAKES_FRAME = 2, HMP_TAKES_PHASES = 4 };

struct hmp_signal_kind {
  const char *name;
  hmp_subject subject;
  // Writes the values of one of the signal's parts, and returns how many.
  int (*read)(const hmp_environment *env, const hmp_signal *signal, int part, double *out);
  unsigned takes;
  double limits[2];  // of each value; both 0 if there are none
};

// NULL past the last.
const hmp_signal_kind *hmp_signal_kind_at(int index);
