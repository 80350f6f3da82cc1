#include "deploy/monitor/web_server.h"

#include <arpa/inet.h>
#include <errno.h>
#include <math.h>
#include <microhttpd.h>
#include <stdlib.h>

enum { MOST_CONNECTIONS = 128, IDLE_SECONDS = 15 };

static const char *const HEADERS[][2] = {{"Cache-Control", "no-store"},
                                         {"Referrer-Policy", "no-referrer"},
                                         {"X-Content-Type-Options", "nosniff"},
                                         {"X-Frame-Options", "DENY"}};

// A page elsewhere can point a name of its own at this server, but not a number or this machine's
// names. Any port will do, since a tunnel changes it.
static bool is_own_host(const hmp_web_server *server, const char *header) {
  hmp_address given;
  char with_port[sizeof given.text];
  snprintf(with_port, sizeof with_port, "%s:0", header ? header : "");
  if (!header || !(hmp_address_parse(&given, header, &(hmp_error){}) ||
                   hmp_address_parse(&given, with_port, &(hmp_error){})))
    return false;
  const hmp_address host = hmp_address_host(&given);
  const bool private = hmp_address_is_loopback(&server->listen);
  struct in6_addr number;
  if (inet_pton(AF_INET, host.text, &number) == 1 || inet_pton(AF_INET6, host.text, &number) == 1)
    return !private || hmp_address_is_loopback(&given);
  return !strcasecmp(host.text, "localhost") ||
         !strcasecmp(host.text, hmp_address_host(&server->listen).text) ||
         (server->other_host && !strcasecmp(host.text, server->other_host)) ||
         (!private && !strcasecmp(host.text, hmp_host_name()));
}

// It takes the same time wherever the two differ.
static bool is_token(const hmp_web_server *server, const char *given) {
  if (!given || strlen(given) != strlen(server->token)) return false;
  volatile int difference = 0;
  for (size_t i = 0; given[i]; i++) difference |= given[i] ^ server->token[i];
  return difference == 0;
}

static bool has_token(const hmp_web_server *server, struct MHD_Connection *connection) {
  const char *bearer = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Authorization");
  return (bearer && !strncasecmp(bearer, "Bearer ", 7) && is_token(server, bearer + 7)) ||
         is_token(server, MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "token"));
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, unsigned status,
                                  hmp_web_reply reply) {
  struct MHD_Response *response =
      MHD_create_response_from_buffer(strlen(reply.body), reply.body, MHD_RESPMEM_MUST_FREE);
  MHD_add_response_header(response, "Content-Type", reply.type);
  for (int i = 0; i < HMP_LENGTH(HEADERS); i++)
    MHD_add_response_header(response, HEADERS[i][0], HEADERS[i][1]);
  const enum MHD_Result result = MHD_queue_response(connection, status, response);
  MHD_destroy_response(response);
  return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status,
                              const char *reason) {
  return send_reply(connection, status, (hmp_web_reply){"text/plain", hmp_format("%s\n", reason)});
}

static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *, const char *, size_t *, void **) {
  const hmp_web_server *server = context;
  if (!is_own_host(server, MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
    return refuse(connection, MHD_HTTP_FORBIDDEN,
                  "That is not this server's name; see --allow-host.");
  if (!has_token(server, connection))
    return refuse(connection, MHD_HTTP_UNAUTHORIZED,
                  "Open the address that hmp dashboard printed, with its token.");
  if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
    return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "The dashboard is read-only.");
  const hmp_web_reply reply = server->answer(
      server->context, path, MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "run"));
  return reply.body ? send_reply(connection, MHD_HTTP_OK, reply)
                    : refuse(connection, MHD_HTTP_NOT_FOUND, "There is no such page.");
}

static void on_readable(uv_poll_t *, int, int) {}  // waking the loop is enough

bool hmp_web_server_start(hmp_web_server *server, hmp_node *node, hmp_error *error) {
  const int listener = hmp_address_bind(&server->listen, error);
  if (listener < 0) return false;
  if (listen(listener, MOST_CONNECTIONS) == 0)
    server->daemon =
        MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, handle, server, MHD_OPTION_LISTEN_SOCKET,
                         listener, MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS,
                         MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
  if (!server->daemon)
    return HMP_FAIL(error, "cannot serve on %s: %s", server->listen.text, strerror(errno));
  uv_poll_init(hmp_node_loop(node), &server->poll,
               MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
  uv_poll_start(&server->poll, UV_READABLE, on_readable);
  return true;
}

double hmp_web_server_attend(hmp_web_server *server) {
  MHD_run(server->daemon);
  MHD_UNSIGNED_LONG_LONG milliseconds = 0;
  return MHD_get_timeout(server->daemon, &milliseconds) == MHD_YES ? (double)milliseconds / 1000
                                                                   : INFINITY;
}

void hmp_web_server_stop(hmp_web_server *server) {
  uv_poll_stop(&server->poll);
  MHD_stop_daemon(server->daemon);
}
