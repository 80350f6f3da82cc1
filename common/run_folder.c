#include "common/run_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"

static int open_lock(const char *folder, int flags) {
  char *path = hmp_format("%s/.lock", folder);
  const int descriptor = open(path, flags | O_CLOEXEC, 0644);
  free(path);
  return descriptor;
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

static bool make_with_parents(const char *folder) {
  char *path = hmp_format("%s/", folder);
  bool ok = true;
  for (char *slash = strchr(path + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    ok = hmp_is_folder(path) || mkdir(path, 0777) == 0 || errno == EEXIST;
    *slash = '/';
  }
  free(path);
  return ok;
}

static bool is_empty(DIR *listing) {
  int entries = 0;
  while (entries <= 2 && readdir(listing)) entries++;
  return entries <= 2;  // "." and ".."
}

bool hmp_run_folder_claim(const char *folder, hmp_error *error) {
  DIR *listing = make_with_parents(folder) ? opendir(folder) : NULL;
  if (!listing)
    return HMP_FAIL(error, "cannot make the run folder '%s': %s", folder, strerror(errno));
  const bool empty = is_empty(listing);
  closedir(listing);
  // Creating the lock file decides between two runs that start at once. It stays open for good.
  const int descriptor = empty ? open_lock(folder, O_RDWR | O_CREAT | O_EXCL) : -1;
  if (descriptor >= 0) {
    fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
    return true;
  }
  if (empty && errno != EEXIST)
    return HMP_FAIL(error, "cannot write to the run folder '%s': %s", folder, strerror(errno));
  return HMP_FAIL(
      error, "the run folder '%s' is %s; choose another with --out", folder,
      hmp_run_folder_is_live(folder) ? "in use by a live run" : "in use: it is not empty");
}
