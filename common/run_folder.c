#include "common/run_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"

enum { RECORD_FORMAT = 1 };

static int open_lock(const char *folder, int flags) {
  return open(hmp_path_in(folder, ".lock").text, flags | O_CLOEXEC, 0644);
}

// False only if another holds it. Some cluster file systems have no locks; there, epochs still keep
// a second learner from writing.
static bool take_lock(int descriptor) {
  return fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 ||
         (errno != EAGAIN && errno != EACCES);
}

bool hmp_run_folder_is_live(const char *folder) {
  const int descriptor = open_lock(folder, O_RDONLY);
  if (descriptor < 0) return false;
  // Only asks, so that looking never gets in a writer's way.
  struct flock lock = {.l_type = F_RDLCK};
  const bool held = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  close(descriptor);
  return held;
}

bool hmp_is_run_folder(const char *folder) {
  return access(hmp_path_in(folder, HMP_LAUNCH_FILE).text, F_OK) == 0;
}

static bool is_empty(DIR *listing) {
  int entries = 0;
  while (entries <= 2 && readdir(listing)) entries++;
  return entries <= 2;  // "." and ".."
}

int hmp_run_folder_claim(const char *folder, hmp_error *error) {
  DIR *listing = hmp_make_folder(folder, error) ? opendir(folder) : NULL;
  if (!listing) {
    hmp_error_set(error, "cannot make the run folder '%s': %s", folder, strerror(errno));
    return -1;
  }
  const bool empty = is_empty(listing);
  closedir(listing);
  // Creating the lock file decides between two runs that start at once.
  const int descriptor = empty ? open_lock(folder, O_RDWR | O_CREAT | O_EXCL) : -1;
  if (descriptor >= 0)
    take_lock(descriptor);
  else if (empty && errno != EEXIST)
    hmp_error_set(error, "cannot write to the run folder '%s': %s", folder, strerror(errno));
  else
    hmp_error_set(error, "the run folder '%s' is in use%s; choose another with --out", folder,
                  hmp_run_folder_is_live(folder) ? " by a live run"
                  : hmp_is_run_folder(folder)    ? " by a run that `hmp resume` carries on"
                                                 : ": it is not empty");
  return descriptor;
}

int hmp_folder_lock(const char *folder, double seconds, hmp_error *error) {
  const int descriptor = open_lock(folder, O_RDWR | O_CREAT);
  if (descriptor < 0) {
    hmp_error_set(error, "cannot write to '%s': %s", folder, strerror(errno));
    return -1;
  }
  for (const double deadline = hmp_now() + seconds; !take_lock(descriptor); usleep(20000)) {
    if (hmp_now() < deadline) continue;
    hmp_error_set(error, "'%s' is in use by a live run, and a second writer would spoil it",
                  folder);
    close(descriptor);
    return -1;
  }
  return descriptor;
}

static bool unpack_record(hmp_launch_record *record, json_t *stored, hmp_error *error) {
  int format = 0;
  const char *run = NULL;
  json_int_t epoch = 0;
  const char *listen = NULL;
  int own_replay = 0;
  if (json_unpack(stored, "{si ss sI ss sb}", "format", &format, "run", &run, "epoch", &epoch,
                  "listen", &listen, "own_replay", &own_replay) != 0 ||
      format != RECORD_FORMAT || epoch < 0 || epoch >= 1 << 20)
    return HMP_FAIL(error, "damaged, or from a newer hmp");
  *record = (hmp_launch_record){strtoull(run, NULL, 16), (uint32_t)epoch, .own_replay = own_replay};
  return !*listen || hmp_address_parse(&record->listen, listen, error);
}

bool hmp_launch_record_read(hmp_launch_record *record, const char *folder, hmp_error *error) {
  const hmp_path path = hmp_path_in(folder, HMP_LAUNCH_FILE);
  json_t *stored = hmp_json_read(path.text, error);
  const bool ok =
      stored && (unpack_record(record, stored, error) || HMP_FAIL_IN(error, "%s", path.text));
  json_decref(stored);
  return ok;
}

bool hmp_launch_record_write(const hmp_launch_record *record, const char *folder,
                             hmp_error *error) {
  char run[17];
  snprintf(run, sizeof run, "%016lx", record->run);
  return hmp_json_write(hmp_path_in(folder, HMP_LAUNCH_FILE).text,
                        json_pack("{si ss sI ss sb}", "format", RECORD_FORMAT, "run", run, "epoch",
                                  (json_int_t)record->epoch, "listen", record->listen.text,
                                  "own_replay", record->own_replay),
                        0666, error);
}
