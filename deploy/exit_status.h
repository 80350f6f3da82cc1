#pragma once

enum {
  HMP_EXIT_DONE,
  HMP_EXIT_FAILED,
  HMP_EXIT_BAD_INPUT,
  HMP_EXIT_PAUSED = 75,  // saved on SIGTERM, and waits to be started again (sysexits' EX_TEMPFAIL)
};
