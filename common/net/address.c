#include "common/net/address.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_HOST = 255, LAST_PORT = 65535 };

static bool is_host(const char *host, size_t length) {
  if (length > 2 && host[0] == '[' && host[length - 1] == ']')
    return strspn(host + 1, "0123456789abcdefABCDEF:.") == length - 2;
  return length > 0 &&
         strspn(host, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_") ==
             length;
}

bool hmp_address_parse(hmp_address *address, const char *text, hmp_error *error) {
  const char *colon = strrchr(text, ':');
  const size_t length = colon ? colon - text : 0;
  const bool everywhere = length == 1 && *text == '*';
  if (length > LONGEST_HOST || !colon || !(everywhere || is_host(text, length)))
    return HMP_FAIL(error, "expected HOST:PORT, such as node7:7400, not '%.80s'", text);
  const size_t digits = strspn(colon + 1, "0123456789");
  const long port = strtol(colon + 1, NULL, 10);
  if (digits == 0 || colon[1 + digits] || port > LAST_PORT)
    return HMP_FAIL(error, "the port of '%.80s' is not a number up to %d", text, LAST_PORT);
  snprintf(address->text, sizeof address->text, "%.*s:%ld", everywhere ? 7 : (int)length,
           everywhere ? "0.0.0.0" : text, port);
  return true;
}

int hmp_address_port(const hmp_address *address) {
  return (int)strtol(strrchr(address->text, ':') + 1, NULL, 10);
}

hmp_address hmp_address_host(const hmp_address *address) {
  const int bracket = address->text[0] == '[';
  const int length = (int)(strrchr(address->text, ':') - address->text);
  hmp_address host;
  snprintf(host.text, sizeof host.text, "%.*s", length - 2 * bracket, address->text + bracket);
  return host;
}

hmp_address hmp_address_of(const char *host, int port) {
  hmp_address address;
  snprintf(address.text, sizeof address.text, strchr(host, ':') ? "[%.255s]:%d" : "%.255s:%d", host,
           port);
  return address;
}

hmp_address hmp_address_with_port(const hmp_address *address, int port) {
  return hmp_address_of(hmp_address_host(address).text, port);
}

bool hmp_address_is_wildcard(const hmp_address *address) {
  const hmp_address host = hmp_address_host(address);
  return !strcmp(host.text, "0.0.0.0") || !strcmp(host.text, "::");
}

bool hmp_address_is_loopback(const hmp_address *address) {
  const hmp_address host = hmp_address_host(address);
  return (!strncmp(host.text, "127.", 4) && !host.text[strspn(host.text, "0123456789.")]) ||
         !strcmp(host.text, "::1") || !strcasecmp(host.text, "localhost");
}

hmp_address hmp_address_to_dial(const hmp_address *listen) {
  return hmp_address_is_wildcard(listen) ? hmp_address_of(hmp_host_name(), hmp_address_port(listen))
                                         : *listen;
}

static struct addrinfo *look_up(const hmp_address *address, hmp_error *error) {
  const struct addrinfo hints = {.ai_family = address->text[0] == '[' ? AF_INET6 : AF_INET,
                                 .ai_socktype = SOCK_STREAM};
  struct addrinfo *found = NULL;
  const int status =
      getaddrinfo(hmp_address_host(address).text, strrchr(address->text, ':') + 1, &hints, &found);
  if (status != 0)
    hmp_error_set(error, "cannot listen on %s: %s", address->text, gai_strerror(status));
  return found;
}

bool hmp_address_resolve(hmp_address *numeric, const hmp_address *address, hmp_error *error) {
  struct addrinfo *found = look_up(address, error);
  if (!found) return false;
  char host[NI_MAXHOST] = "";
  getnameinfo(found->ai_addr, found->ai_addrlen, host, sizeof host, NULL, 0, NI_NUMERICHOST);
  *numeric = hmp_address_of(host, hmp_address_port(address));
  freeaddrinfo(found);
  return true;
}

int hmp_address_bind(hmp_address *address, hmp_error *error) {
  struct addrinfo *found = look_up(address, error);
  if (!found) return -1;
  const int bound = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  char port[NI_MAXSERV] = "";
  const bool ok =
      bound >= 0 && setsockopt(bound, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
      bind(bound, found->ai_addr, found->ai_addrlen) == 0 &&
      getsockname(bound, found->ai_addr, &found->ai_addrlen) == 0 &&
      !getnameinfo(found->ai_addr, found->ai_addrlen, NULL, 0, port, sizeof port, NI_NUMERICSERV);
  if (ok)
    *address = hmp_address_with_port(address, (int)strtol(port, NULL, 10));
  else
    hmp_error_set(error, "cannot listen on %s: %s", address->text, strerror(errno));
  if (!ok && bound >= 0) close(bound);
  freeaddrinfo(found);
  return ok ? bound : -1;
}

bool hmp_address_probe(hmp_address *address, hmp_error *error) {
  const int bound = hmp_address_bind(address, error);
  return bound >= 0 && close(bound) == 0;
}

char *hmp_sockets_make(hmp_error *error) {
  enum { LONGEST_PARENT = 80 };  // a socket's path has at most 107 bytes
  const char *parent = getenv("TMPDIR");
  if (!parent || *parent != '/' || strlen(parent) > LONGEST_PARENT) parent = "/tmp";
  char *folder = hmp_format("%s/hmp-XXXXXX", parent);
  if (mkdtemp(folder)) return folder;
  hmp_error_set(error, "cannot make a folder for sockets in %s: %s", parent, strerror(errno));
  free(folder);
  return NULL;
}

hmp_address hmp_socket_in(const char *folder, const char *role) {
  hmp_address address;
  snprintf(address.text, sizeof address.text, "%.200s/%.16s", folder, role);
  return address;
}

void hmp_sockets_remove(const char *folder) {
  unlink(hmp_socket_in(folder, "learner").text);
  unlink(hmp_socket_in(folder, "replay").text);
  rmdir(folder);
}

const char *hmp_host_name(void) {
  static thread_local char name[LONGEST_HOST + 1];
  gethostname(name, LONGEST_HOST);
  return name;
}
