#include "actor/tasks/task.h"
#include "deploy/commands/commands.h"

int hmp_command_tasks(int argc, char **argv) {
  const char *as_json = NULL;
  const hmp_syntax syntax = {
      .help = "Lists the tasks, with the sizes of their observations and actions.",
      .flags = {{"json", NULL, "print a line of JSON for each", &as_json}}};
  hmp_parse_arguments(&syntax, argc, argv);
  if (!as_json) printf("%-26s %12s %7s\n", "task", "observations", "actions");
  for (int i = 0; hmp_task_name(i); i++) {
    hmp_error error;
    Hmp__TaskBundle *task = hmp_task_compile(hmp_task_name(i), &error);
    if (!task) return hmp_exit_with(HMP_EXIT_FAILED, &error);
    if (as_json)
      hmp_print_result(json_pack("{ss si si}", "name", task->name, "observation_size",
                                 task->observation_size, "action_size", task->action_size),
                       true);
    else
      printf("%-26s %12u %7u\n", task->name, task->observation_size, task->action_size);
    hmp_task_free(task);
  }
  return HMP_EXIT_DONE;
}
