// The replay as a process.
#pragma once

#include "common/net/member.h"

typedef struct {
  const char *folder;        // of its log
  hmp_address path, listen;  // where actors find it; either may be empty
} hmp_replay_site;

// `site` is an hmp_replay_site.
bool hmp_replay_serve(hmp_member *member, void *site);
