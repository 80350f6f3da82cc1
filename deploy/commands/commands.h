// The subcommands, and what they share. Each takes its own arguments and returns an exit status.
#pragma once

#include <argp.h>
#include <jansson.h>

#include "actor/tasks/task.h"
#include "common/policy/policy_file.h"
#include "deploy/exit_status.h"

int hmp_command_train(int argc, char **argv);
int hmp_command_eval(int argc, char **argv);
int hmp_command_stats(int argc, char **argv);
int hmp_command_tasks(int argc, char **argv);
int hmp_command_check(int argc, char **argv);
int hmp_command_init(int argc, char **argv);
int hmp_command_fetch(int argc, char **argv);
int hmp_command_rollout(int argc, char **argv);
int hmp_command_sweep(int argc, char **argv);
int hmp_command_sweep_work(int argc, char **argv);
int hmp_command_bench(int argc, char **argv);
int hmp_command_learner(int argc, char **argv);
int hmp_command_replay(int argc, char **argv);
int hmp_command_actor(int argc, char **argv);
int hmp_command_learn(int argc, char **argv);
int hmp_command_evaluate(int argc, char **argv);
int hmp_command_resume(int argc, char **argv);
int hmp_command_stop(int argc, char **argv);
int hmp_command_scale(int argc, char **argv);
int hmp_command_keys(int argc, char **argv);
int hmp_command_dashboard(int argc, char **argv);
int hmp_command_report(int argc, char **argv);
int hmp_command_render(int argc, char **argv);
int hmp_command_export(int argc, char **argv);

typedef struct {
  const char *name;
  const char *value_name;  // NULL for a switch
  const char *help;        // NULL hides it
  const char **value;      // stays as it is unless the flag is given; a switch gets ""
} hmp_flag;

typedef struct {
  const char *usage;  // of the words that are not flags
  const char *help;   // text after a \v follows the flags
  int least_words, most_words;
  hmp_flag flags[12];
} hmp_syntax;

typedef struct {
  int count;
  char **words;
} hmp_words;

// Answers --help, and exits on arguments that do not fit.
hmp_words hmp_parse_arguments(const hmp_syntax *syntax, int argc, char **argv);

// A flag's whole number, if it was given.
bool hmp_flag_number(int64_t *number, const char *flag, const char *text, double low, double high,
                     hmp_error *error);

// Has the kernel send `signal` when the parent, whose pid this is, dies, even of SIGKILL. NULL is
// no launcher.
bool hmp_die_with(const char *launcher, int signal, hmp_error *error);

enum { HMP_MOST_DISTURBANCES = 16 };

typedef struct {
  const char *policy;  // or a run
  const char *task;    // NULL for its own
  int64_t episodes, seed;
  hmp_words disturbances;  // KEY=VALUE
} hmp_evaluation;

// What `hmp eval` prints. `status` is as for hmp_task_named_by_user.
json_t *hmp_evaluate(const hmp_evaluation *request, int *status, hmp_error *error);

// Prints the error, and returns the status.
int hmp_exit_with(int status, const hmp_error *error);

// The parser acts on it itself, since the library is then allowed in the whole process.
#define HMP_PLUGIN_FLAG \
  {"plugin", "FILE", "the task's plugin, if it has one and you trust it", NULL}

// Compiles a TASK argument. If that fails for want of a built-in model, it sets `status`.
Hmp__TaskBundle *hmp_task_named_by_user(const char *typed, int *status, hmp_error *error);

// The one flag with a short form, -o.
#define HMP_OUTPUT_FLAG(help, path) {"output", "FILE", help " (required)", &(path)}

// Which of the extensions `path` has, or -1. They end with NULL. It also checks the file's folder.
int hmp_output_format(const char *path, const char *const *extensions, hmp_error *error);

// Prints the path of what was written, or else the error, and returns the status.
int hmp_exit_with_output(int status, const char *path, const hmp_error *error);

// Prints a result as one line of JSON, or else as a line for each key, and releases it.
void hmp_print_result(json_t *result, bool as_json);
