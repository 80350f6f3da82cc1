// A plugin adds to a task file what YAML cannot say: signals of its own, which the file uses in
// observations, rewards and terminations, and hooks that may change the simulation.
//
// It is a shared library that defines `const hmp_plugin_table hmp_plugin`. Several threads call it
// at once, each on environments of its own, so whatever changes belongs in `state`.
#pragma once

#include <mujoco/mujoco.h>

#define HMP_PLUGIN_VERSION 1
#define HMP_PLUGIN_STATE 64

typedef struct hmp_plugin_environment {
  mjModel *model;  // this environment's own, but for meshes. Only `reset` may change it
  mjData *data;
  double *state;  // HMP_PLUGIN_STATE numbers: zero before `reset`, and kept in checkpoints
  // A seeded random number in [low, high), for the hooks. Signals must not draw any.
  double (*uniform)(const struct hmp_plugin_environment *, double low, double high);
  void *host;  // hmp's own
} hmp_plugin_environment;

typedef struct {
  const char *name;  // a task file writes {plugin: NAME}
  int size;
  void (*read)(const hmp_plugin_environment *, double *values);  // changes nothing else
} hmp_plugin_signal;

typedef struct {
  int version;         // HMP_PLUGIN_VERSION
  int mujoco_version;  // mjVERSION_HEADER
  // Each of the rest may be NULL.
  const hmp_plugin_signal *signals;                     // ends with one that has no name
  void (*reset)(const hmp_plugin_environment *);        // after the file's own reset
  void (*before_step)(const hmp_plugin_environment *);  // of control, with data->ctrl set
  void (*after_step)(const hmp_plugin_environment *);   // before any signal is read
} hmp_plugin_table;

extern const hmp_plugin_table hmp_plugin;
