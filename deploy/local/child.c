#include "deploy/local/child.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/net/join.h"
#include "common/run_folder.h"

static char *log_path(const hmp_child *child, const char *folder) {
  return hmp_format("%s/" HMP_LOGS_FOLDER "/%s.log", folder, child->name);
}

static void on_exit_of(uv_process_t *process, int64_t status, int signal) {
  hmp_child *child = process->data;
  child->running = false;
  child->status = status;
  child->signal = signal;
  uv_close((uv_handle_t *)process, NULL);
}

static int spawn(hmp_child *child, const hmp_launch *launch, const char *role, int log) {
  char program[PATH_MAX] = "";
  char launcher[16];
  uv_exepath(program, &(size_t){sizeof program});
  snprintf(launcher, sizeof launcher, "%d", getpid());
  const bool learner = strcmp(role, "learner") == 0;
  const char *arguments[] = {program,      role,     "--sockets",           launch->sockets,
                             "--launcher", launcher, learner ? "--" : NULL, launch->folder,
                             NULL};
  uv_stdio_container_t streams[] = {{.flags = UV_IGNORE},
                                    {.flags = UV_INHERIT_FD, .data.fd = log},
                                    {.flags = UV_INHERIT_FD, .data.fd = log}};
  // Detached, so that Ctrl-C reaches only the launcher, which ends the roles in order.
  const uv_process_options_t options = {.exit_cb = on_exit_of,
                                        .file = program,
                                        .args = (char **)arguments,
                                        .flags = UV_PROCESS_DETACHED,
                                        .stdio_count = HMP_LENGTH(streams),
                                        .stdio = streams};
  child->process.data = child;
  const int status = uv_spawn(hmp_node_loop(launch->node), &child->process, &options);
  if (status != 0) uv_close((uv_handle_t *)&child->process, NULL);
  return status;
}

bool hmp_child_start(hmp_child *child, const hmp_launch *launch, const char *role, int number,
                     hmp_error *error) {
  snprintf(child->name, sizeof child->name, number < 0 ? "%s" : "%s-%d", role, number);
  char *path = log_path(child, launch->folder);
  const int log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  const int status = log < 0 ? uv_translate_sys_error(errno) : spawn(child, launch, role, log);
  if (log >= 0) close(log);
  free(path);
  child->running = status == 0;
  return child->running || HMP_FAIL(error, "cannot start %s: %s", child->name, uv_strerror(status));
}

void hmp_child_signal(hmp_child *child, int signal) {
  if (child->running) uv_process_kill(&child->process, signal);
}

static void read_last_line(char *line, int size, const char *path) {
  FILE *log = fopen(path, "re");
  if (!log) return;
  while (fgets(line, size, log)) *strchrnul(line, '\n') = '\0';
  fclose(log);
}

void hmp_child_explain(const hmp_child *child, const char *folder, hmp_error *error) {
  char *path = log_path(child, folder);
  char last_line[512] = "(none)";
  read_last_line(last_line, sizeof last_line, path);
  char *ending = child->signal ? hmp_format("was killed by signal %d (%s)", child->signal,
                                            strsignal(child->signal))
                               : hmp_format("exited with status %ld", child->status);
  hmp_error_set(error, "%s (pid %d on %s) %s. Its last message: %s\nIts log is %s", child->name,
                child->process.pid, hmp_hello("").host, ending, last_line, path);
  free(ending);
  free(path);
}
