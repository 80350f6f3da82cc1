#include "common/net/keys.h"

#include <unistd.h>

#include "common/file.h"
#include "deploy/commands/commands.h"

int hmp_command_keys(int argc, char **argv) {
  const hmp_syntax syntax = {
      "FOLDER",
      "Makes owner.key, actor.key and monitor.key ahead of a run, so that its actors can start "
      "first. Give the run --key FOLDER/owner.key.",
      1, 1, .flags = {}};
  const char *folder = hmp_parse_arguments(&syntax, argc, argv).words[0];
  hmp_error error;
  for (int rights = 0; rights < HMP_RIGHTS_COUNT; rights++) {
    if (access(hmp_key_path(folder, rights).text, F_OK) != 0) continue;
    hmp_error_set(&error, "'%s' has keys already, and they are never overwritten", folder);
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  }
  const hmp_key key = hmp_key_new();
  if (!hmp_keys_write(&key, folder, &error)) return hmp_exit_with(HMP_EXIT_FAILED, &error);
  for (int rights = HMP_OWNER; rights >= 0; rights--) puts(hmp_key_path(folder, rights).text);
  return HMP_EXIT_DONE;
}
