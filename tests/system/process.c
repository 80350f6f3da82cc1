#include "tests/system/process.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"

pid_t start(const char *command) {
  const pid_t process = fork();
  ck_assert_int_ge(process, 0);
  if (process > 0) return process;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // a failed test leaves nothing running
  signal(SIGHUP, SIG_DFL);           // the tests may run under nohup
  setenv("PATH", hmp_format("%s:%s", hmp_path_beside_program(""), getenv("PATH")), true);
  setenv("CHECKOUT", test_source_path(""), true);
  const char *line =
      hmp_format("exec </dev/null >%d.out 2>%d.err; %s", getpid(), getpid(), command);
  execlp("bash", "bash", "-c", line, NULL);
  _exit(127);
}

static void take_output(char *text, size_t size, pid_t process, const char *extension) {
  char *path = hmp_format("%d.%s", process, extension);
  char *contents = test_read(path);
  snprintf(text, size, "%s", contents);
  unlink(path);
  free(contents);
  free(path);
}

const outcome *finish(pid_t process) {
  static outcome result;
  int status = 0;
  ck_assert_int_eq(waitpid(process, &status, 0), process);
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  take_output(result.out, sizeof result.out, process, "out");
  take_output(result.err, sizeof result.err, process, "err");
  return &result;
}

const outcome *run(const char *command) {
  return finish(start(command));
}

const char *output_of(const char *command) {
  const outcome *result = run(command);
  assert_status(result, 0);
  return result->out;
}

json_t *json_of(const char *command) {
  const char *text = output_of(command);
  json_t *object = json_loads(text, 0, NULL);
  ck_assert_msg(object && strchr(text, '\n') == text + strlen(text) - 1, "not one line of JSON: %s",
                text);
  return object;
}

double number_of(const json_t *object, const char *key) {
  const json_t *value = json_object_get(object, key);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

json_t *await_metric(const char *key, double least) {
  for (;; usleep(50000)) {
    json_t *stats = json_loads(run("hmp stats run --json")->out, 0, NULL);
    if (number_of(stats, key) >= least) return stats;
    json_decref(stats);
  }
}

json_t *await_text(const char *key, const char *text) {
  for (;; usleep(50000)) {
    json_t *stats = await_metric("env_steps", 0);
    const char *value = json_string_value(json_object_get(stats, key));
    if (!strcmp(value ? value : "", text)) return stats;
    json_decref(stats);
  }
}

void await_in_file(const char *path, const char *text) {
  for (bool found = false; !found; usleep(20000)) {
    hmp_bytes contents;
    found =
        hmp_file_read(&contents, path, 1 << 24, &test_error) && strstr((char *)contents.data, text);
    free(contents.data);
  }
}

pid_t pid_of(const json_t *stats, const char *role) {
  const json_t *processes = json_object_get(stats, "processes");
  for (size_t i = 0; i < json_array_size(processes); i++) {
    const json_t *process = json_array_get(processes, i);
    if (!strcmp(json_string_value(json_object_get(process, "role")), role))
      return (pid_t)number_of(process, "pid");
  }
  return 0;
}

pid_t signal_role(const json_t *stats, const char *role, int signal) {
  const pid_t process = pid_of(stats, role);
  ck_assert_msg(process > 0 && kill(process, signal) == 0, "there is no %s to signal", role);
  return process;
}

// An orphan that nobody has reaped yet has no program any more.
static bool is_running(double process) {
  char *link = hmp_format("/proc/%.0f/exe", process);
  const bool running = readlink(link, (char[8]){}, 8) > 0;
  free(link);
  return running;
}

bool any_survivor(const json_t *stats) {
  const json_t *processes = json_object_get(stats, "processes");
  ck_assert_uint_ge(json_array_size(processes), 4);
  const double deadline = hmp_now() + 10;
  for (size_t i = 0; i < json_array_size(processes); i++)
    for (; is_running(number_of(json_array_get(processes, i), "pid")); usleep(10000))
      if (hmp_now() > deadline) return true;
  return false;
}
