// Checks the product against every JSON file under FOLDER/update and FOLDER/tasks.
#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "tests/verify/verify.h"

typedef struct {
  int passed, failed;
} tally;

static void check_file(tally *counts, const char *path, typeof(verify_task) *verify) {
  hmp_error error;
  json_error_t cause;
  json_t *reference = json_load_file(path, JSON_DECODE_INT_AS_REAL, &cause);
  const bool ok = reference ? verify(reference, &error)
                            : HMP_FAIL(&error, "line %d: %s", cause.line, cause.text);
  json_decref(reference);
  if (!ok) printf("FAILED %s: %s\n", path, error.text);
  ++*(ok ? &counts->passed : &counts->failed);
}

static int by_name(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void check_folder(tally *counts, const char *root, const char *name,
                         typeof(verify_task) *verify) {
  char *paths[] = {hmp_format("%s/%s", root, name), NULL};
  FTS *walk = fts_open(paths, FTS_LOGICAL, by_name);
  for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
    const char *extension = strrchr(entry->fts_name, '.');
    if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP && extension &&
        !strcmp(extension, ".json"))
      check_file(counts, entry->fts_path, verify);
  }
  if (walk) fts_close(walk);
  free(paths[0]);
}

int main(int argc, char **argv) {
  if (argc != 2 || !hmp_is_folder(argv[1])) {
    fputs("usage: hmp-verify FOLDER, with references under FOLDER/update and FOLDER/tasks\n",
          stderr);
    return 2;
  }
  tally counts = {};
  check_folder(&counts, argv[1], "update", verify_update);
  check_folder(&counts, argv[1], "tasks", verify_task);
  if (counts.passed + counts.failed == 0) printf("No references under %s\n", argv[1]);
  printf("%d passed, %d failed\n", counts.passed, counts.failed);
  return counts.failed > 0 || counts.passed == 0;
}
