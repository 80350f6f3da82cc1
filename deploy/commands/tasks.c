#include "actor/tasks/task.h"
#include "deploy/commands/commands.h"

int hmp_command_tasks(int argc, char **argv) {
  const char *as_json = NULL;
  const hmp_syntax syntax = {
      .help = "Lists the built-in tasks, with the sizes of their observations and actions.",
      .flags = {{"json", NULL, "print a line of JSON for each", &as_json}}};
  hmp_parse_arguments(&syntax, argc, argv);
  if (!as_json) printf("%-40s %12s %7s\n", "task", "observations", "actions");
  for (int i = 0; hmp_task_name(i); i++) {
    const hmp_sizes sizes = hmp_task_sizes(i);
    if (as_json)
      hmp_print_result(json_pack("{ss si si}", "name", hmp_task_name(i), "observation_size",
                                 sizes.observations, "action_size", sizes.actions),
                       true);
    else
      printf("%-40s %12d %7d\n", hmp_task_name(i), sizes.observations, sizes.actions);
  }
  return HMP_EXIT_DONE;
}
