#include "deploy/local/child.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/run_folder.h"
#include "deploy/exit_status.h"

enum { MOST_ARGUMENTS = 24 };

// A process that fails by itself has three tries, and one that is killed from outside has ten. A
// long life wipes the slate, and for the latter so does any progress.
enum { MOST_STRIKES = 10, STRIKES_FOR_A_FAILURE = 4 };
// All in seconds.
static const double LONG_LIFE = 60;
static const double SHORTEST_USEFUL_LIFE = 1;
static const double PAUSE_FOR_A_STRIKE = 0.05;
static const double PAUSE_AFTER_LEAVING = 4;  // the run has probably ended, which takes a moment

static hmp_path log_path(const hmp_child *child) {
  hmp_path path;
  snprintf(path.text, sizeof path.text, "%s/" HMP_LOGS_FOLDER "/%s.log", child->folder,
           child->name);
  return path;
}

static void on_exit_of(uv_process_t *process, int64_t status, int signal) {
  hmp_child *child = process->data;
  child->running = false;
  child->status = status;
  child->signal = signal;
  uv_close((uv_handle_t *)process, NULL);
}

static uv_stdio_container_t inherited(int descriptor) {
  return (uv_stdio_container_t){descriptor > 0 ? UV_INHERIT_FD : UV_IGNORE, .data.fd = descriptor};
}

static int spawn(hmp_child *child, hmp_node *node, int log) {
  char program[PATH_MAX] = "";
  char launcher[16];
  uv_exepath(program, &(size_t){sizeof program});
  snprintf(launcher, sizeof launcher, "%d", getpid());
  const char *arguments[MOST_ARGUMENTS] = {program, child->arguments[0], "--launcher", launcher};
  int count = 4;
  if (child->restart_at > 0) arguments[count++] = "--restarted";
  for (int i = 1; child->arguments[i]; i++) arguments[count++] = child->arguments[i];
  // libuv would leave an ignored descriptor above 2 as it is, whatever file that may be.
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  uv_stdio_container_t streams[] = {
      inherited(0), inherited(log), inherited(log),
      [HMP_NOTICES_DESCRIPTOR] = inherited(child->notices ? STDERR_FILENO : nowhere),
      [HMP_LOCK_DESCRIPTOR] = inherited(child->lock)};
  // Each role would start a pool of BLAS threads, only to stop it again.
  setenv("OPENBLAS_NUM_THREADS", "1", false);
  // Detached, so that Ctrl-C reaches only the launcher, which ends the roles in order.
  const uv_process_options_t options = {.exit_cb = on_exit_of,
                                        .file = "/proc/self/exe",  // even if it was rebuilt since
                                        .args = (char **)arguments,
                                        .flags = UV_PROCESS_DETACHED,
                                        .stdio_count = HMP_LENGTH(streams),
                                        .stdio = streams};
  child->process.data = child;
  const int status = uv_spawn(hmp_node_loop(node), &child->process, &options);
  if (nowhere >= 0) close(nowhere);
  if (status != 0) uv_close((uv_handle_t *)&child->process, NULL);
  return status;
}

bool hmp_child_start(hmp_child *child, hmp_node *node, double progress, hmp_error *error) {
  const int log = child->folder
                      ? open(log_path(child).text, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)
                      : dup(STDERR_FILENO);
  const int status = log < 0 ? uv_translate_sys_error(errno) : spawn(child, node, log);
  if (log >= 0) close(log);
  child->running = status == 0;
  child->started = hmp_now();
  child->progress_at_start = progress;
  child->restart_at = 0;
  return child->running || HMP_FAIL(error, "cannot start %s: %s", child->name, uv_strerror(status));
}

void hmp_child_signal(hmp_child *child, int signal) {
  if (child->running) uv_process_kill(&child->process, signal);
}

void hmp_child_explain(const hmp_child *child, hmp_error *error) {
  char *ending = child->signal ? hmp_format("was killed by signal %d (%s)", child->signal,
                                            strsignal(child->signal))
                               : hmp_format("exited with status %ld", child->status);
  char last_line[640] = "(none)";
  if (child->folder) hmp_file_last_line(last_line, sizeof last_line, log_path(child).text);
  hmp_error_set(error, "%s (pid %d on %s) %s%s%s", child->name, child->process.pid, hmp_host_name(),
                ending, child->folder ? ". Its last message: " : "",
                child->folder ? last_line : "");
  free(ending);
}

static bool was_ended_from_outside(const hmp_child *child) {
  if (child->signal) return child->signal == SIGKILL || child->signal == SIGTERM;
  return child->status == HMP_EXIT_DONE || child->status == HMP_EXIT_PAUSED;
}

static bool judge_death(hmp_child *child, double progress, hmp_error *error) {
  const double now = hmp_now();
  const double life = now - child->started;
  const bool outside = was_ended_from_outside(child);
  if (life > LONG_LIFE ||
      (outside && life > SHORTEST_USEFUL_LIFE && progress > child->progress_at_start))
    child->strikes = 0;
  child->strikes += outside ? 1 : STRIKES_FOR_A_FAILURE;
  hmp_child_explain(child, error);
  if (child->status == HMP_EXIT_BAD_INPUT) return false;
  if (child->strikes >= MOST_STRIKES) return HMP_FAIL_IN(error, "giving up on a crash loop");
  const bool left = !child->signal && child->status == HMP_EXIT_DONE;
  if (!left) hmp_notice("Restarting: %s", error->text);
  child->restart_at = now + (left ? PAUSE_AFTER_LEAVING : PAUSE_FOR_A_STRIKE * child->strikes);
  return true;
}

bool hmp_child_revive(hmp_child *child, hmp_node *node, double progress, hmp_error *error) {
  if (child->running) return true;
  if (child->started > 0 && child->restart_at == 0) return judge_death(child, progress, error);
  return hmp_now() < child->restart_at || hmp_child_start(child, node, progress, error);
}

void hmp_children_end(hmp_child *children, int count, hmp_node *node) {
  for (int i = 0; i < count; i++) hmp_child_signal(&children[i], SIGKILL);
  for (int i = 0; i < count; i++)
    while (children[i].running) uv_run(hmp_node_loop(node), UV_RUN_ONCE);
  uv_run(hmp_node_loop(node), UV_RUN_NOWAIT);  // lets the loop close their handles
}
