#include "deploy/monitor/client.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/run_folder.h"

enum { PATIENCE_SECONDS = 10 };
static const double POLL_PERIOD = 0.05;
static const double RETRY_PERIOD = 1;  // a learner that restarts loses the request

bool hmp_target_find(hmp_target *target, const char *name, const char *key_path, hmp_rights needed,
                     hmp_error *error) {
  *target = (hmp_target){name, .is_folder = hmp_is_folder(name) || !strchr(name, ':')};
  if (target->is_folder)
    return hmp_is_run_folder(name) || hmp_run_folder_is_live(name) ||
           HMP_FAIL(error, "'%s' is not a run's folder: it has no " HMP_LAUNCH_FILE, name);
  return hmp_address_parse(&target->address, name, error) &&
         (key_path || HMP_FAIL(error, "%s needs --key, with the run's %s.key", name,
                               hmp_rights_names[needed])) &&
         hmp_key_read(&target->key, key_path, needed, error);
}

json_t *hmp_receive_answer(hmp_socket *socket) {
  const Hmp__Envelope *message = hmp_receive(socket, NULL);
  if (!message || message->body_case != HMP__ENVELOPE__BODY_TEXT) return NULL;
  return json_loadb((const char *)message->text.data, message->text.len, 0, NULL);
}

json_t *hmp_stats_of_ended_run(const char *folder, hmp_error *error) {
  json_t *stats = hmp_json_read(hmp_path_in(folder, HMP_STATS_FILE).text, error);
  if (!stats)
    hmp_error_set(error,
                  "the run in '%s' was cut short and left no stats; `hmp resume` carries it on",
                  folder);
  return stats;
}

bool hmp_target_locate(hmp_target *target) {
  char *sockets = realpath(hmp_path_in(target->name, HMP_SOCKETS_LINK).text, NULL);
  if (sockets) target->address = hmp_socket_in(sockets, "learner");
  hmp_bytes line = {};
  hmp_error error;
  if (!sockets &&
      hmp_file_read(&line, hmp_path_in(target->name, HMP_ADDRESS_FILE).text, 512, &error))
    *strchrnul((char *)line.data, '\n') = '\0';
  const bool found =
      sockets || (line.data && hmp_address_parse(&target->address, (char *)line.data, &error) &&
                  hmp_key_read(&target->key, hmp_run_key_path(target->name, HMP_OWNER).text,
                               HMP_OWNER, &error));
  free(line.data);
  free(sockets);
  return found;
}

static json_t *await_answer(hmp_node *node, hmp_target target, const char *request,
                            hmp_error *error) {
  hmp_socket *socket = NULL;
  double next_try = 0;
  for (const double deadline = hmp_now() + PATIENCE_SECONDS;
       hmp_now() < deadline && !(socket && hmp_socket_is_denied(socket));) {
    // An answer may be on its way from a run that ends meanwhile.
    const bool live = !target.is_folder || hmp_run_folder_is_live(target.name);
    if (live && !socket && (!target.is_folder || hmp_target_locate(&target))) {
      socket = hmp_node_connect(node, &target.address, &target.key, error);
      if (!socket) return NULL;
    }
    if (socket && hmp_now() >= next_try) {
      hmp_send_text(socket, NULL, request);
      next_try = hmp_now() + RETRY_PERIOD;
    }
    hmp_node_wait(node, live || socket ? POLL_PERIOD : 0);
    json_t *answer = socket ? hmp_receive_answer(socket) : NULL;
    if (answer) return answer;
    if (!live) {
      hmp_error_set(error, "the run in '%s' is not live", target.name);
      return NULL;
    }
  }
  hmp_error_set(error, "no answer from the run at '%s': %s", target.name,
                socket ? hmp_socket_trouble(socket) : "it is private to another machine");
  return NULL;
}

json_t *hmp_ask(const hmp_target *target, const char *request, hmp_error *error) {
  hmp_node *node = hmp_node_new();
  json_t *answer = await_answer(node, *target, request, error);
  hmp_node_free(node);
  const char *refusal = json_string_value(json_object_get(answer, "error"));
  if (!refusal) return answer;
  hmp_error_set(error, "the run at '%s' refuses: %s", target->name, refusal);
  json_decref(answer);
  return NULL;
}
