// Each role alone, as `hmp train` starts it.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "actor/serve.h"
#include "actor/tasks/task.h"
#include "common/run_folder.h"
#include "deploy/commands/commands.h"
#include "learner/serve.h"
#include "replay/serve.h"

typedef struct {
  const char *sockets, *launcher;
  hmp_words words;
} role_request;

static role_request parse_request(const char *usage, const char *help, int argc, char **argv) {
  role_request r = {};
  const int words = usage ? 1 : 0;
  const hmp_syntax syntax = {
      usage, help, words, words,
      .flags = {{"sockets", "FOLDER", "the run's private folder of sockets (required)", &r.sockets},
                {"launcher", "PID", "end when this process, the parent, does", &r.launcher}}};
  r.words = hmp_parse_arguments(&syntax, argc, argv);
  return r;
}

// The kernel sends `signal` when the parent dies, even of SIGKILL. It may have died already.
static bool attach(const role_request *r, int signal, hmp_error *error) {
  int64_t launcher = 0;
  if (!r->sockets) return HMP_FAIL(error, "--sockets is required");
  if (!hmp_flag_number(&launcher, "launcher", r->launcher, 1, INT32_MAX, error)) return false;
  if (!r->launcher) return true;
  prctl(PR_SET_PDEATHSIG, signal);
  return getppid() == launcher || HMP_FAIL(error, "the launcher is gone");
}

int hmp_command_member(int argc, char **argv) {
  const char *role = strchr(argv[0], ' ') + 1;
  const role_request r = parse_request(
      NULL, "Joins a run on this machine. The task and the settings come from its learner.", argc,
      argv);
  hmp_error error;
  if (!attach(&r, SIGKILL, &error)) return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  typeof(hmp_actor_serve) *serve = !strcmp(role, "actor")    ? hmp_actor_serve
                                   : !strcmp(role, "replay") ? hmp_replay_serve
                                                             : hmp_evaluator_serve;
  hmp_node *node = hmp_node_new(r.sockets);
  hmp_membership run;
  const bool ok = hmp_join(&run, node, role, &error) && serve(node, &run, &error);
  hmp_node_free(node);
  return ok ? HMP_EXIT_DONE : hmp_exit_with(HMP_EXIT_FAILED, &error);
}

static Hmp__TaskBundle *load_run(hmp_config *config, const char *folder, hmp_error *error) {
  char *path = hmp_format("%s/" HMP_CONFIG_FILE, folder);
  hmp_config_init(config);
  const bool ok = hmp_config_load(config, path, error) && hmp_config_check(config, error);
  free(path);
  return ok ? hmp_task_compile(config->task, error) : NULL;
}

int hmp_command_learner(int argc, char **argv) {
  const role_request r = parse_request(
      "RUN", "Learns with the settings in RUN/config.yaml, and writes the results beside it.", argc,
      argv);
  const char *folder = r.words.words[0];
  hmp_error error;
  hmp_config config;

  // SIGTERM, so that the learner still writes its results.
  Hmp__TaskBundle *task = attach(&r, SIGTERM, &error) ? load_run(&config, folder, &error) : NULL;
  if (!task) return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  hmp_node *node = hmp_node_new(r.sockets);
  hmp_node_catch_signals(node);
  const bool ok = hmp_learner_serve(node, &config, task, folder, &error);
  const bool signalled = hmp_node_signals(node) > 0;
  hmp_node_free(node);
  if (r.launcher && signalled) hmp_sockets_remove(r.sockets);  // the launcher may be dead
  hmp_task_free(task);
  return ok ? HMP_EXIT_DONE : hmp_exit_with(HMP_EXIT_FAILED, &error);
}
