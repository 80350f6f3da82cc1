// A read-only web server on a node's loop, for holders of a token.
#pragma once

#include "common/net/node.h"

typedef struct {
  const char *type;
  char *body;  // the server frees it; NULL if there is no such page
} hmp_web_reply;

typedef struct {
  hmp_address listen;
  const char *token;
  const char *other_host;  // a further name that it answers to, or NULL
  // `run` is the query's value of that name, or NULL.
  hmp_web_reply (*answer)(void *context, const char *path, const char *run);
  void *context;

  struct MHD_Daemon *daemon;
  uv_poll_t poll;
} hmp_web_server;

// The server must outlast the node.
bool hmp_web_server_start(hmp_web_server *server, hmp_node *node, hmp_error *error);
// Answers what has arrived. Returns the seconds until it has to be called again, at most.
double hmp_web_server_attend(hmp_web_server *server);
void hmp_web_server_stop(hmp_web_server *server);
