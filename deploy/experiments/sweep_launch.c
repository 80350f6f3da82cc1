// Gets a sweep's cells worked on, by processes here or by a Slurm array.
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>
#include <xxhash.h>

#include "deploy/experiments/sweep.h"
#include "deploy/monitor/phrases.h"

enum { LARGEST_ARRAY = 1000 };  // Slurm's usual limit; its tasks then take several cells each

typedef struct {
  const hmp_cell *cell;
  pid_t worker;     // while it has one here
  bool told, over;  // told to pause
} job;

typedef struct {
  const hmp_sweep *sweep;
  const char *out;
  hmp_path program, plan;
  job *jobs;
  int count, over;
  double start;
  sigset_t signals;  // blocked, and waited for
  bool interrupted;
} launch;

static json_t *scores_of(const launch *l, const hmp_cell *cell) {
  return hmp_sweep_scores(hmp_sweep_run_folder(l->out, cell->folder).text, l->sweep->evaluations);
}

// Seed by seed, so that a sweep that is cut short has something of every variant.
static int by_seed(const void *a, const void *b) {
  const hmp_cell *cells[] = {((const job *)a)->cell, ((const job *)b)->cell};
  if (cells[0]->seed != cells[1]->seed) return cells[0]->seed < cells[1]->seed ? -1 : 1;
  return cells[0] < cells[1] ? -1 : 1;
}

// Workers read a file that is named by its contents, so that it never changes under them.
static bool write_plan(launch *l, hmp_error *error) {
  json_t *folders = json_array();
  bool ok = true;
  for (const job *j = l->jobs; ok && j < l->jobs + l->count; j++) {
    json_array_append_new(folders, json_string(j->cell->folder));
    ok = hmp_file_replace(hmp_sweep_log(l->out, j->cell->folder, "yaml").text, j->cell->settings,
                          strlen(j->cell->settings), error);
  }
  json_t *plan = json_pack("{so sO}", "folders", folders, "evaluations", l->sweep->evaluations);
  char *text = hmp_json_text(plan);
  char name[32];
  snprintf(name, sizeof name, "plan-%016lx", XXH3_64bits(text, strlen(text)));
  l->plan = hmp_sweep_log(l->out, name, "json");
  ok = ok && hmp_file_replace(l->plan.text, text, strlen(text), error);
  free(text);
  json_decref(plan);
  return ok;
}

static void announce_end(launch *l, job *j) {
  j->over = true;
  j->worker = 0;
  l->over++;
  json_t *scores = scores_of(l, j->cell);
  const double seconds = hmp_now() - l->start;
  fprintf(stderr, "%s  %d of %d  %s, %s, seed %ld: %s  (%s left)\n", hmp_clock_time(seconds).text,
          l->over, l->count, hmp_phrase_of(json_array_get(l->sweep->tasks, j->cell->task)).text,
          hmp_phrase_at(json_array_get(l->sweep->variants, j->cell->variant), "name").text,
          j->cell->seed,
          scores ? hmp_score_phrase(hmp_number_at(json_array_get(scores, 0), "return_mean")).text
                 : "FAILED",
          hmp_clock_time(seconds * (l->count - l->over) / l->over).text);
  json_decref(scores);
}

// In a session of its own, so that Ctrl-C reaches only this process, which passes it on.
static pid_t spawn(const char *const *arguments, hmp_error *error) {
  posix_spawnattr_t attributes;
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int cause =
      posix_spawnp(&child, arguments[0], NULL, &attributes, (char *const *)arguments, environ);
  posix_spawnattr_destroy(&attributes);
  if (cause) hmp_error_set(error, "cannot start %s: %s", arguments[0], strerror(cause));
  return cause ? 0 : child;
}

// Returns a child that has ended, or 0.
static pid_t await(launch *l, int *status) {
  const pid_t ended = waitpid(-1, status, WNOHANG);
  if (ended > 0) return ended;
  const int signal = sigtimedwait(&l->signals, NULL, &(struct timespec){.tv_sec = 2});
  l->interrupted |= signal > 0 && signal != SIGCHLD;
  return 0;
}

static bool run_here(launch *l, int most, hmp_error *error) {
  char parent[16];
  snprintf(parent, sizeof parent, "%d", getpid());
  bool ok = true;
  for (int next = 0, running = 0; running > 0 || (ok && !l->interrupted && next < l->count);) {
    for (; ok && !l->interrupted && next < l->count && running < most; next++) {
      char index[16];
      snprintf(index, sizeof index, "%d", next);
      l->jobs[next].worker =
          spawn((const char *[]){l->program.text, "sweep-work", l->out, l->plan.text, index,
                                 "--launcher", parent, NULL},
                error);
      ok = l->jobs[next].worker != 0;
      running += ok;
    }
    const pid_t ended = await(l, &(int){});
    for (job *j = l->jobs; j < l->jobs + next; j++) {
      if (j->worker && j->worker == ended) {
        running--;
        j->worker = 0;
        if (!l->interrupted) announce_end(l, j);
      }
      if (j->worker && l->interrupted && !j->told) j->told = kill(j->worker, SIGTERM) == 0;
    }
  }
  return ok &&
         (!l->interrupted || HMP_FAIL(error, "interrupted; the same command carries the sweep on"));
}

// $1 is hmp, $2 the folder, $3 the plan, $4 its cells and $5 the array's size.
static const char BATCH_SCRIPT[] =
    "#!/bin/sh\n"
    "for index in $(seq \"$SLURM_ARRAY_TASK_ID\" \"$5\" $(($4 - 1))); do\n"
    "  \"$1\" sweep-work \"$2\" \"$3\" \"$index\"\n"
    "done\n";

static pid_t submit(const launch *l, char **options, hmp_error *error) {
  enum { MOST_OPTIONS = 64 };
  const hmp_path script = hmp_sweep_log(l->out, "array", "sh");
  char numbers[3][32];
  const int size = HMP_MIN(l->count, LARGEST_ARRAY);
  snprintf(numbers[0], sizeof *numbers, "--array=0-%d", size - 1);
  snprintf(numbers[1], sizeof *numbers, "%d", l->count);
  snprintf(numbers[2], sizeof *numbers, "%d", size);
  char *output = NULL;
  FILE *text = open_memstream(&output, &(size_t){});
  fputs("--output=", text);
  for (const char *c = l->out; *c; c++) *c == '%' ? fputs("%%", text) : fputc(*c, text);
  fputs("/" HMP_SWEEP_LOGS "/slurm-%A.out", text);
  fclose(text);
  const char *arguments[MOST_OPTIONS + 16] = {
      "sbatch", "--wait",  "--requeue", "--job-name=hmp-sweep", "--open-mode=append",
      output,   numbers[0]};
  int count = 7;
  for (; *options && count < MOST_OPTIONS; options++) arguments[count++] = *options;
  memcpy(
      arguments + count,
      (const char *[]){script.text, l->program.text, l->out, l->plan.text, numbers[1], numbers[2]},
      6 * sizeof *arguments);
  const pid_t sbatch = hmp_file_replace(script.text, BATCH_SCRIPT, strlen(BATCH_SCRIPT), error)
                           ? spawn(arguments, error)
                           : 0;
  free(output);
  return sbatch;
}

static bool run_in_slurm(launch *l, char **options, hmp_error *error) {
  const pid_t sbatch = submit(l, options, error);
  if (!sbatch) return false;
  int status = 0;
  for (bool ended = false; !ended && !l->interrupted;) {
    ended = await(l, &status) == sbatch;
    for (job *j = l->jobs; j < l->jobs + l->count; j++) {
      json_t *scores = j->over ? NULL : scores_of(l, j->cell);
      if (scores) announce_end(l, j);
      json_decref(scores);
    }
  }
  if (l->interrupted) kill(sbatch, SIGKILL);
  if (l->interrupted)
    return HMP_FAIL(
        error,
        "interrupted. The array goes on until you scancel it; the same command finishes the sweep");
  return status == 0 || l->over > 0 ||
         HMP_FAIL(error, "sbatch failed, and no run has finished; see %s/" HMP_SWEEP_LOGS, l->out);
}

static void find_jobs(launch *l) {
  json_t *seen = json_object();  // two cells with the same settings share a run
  for (const hmp_cell *cell = l->sweep->cells; cell < l->sweep->cells + l->sweep->cell_count;
       cell++) {
    json_t *scores = scores_of(l, cell);
    if (!scores && !json_object_get(seen, cell->folder)) l->jobs[l->count++] = (job){.cell = cell};
    json_object_set(seen, cell->folder, json_true());
    json_decref(scores);
  }
  qsort(l->jobs, l->count, sizeof *l->jobs, by_seed);
  fprintf(stderr, "%s: %zu runs, of which %d are still to do, into %s\n", l->sweep->name,
          json_object_size(seen), l->count, l->out);
  json_decref(seen);
}

bool hmp_sweep_launch(const hmp_sweep *sweep, const char *out, hmp_sweep_place place,
                      hmp_error *error) {
  if (!hmp_make_folder(hmp_path_in(out, HMP_SWEEP_LOGS).text, error) ||
      !hmp_make_folder(hmp_path_in(out, HMP_SWEEP_RUNS).text, error))
    return false;
  char *absolute = realpath(out, NULL);
  launch l = {sweep, absolute ? absolute : out, .jobs = HMP_NEW(job, sweep->cell_count),
              .start = hmp_now()};
  // On this machine, the very program that is running, even if it is rebuilt meanwhile.
  strcpy(l.program.text, "/proc/self/exe");  // NOLINT(*insecureAPI.strcpy)
  if (place.slurm) uv_exepath(l.program.text, &(size_t){sizeof l.program.text});
  setenv("OPENBLAS_NUM_THREADS", "1", false);
  sigset_t before;
  sigemptyset(&l.signals);
  for (int i = 0; i < 4; i++) sigaddset(&l.signals, (int[]){SIGCHLD, SIGINT, SIGTERM, SIGHUP}[i]);
  sigprocmask(SIG_BLOCK, &l.signals, &before);
  find_jobs(&l);
  const bool ok = l.count == 0 || (write_plan(&l, error) &&
                                   (place.slurm ? run_in_slurm(&l, place.sbatch_options, error)
                                                : run_here(&l, place.jobs, error)));
  sigprocmask(SIG_SETMASK, &before, NULL);
  free(l.jobs);
  free(absolute);
  return ok;
}
