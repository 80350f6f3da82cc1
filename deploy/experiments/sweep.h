// A sweep: every variant of some settings, on every task, with every seed. docs/sweeps.md describes
// its file and its folder.
#pragma once

#include "common/config/config.h"
#include "common/file.h"

#define HMP_SWEEP_RUNS "runs"
#define HMP_SWEEP_LOGS "logs"  // each run's output, and the settings that it starts from
#define HMP_SCORES_FILE "scores.json"

typedef struct {
  int task, variant;
  int64_t seed;
  char folder[80];  // its name has a hash of all that decides the result
  char *settings;   // YAML
} hmp_cell;

typedef struct {
  char name[128];    // of its file and its size, for the results' files
  json_t *tasks;     // their names
  json_t *variants;  // each one's `name`, and whether it is a `single` component
  // Of each finished run: their `name`, a list of KEY=VALUE `disturbances`, and `episodes`.
  json_t *evaluations;
  int cell_count;
  hmp_cell *cells;
} hmp_sweep;

// Checks every cell. `size` is one of the file's, or NULL for its first. Free it even on a failure.
bool hmp_sweep_read(hmp_sweep *sweep, const char *path, const char *size, hmp_error *error);
void hmp_sweep_free(hmp_sweep *sweep);

static inline hmp_path hmp_sweep_run_folder(const char *out, const char *folder) {
  return hmp_path_in(hmp_path_in(out, HMP_SWEEP_RUNS).text, folder);
}

// A cell's file with this extension, among the logs.
hmp_path hmp_sweep_log(const char *out, const char *folder, const char *extension);

// What `hmp eval` has said of a run, for each of the evaluations; NULL unless all are there.
json_t *hmp_sweep_scores(const char *run, const json_t *evaluations);

// Trains and scores a cell, as far as that is not done yet. Returns an exit status.
int hmp_sweep_work(const char *out, const char *folder, const json_t *evaluations);

typedef struct {
  int jobs;  // at once, on this machine
  bool slurm;
  char **sbatch_options;  // ends with NULL
} hmp_sweep_place;

// Has every cell that is not finished worked on, and shows the progress. False if it could not
// start or was interrupted; cells that fail do not make it so.
bool hmp_sweep_launch(const hmp_sweep *sweep, const char *out, hmp_sweep_place place,
                      hmp_error *error);

// Writes the CSV files and the page, and prints the summary. `failed` gets the number of cells that
// have no scores.
bool hmp_sweep_report(const hmp_sweep *sweep, const char *out, int *failed, hmp_error *error);
