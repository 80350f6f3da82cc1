#include <stdlib.h>
#include <unistd.h>

#include "common/run_folder.h"
#include "deploy/commands/commands.h"
#include "deploy/monitor/stats_client.h"

int hmp_command_stats(int argc, char **argv) {
  const char *as_json = NULL;
  const hmp_syntax syntax = {
      "RUN", "Shows a live run's metrics, from its stats socket, or the last ones of an ended run.",
      1, 1, .flags = {{"json", NULL, "print one line of JSON", &as_json}}};
  const char *folder = hmp_parse_arguments(&syntax, argc, argv).words[0];
  hmp_error error;
  char *config = hmp_format("%s/" HMP_CONFIG_FILE, folder);
  const bool is_run = access(config, F_OK) == 0 || hmp_run_folder_is_live(folder);
  free(config);
  if (!is_run) {
    hmp_error_set(&error, "'%s' is not a run's folder: it has no " HMP_CONFIG_FILE, folder);
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  }
  json_t *stats = hmp_stats_of_run(folder, &error);
  if (!stats) return hmp_exit_with(HMP_EXIT_FAILED, &error);
  hmp_print_result(stats, as_json);
  return HMP_EXIT_DONE;
}
