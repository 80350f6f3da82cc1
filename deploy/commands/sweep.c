#include "deploy/experiments/sweep.h"

#include <signal.h>
#include <stdlib.h>

#include "common/machine.h"
#include "deploy/commands/commands.h"

static void list_cells(const hmp_sweep *sweep) {
  for (const hmp_cell *cell = sweep->cells; cell < sweep->cells + sweep->cell_count; cell++)
    hmp_print_result(
        json_pack("{sO sO sI ss}", "task", json_array_get(sweep->tasks, cell->task), "variant",
                  json_object_get(json_array_get(sweep->variants, cell->variant), "name"), "seed",
                  (json_int_t)cell->seed, "run", cell->folder),
        true);
}

static int carry_out(const hmp_sweep *sweep, const char *out, const hmp_sweep_place *place,
                     hmp_error *error) {
  const hmp_path usual = hmp_path_in("sweeps", sweep->name);
  if (!out) out = usual.text;
  int failed = 0;
  if ((place && !hmp_sweep_launch(sweep, out, *place, error)) ||
      !hmp_sweep_report(sweep, out, &failed, error))
    return HMP_EXIT_FAILED;
  hmp_error_set(error,
                "%d of %d runs have no score; the sweep tries them again when it is run again",
                failed, sweep->cell_count);
  return failed ? HMP_EXIT_FAILED : HMP_EXIT_DONE;
}

int hmp_command_sweep(int argc, char **argv) {
  struct {
    const char *out, *size, *jobs, *slurm, *dry_run, *report;
  } given = {};
  const hmp_syntax syntax = {
      "FILE [-- SBATCH_OPTION...]",
      "Trains every variant in a YAML file on each of its tasks and seeds, and compares them in a "
      "CSV "
      "file and a page. Run again, it carries on where it stopped.",
      1, 50,
      .flags = {{"out", "DIR",
                 "for the runs and the results (default: sweeps/ and the file's name)", &given.out},
                {"size", "NAME", "one of the file's sizes (default: its first)", &given.size},
                {"jobs", "N", "runs at once (default: one a core)", &given.jobs},
                {"slurm", NULL, "run them as a Slurm array, and wait for it", &given.slurm},
                {"dry-run", NULL, "only check the file, and list its runs", &given.dry_run},
                {"report", NULL, "only write the results of the runs so far", &given.report},
                HMP_PLUGIN_FLAG}};
  const hmp_words words = hmp_parse_arguments(&syntax, argc, argv);
  hmp_error error;
  hmp_sweep sweep = {};
  int64_t jobs = hmp_machine_cores();
  int status = HMP_EXIT_BAD_INPUT;
  if ((words.count == 1 || given.slurm ||
       HMP_FAIL(&error, "unexpected argument '%s'", words.words[1])) &&
      hmp_flag_number(&jobs, "jobs", given.jobs, 1, 4096, &error) &&
      hmp_sweep_read(&sweep, words.words[0], given.size, &error)) {
    const hmp_sweep_place place = {(int)jobs, given.slurm != NULL, words.words + 1};
    if (given.dry_run) list_cells(&sweep);
    status = given.dry_run ? HMP_EXIT_DONE
                           : carry_out(&sweep, given.out, given.report ? NULL : &place, &error);
  }
  hmp_sweep_free(&sweep);
  return status == HMP_EXIT_DONE ? status : hmp_exit_with(status, &error);
}

int hmp_command_sweep_work(int argc, char **argv) {
  const char *launcher = NULL;
  const hmp_syntax syntax = {"DIR PLAN INDEX", "One run of a sweep, as `hmp sweep` starts it.", 3,
                             3, .flags = {{"launcher", "PID", NULL, &launcher}}};
  char **words = hmp_parse_arguments(&syntax, argc, argv).words;
  hmp_error error = {"the plan has no such run"};
  json_t *plan = hmp_die_with(launcher, SIGTERM, &error) ? hmp_json_read(words[1], &error) : NULL;
  const char *folder = json_string_value(
      json_array_get(json_object_get(plan, "folders"), strtoul(words[2], NULL, 10)));
  const int status = folder ? hmp_sweep_work(words[0], folder, json_object_get(plan, "evaluations"))
                            : hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  json_decref(plan);
  return status;
}
