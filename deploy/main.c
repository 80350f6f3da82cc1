// hmp: one program, whose subcommands are the roles and the tools.
#include <argp.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "common/names.h"
#include "deploy/commands/commands.h"

#define VERSION "0.1.0"

static const struct {
  const char *name;
  int (*run)(int argc, char **argv);
  const char *summary;  // NULL for the launcher's own processes
} COMMANDS[] = {
    {"train", hmp_command_train, "train a policy"},
    {"resume", hmp_command_resume, "carry a run on from its last checkpoint"},
    {"sweep", hmp_command_sweep, "train and compare a grid of tasks, settings and seeds"},
    {"stats", hmp_command_stats, "show how a run is doing"},
    {"dashboard", hmp_command_dashboard, "show runs in a browser, and to Prometheus"},
    {"scale", hmp_command_scale, "change the number of a live run's actors"},
    {"stop", hmp_command_stop, "end a live run"},
    {"eval", hmp_command_eval, "score a saved policy on fresh episodes"},
    {"render", hmp_command_render, "film a policy"},
    {"report", hmp_command_report, "write runs up as one HTML file"},
    {"export", hmp_command_export, "write a policy as ONNX or C"},
    {"rollout", hmp_command_rollout, "write a policy's episodes as CSV"},
    {"tasks", hmp_command_tasks, "list the built-in tasks"},
    {"init", hmp_command_init, "write a task file for your own model"},
    {"check", hmp_command_check, "show a task's layout, and try it with random actions"},
    {"fetch", hmp_command_fetch, "download the models of Meta-World and ANYmal"},
    {"bench", hmp_command_bench, "time the learner, an actor or the replay"},
    {"actor", hmp_command_actor, "join a run with actors, from any machine"},
    {"learner", hmp_command_learner, "run the learner alone"},
    {"replay", hmp_command_replay, "run the replay alone"},
    {"keys", hmp_command_keys, "make a run's keys ahead of it"},
    {"sweep-work", hmp_command_sweep_work, NULL},
    {"learn", hmp_command_learn, NULL},
    {"evaluate", hmp_command_evaluate, NULL},
    {},
};

static const char *command_name(const void *, int index) {
  return COMMANDS[index].name;
}

static void usage(FILE *out) {
  fputs("Usage: hmp COMMAND [ARGUMENT...]\nTrains MuJoCo control policies on CPUs.\n\n", out);
  for (int i = 0; COMMANDS[i].summary; i++)
    fprintf(out, "  %-10s %s\n", COMMANDS[i].name, COMMANDS[i].summary);
  fputs("\nStart with `hmp train walker-walk`. Each command has --help.\n", out);
}

static int dispatch(int argc, char **argv) {
  if (argc < 2) {
    usage(stderr);
    return HMP_EXIT_BAD_INPUT;
  }
  if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
    usage(stdout);
    return HMP_EXIT_DONE;
  }
  if (!strcmp(argv[1], "--version")) {
    puts("hmp " VERSION);
    return HMP_EXIT_DONE;
  }
  hmp_error error;
  const int index = hmp_name_find(argv[1], "command", command_name, NULL, &error);
  if (index < 0) return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  static char name[32];  // argp shows it in usage and errors
  snprintf(name, sizeof name, "hmp %s", COMMANDS[index].name);
  argv[1] = name;
  return COMMANDS[index].run(argc - 1, argv + 1);
}

int main(int argc, char **argv) {
  argp_err_exit_status = HMP_EXIT_BAD_INPUT;
  const int status = dispatch(argc, argv);
  if (fflush(stdout) == 0 || status != HMP_EXIT_DONE) return status;
  fprintf(stderr, "hmp: cannot write the result: %s\n", strerror(errno));
  return HMP_EXIT_FAILED;
}
