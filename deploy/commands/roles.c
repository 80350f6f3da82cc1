// Each role's own process.
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "actor/serve.h"
#include "actor/tasks/task.h"
#include "common/machine.h"
#include "common/policy/policy_file.h"
#include "deploy/commands/commands.h"
#include "deploy/local/child.h"
#include "learner/serve.h"
#include "replay/serve.h"

static bool attach(const char *launcher, int signal, hmp_error *error) {
  if (launcher) hmp_notices_to(HMP_NOTICES_DESCRIPTOR);
  return hmp_die_with(launcher, signal, error);
}

// A role's last words also go to its launcher, because its log may be on the disk that is full.
static int fail(int status, const hmp_error *error) {
  hmp_notice("hmp: %s", error->text);
  return status;
}

typedef struct {
  const char *join, *key_path, *patience, *launcher, *restarted;
  hmp_key key;
  hmp_member member;
} joining;

#define JOIN_FLAGS(j, key_help)                                                                   \
  {"join", "HOST:PORT", "the learner's address (required)", &(j).join},                           \
      {"key", "FILE", key_help, &(j).key_path},                                                   \
      {"patience", "SECONDS", "fail if the learner is silent this long (default: wait for good)", \
       &(j).patience},                                                                            \
      {"launcher", "PID", NULL, &(j).launcher}, {                                                 \
    "restarted", NULL, NULL, &(j).restarted                                                       \
  }

static bool prepare(joining *j, const char *role, hmp_rights needed, hmp_error *error) {
  hmp_member *m = &j->member;
  *m = (hmp_member){.patience = INFINITY, .hello = hmp_hello(role)};
  m->hello.has_restarted = m->hello.restarted = j->restarted != NULL;
  if (!j->join) return HMP_FAIL(error, "--join HOST:PORT is required");
  if (j->launcher && *j->join == '/')
    snprintf(m->address.text, sizeof m->address.text, "%s", j->join);
  else if (!hmp_address_parse(&m->address, j->join, error))
    return HMP_FAIL_IN(error, "--join");
  else if (!j->key_path)
    return HMP_FAIL(error, "--key is required: the run's %s.key", hmp_rights_names[needed]);
  if (j->patience && !hmp_parse_number(&m->patience, j->patience, 1, 1e9, false, error))
    return HMP_FAIL_IN(error, "--patience");
  m->key = j->key_path ? &j->key : NULL;
  return (!m->key || hmp_key_read(&j->key, j->key_path, needed, error)) &&
         attach(j->launcher, SIGKILL, error);
}

static int take_part(hmp_member *member, hmp_role *role, void *context) {
  member->hello.has_mujoco_version = true;
  member->hello.mujoco_version = hmp_mujoco_version();
  member->node = hmp_node_new();
  hmp_node_catch_signals(member->node);
  const hmp_member_state state = hmp_member_run(member, role, context);
  hmp_node_free(member->node);
  if (state == HMP_MEMBER_DONE) return HMP_EXIT_DONE;
  return fail(state == HMP_MEMBER_REFUSED ? HMP_EXIT_BAD_INPUT : HMP_EXIT_FAILED, &member->error);
}

// An actor that exits has said why, and another try would go the same way. One that is killed or
// crashes is started again.
static int run_actors(const joining *j, int count) {
  enum { GRACE_SECONDS = 3 };
  const char *const arguments[] = {"actor",     "--join",    j->join,
                                   "--key",     j->key_path, j->patience ? "--patience" : NULL,
                                   j->patience, NULL};
  hmp_child *actors = HMP_NEW(hmp_child, count);
  for (int i = 0; i < count; i++) {
    actors[i].arguments = arguments;
    snprintf(actors[i].name, sizeof actors[i].name, "actor-%d", i);
  }
  hmp_node *node = hmp_node_new();
  hmp_node_catch_signals(node);
  hmp_error error;
  int status = HMP_EXIT_DONE;
  double deadline = INFINITY;
  for (int left = count; left > 0 && hmp_now() < deadline; hmp_node_wait(node, left ? 0.1 : 0)) {
    if (hmp_node_signals(node) > 0 && isinf(deadline)) {
      deadline = hmp_now() + GRACE_SECONDS;
      for (int i = 0; i < count; i++) hmp_child_signal(&actors[i], SIGTERM);
    }
    left = 0;
    for (hmp_child *actor = actors; actor < actors + count; actor++) {
      const bool exited = actor->started > 0 && !actor->running && !actor->signal;
      if (exited) status = HMP_MAX(status, (int)actor->status);
      if (!exited && isinf(deadline) && !hmp_child_revive(actor, node, hmp_now(), &error)) {
        status = hmp_exit_with(HMP_EXIT_FAILED, &error);
        deadline = 0;
      }
      left += actor->running || (!exited && isinf(deadline));
    }
  }
  hmp_children_end(actors, count, node);
  hmp_node_free(node);
  free(actors);
  return status;
}

int hmp_command_actor(int argc, char **argv) {
  joining j = {};
  const char *count_text = NULL;
  const hmp_syntax syntax = {
      NULL,
      "Joins a run, which need not have started yet, and acts until it ends. The task, the "
      "settings "
      "and the weights come from its learner.",
      0, 0,
      .flags = {JOIN_FLAGS(j, "the run's actor.key (required)"),
                {"count", "N", "actor processes, or auto for one a core (default: 1)", &count_text},
                HMP_PLUGIN_FLAG}};
  hmp_parse_arguments(&syntax, argc, argv);
  hmp_error error;
  const bool automatic = count_text && !strcasecmp(count_text, "auto");
  int64_t count = automatic ? hmp_machine_cores() : 1;
  if ((!automatic && !hmp_flag_number(&count, "count", count_text, 1, HMP_MAX_ACTORS, &error)) ||
      !prepare(&j, "actor", HMP_ACTOR, &error))
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  return count_text ? run_actors(&j, (int)count) : take_part(&j.member, hmp_actor_serve, NULL);
}

int hmp_command_evaluate(int argc, char **argv) {
  joining j = {};
  const hmp_syntax syntax = {NULL, "The evaluator's process, as the launcher starts it.", 0, 0,
                             .flags = {JOIN_FLAGS(j, "the run's owner.key")}};
  hmp_parse_arguments(&syntax, argc, argv);
  hmp_error error;
  if (!prepare(&j, "evaluator", HMP_OWNER, &error))
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  return take_part(&j.member, hmp_evaluator_serve, NULL);
}

static bool place_replay(hmp_replay_site *site, joining *j, const char *listen, hmp_error *error) {
  hmp_member *m = &j->member;
  if (!site->folder) return HMP_FAIL(error, "--out FOLDER is required, for the replay's log");
  if (hmp_address_is_local(&m->address)) {
    hmp_address learner = m->address;
    site->path = hmp_socket_in(dirname(learner.text), "replay");
    m->hello.path = site->path.text;
    if (!listen) return true;
  }
  m->hello.listen = site->listen.text;
  return (listen || HMP_FAIL(error, "--listen HOST:PORT is required")) &&
         hmp_address_parse(&site->listen, listen, error) &&
         (j->launcher || hmp_address_probe(&site->listen, error));
}

int hmp_command_replay(int argc, char **argv) {
  joining j = {};
  const char *listen = NULL;
  hmp_replay_site site = {};
  const hmp_syntax syntax = {
      NULL,
      "Runs the replay of an `hmp learner`, until the run ends. Started again on the same folder, "
      "it "
      "has all that it had stored.",
      0, 0,
      .flags = {JOIN_FLAGS(j, "the run's owner.key (required)"),
                {"listen", "HOST:PORT", "where actors send to; the learner tells them (required)",
                 &listen},
                {"out", "FOLDER", "for its log (required)", &site.folder}}};
  hmp_parse_arguments(&syntax, argc, argv);
  hmp_error error;
  if (!prepare(&j, "replay", HMP_OWNER, &error) || !place_replay(&site, &j, listen, &error))
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  return take_part(&j.member, hmp_replay_serve, &site);
}

static int learn(hmp_node *node, const hmp_run_setup *setup, const char *sockets,
                 hmp_error *error) {
  hmp_run *run = hmp_run_load(setup, error);
  if (!run) return HMP_EXIT_BAD_INPUT;
  hmp_key key;
  const hmp_service service = {
      hmp_socket_in(sockets, "learner"), hmp_run_launch(run)->listen, &key, HMP_MONITOR,
      hmp_learner_message_limit(setup->config, hmp_bundle_sizes(setup->task))};
  const hmp_path key_path = hmp_run_key_path(setup->folder, HMP_OWNER);
  hmp_socket *socket = !*service.listen.text || hmp_key_read(&key, key_path.text, HMP_OWNER, error)
                           ? hmp_node_serve(node, &service, error)
                           : NULL;
  const hmp_learner_outcome outcome = socket && hmp_run_begin(run, error)
                                          ? hmp_learner_serve(node, socket, run, setup, error)
                                          : HMP_LEARNER_FAILED;
  hmp_run_free(run);
  return (int[]){[HMP_LEARNER_ENDED] = HMP_EXIT_DONE,
                 [HMP_LEARNER_PAUSED] = HMP_EXIT_PAUSED,
                 [HMP_LEARNER_FAILED] = HMP_EXIT_FAILED}[outcome];
}

int hmp_command_learn(int argc, char **argv) {
  const char *sockets = NULL;
  const char *launcher = NULL;
  const hmp_syntax syntax = {"RUN", "The learner's process, as the launcher starts it.", 1, 1,
                             .flags = {{"sockets", "FOLDER", NULL, &sockets},
                                       {"launcher", "PID", NULL, &launcher},
                                       {"restarted", NULL, NULL, &(const char *){}}}};
  const char *folder = hmp_parse_arguments(&syntax, argc, argv).words[0];
  hmp_error error = {"only a launcher starts this; try `hmp learner`"};
  hmp_config config;
  hmp_config_init(&config);
  // SIGTERM, so that the learner still saves.
  const bool ok = sockets && launcher && attach(launcher, SIGTERM, &error) &&
                  hmp_config_load(&config, hmp_path_in(folder, HMP_CONFIG_FILE).text, &error) &&
                  hmp_config_check(&config, &error);
  Hmp__TaskBundle *task =
      ok ? hmp_bundle_read(hmp_path_in(folder, HMP_TASK_FILE).text, &error) : NULL;
  if (!task) return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  const pid_t parent = getppid();
  hmp_node *node = hmp_node_new();
  hmp_node_catch_signals(node);
  const int status =
      learn(node, &(hmp_run_setup){&config, task, .folder = folder}, sockets, &error);
  hmp_node_free(node);
  if (getppid() != parent) hmp_sockets_remove(sockets);  // the launcher is dead
  hmp_task_free(task);
  return status == HMP_EXIT_DONE || status == HMP_EXIT_PAUSED ? status : fail(status, &error);
}
