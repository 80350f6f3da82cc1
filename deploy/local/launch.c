#include "deploy/local/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/policy/bundle.h"
#include "deploy/monitor/client.h"
#include "deploy/monitor/progress.h"

static bool write_text(const char *folder, const char *name, char *text, hmp_error *error) {
  const bool ok = hmp_file_replace(hmp_path_in(folder, name).text, text, strlen(text), error);
  free(text);
  return ok;
}

static void remove_signposts(const char *folder) {
  unlink(hmp_path_in(folder, HMP_SOCKETS_LINK).text);
  unlink(hmp_path_in(folder, HMP_ADDRESS_FILE).text);
}

static bool furnish_folder(const hmp_launch *launch, hmp_error *error) {
  const char *folder = launch->folder;
  const hmp_address *listen = &launch->record.listen;
  remove_signposts(folder);
  return write_text(folder, HMP_CONFIG_FILE, hmp_config_to_yaml(launch->config), error) &&
         hmp_bundle_write(launch->task, hmp_path_in(folder, HMP_TASK_FILE).text, error) &&
         hmp_make_folder(hmp_path_in(folder, HMP_LOGS_FOLDER).text, error) &&
         (!*listen->text ||
          (hmp_keys_write(&launch->key, hmp_path_in(folder, HMP_KEYS_FOLDER).text, error) &&
           write_text(folder, HMP_ADDRESS_FILE,
                      hmp_format("%s\n", hmp_address_to_dial(listen).text), error))) &&
         hmp_launch_record_write(&launch->record, folder, error) &&
         (symlink(launch->sockets, hmp_path_in(folder, HMP_SOCKETS_LINK).text) == 0 ||
          HMP_FAIL(error, "cannot write to %s: %s", folder, strerror(errno)));
}

static int train(const hmp_launch *launch, hmp_error *error) {
  const bool alone = launch->config->deterministic;
  const char *name = alone ? HMP_LOGS_FOLDER "/learner.log" : HMP_LOGS_FOLDER "/launcher.log";
  FILE *log = fopen(hmp_path_in(launch->folder, name).text, "ae");
  hmp_log_to(log);
  hmp_notices_to(log ? STDERR_FILENO : -1);
  hmp_progress_announce(launch->config, launch->folder, launch->record.epoch > 0);
  if (*launch->record.listen.text)
    hmp_progress_invite(hmp_address_to_dial(&launch->record.listen).text, launch->folder,
                        launch->record.own_replay, launch->task->has_plugin_hash);
  const int status = (alone ? hmp_train_in_one_process : hmp_supervise)(launch, error);
  if (status != HMP_EXIT_DONE) hmp_log("%s", error->text);
  hmp_notices_to(-1);
  hmp_log_to(NULL);
  if (log) fclose(log);
  return status;
}

int hmp_launch_run(hmp_launch *launch, hmp_error *error) {
  char *sockets = hmp_sockets_make(error);
  if (!sockets) return HMP_EXIT_FAILED;
  launch->sockets = sockets;
  // Before anything is written: from here on, a signal ends the run in good order.
  launch->node = hmp_node_new();
  hmp_node_catch_signals(launch->node);
  const int status = furnish_folder(launch, error) ? train(launch, error) : HMP_EXIT_FAILED;
  remove_signposts(launch->folder);
  hmp_sockets_remove(sockets);
  json_t *stats = status == HMP_EXIT_DONE ? hmp_stats_of_ended_run(launch->folder, error) : NULL;
  if (stats) hmp_progress_conclude(stats, launch->folder);
  json_decref(stats);
  hmp_node_free(launch->node);
  free(sockets);
  return status == HMP_EXIT_DONE && !stats ? HMP_EXIT_FAILED : status;
}
