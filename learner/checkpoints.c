#include "learner/checkpoints.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/run_folder.h"

enum { KEPT = 3 };
static const char EXTENSION[] = "ckpt";

hmp_checkpoints hmp_checkpoints_of(const char *run_folder) {
  return (hmp_checkpoints){.folder = hmp_path_in(run_folder, HMP_CHECKPOINTS_FOLDER)};
}

bool hmp_checkpoints_read(const hmp_checkpoints *c, hmp_archive *archive, hmp_path *path,
                          hmp_error *error) {
  int count = 0;
  int64_t *numbers = hmp_numbered_files(&count, c->folder.text, EXTENSION);
  *path = (hmp_path){};
  bool ok = count == 0;
  while (!ok && count > 0) {
    *path = hmp_numbered_file(c->folder.text, numbers[--count], EXTENSION);
    ok = hmp_archive_read(archive, path->text, error);
    if (!ok && count > 0) hmp_notice("%s; falling back to the checkpoint before", error->text);
  }
  free(numbers);
  return ok || HMP_FAIL_IN(error, "no checkpoint can be read");
}

// The rename has to reach the disk before anything older is deleted.
static void sync_folder(const char *folder) {
  const int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

static void *write_next(void *context) {
  hmp_checkpoints *c = context;
  const char *folder = c->folder.text;
  int count = 0;
  int64_t *numbers = hmp_numbered_files(&count, folder, EXTENSION);
  const hmp_path path = hmp_numbered_file(folder, count ? numbers[count - 1] + 1 : 1, EXTENSION);
  if (hmp_make_folder(folder, &c->failure) &&
      hmp_archive_write(&c->archive, path.text, &c->failure)) {
    if (count >= KEPT) sync_folder(folder);
    for (int i = 0; i <= count - KEPT; i++)
      unlink(hmp_numbered_file(folder, numbers[i], EXTENSION).text);
  } else {
    c->failed = true;
  }
  hmp_archive_free(&c->archive);
  free(numbers);
  return NULL;
}

bool hmp_checkpoints_busy(hmp_checkpoints *c) {
  c->writing = c->writing && pthread_tryjoin_np(c->writer, NULL) != 0;
  return c->writing;
}

bool hmp_checkpoints_flush(hmp_checkpoints *c, hmp_error *error) {
  if (c->writing) pthread_join(c->writer, NULL);
  c->writing = false;
  if (c->failed) *error = c->failure;
  return !c->failed;
}

void hmp_checkpoints_write(hmp_checkpoints *c, hmp_archive archive) {
  hmp_checkpoints_flush(c, &(hmp_error){});
  c->archive = archive;
  c->writing = pthread_create(&c->writer, NULL, write_next, c) == 0;
  if (!c->writing) write_next(c);
}
