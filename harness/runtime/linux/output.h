/* Where the wire format goes: a file, standard output or a TCP connection. */
#ifndef HARNESS_RUNTIME_LINUX_OUTPUT_H
#define HARNESS_RUNTIME_LINUX_OUTPUT_H

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "../../core/compiler.h"

#define HARNESS_TCP "tcp://"

HARNESS_LOCAL int harness_standard_stream(const char* output) {
  if (strcmp(output, "-") == 0 || strcmp(output, "/dev/stdout") == 0) return STDOUT_FILENO;
  return strcmp(output, "/dev/stderr") == 0 ? STDERR_FILENO : -1;
}

HARNESS_LOCAL int harness_is_tcp(const char* output) {
  return strncmp(output, HARNESS_TCP, strlen(HARNESS_TCP)) == 0;
}

/* Whether its reader goes on after a delivery. That of a socket or a named pipe may not. */
HARNESS_LOCAL int harness_takes_many(const char* output) {
  struct stat status;
  return harness_standard_stream(output) >= 0 ||
         (!harness_is_tcp(output) && stat(output, &status) == 0 && S_ISREG(status.st_mode));
}

/* Empties an old file, unless another process of the same run has it: each holds a shared lock for
 * as long as it lives. Returns a name for it that holds after chdir. */
HARNESS_LOCAL const char* harness_claim_output(const char* output) {
  struct stat status;
  if (harness_is_tcp(output) || harness_standard_stream(output) >= 0 ||
      (stat(output, &status) == 0 && !S_ISREG(status.st_mode))) {
    return strdup(output);
  }
  const int file = open(output, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return strdup(output);
  if (flock(file, LOCK_EX | LOCK_NB) == 0 && ftruncate(file, 0) != 0) perror("harness");
  flock(file, LOCK_SH);
  /* Away from the numbers that the program expects to get, or finds closed. */
  if (fcntl(file, F_DUPFD_CLOEXEC, 64) >= 0) close(file);
  return realpath(output, NULL);
}

/* `address` is IPV4:PORT, [IPV6]:PORT or localhost:PORT. Looking names up would need more than a
 * static program can link. */
HARNESS_LOCAL int harness_connect(const char* address) {
  const struct timeval patience = {5, 0};
  struct sockaddr_in four;
  struct sockaddr_in6 six;
  char host[64] = "";
  char extra = '\0';
  unsigned port = 0;
  memset(&four, 0, sizeof four);
  memset(&six, 0, sizeof six);
  const int is_six = sscanf(address, "[%63[^]]]:%5u%c", host, &port, &extra) == 2;
  if (!is_six && sscanf(address, "%63[^:]:%5u%c", host, &port, &extra) != 2) port = 0;
  four.sin_family = AF_INET;
  six.sin6_family = AF_INET6;
  four.sin_port = six.sin6_port = htons((uint16_t)port);
  const char* const number = strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;
  const int parsed = is_six ? inet_pton(AF_INET6, number, &six.sin6_addr)
                            : inet_pton(AF_INET, number, &four.sin_addr);
  errno = EDESTADDRREQ;
  if (parsed != 1 || port == 0 || port > UINT16_MAX) return -1;

  const int connection = socket(is_six ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connection < 0) return -1;
  setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  const int failed = is_six ? connect(connection, (struct sockaddr*)&six, sizeof six)
                            : connect(connection, (struct sockaddr*)&four, sizeof four);
  if (failed == 0) return connection;
  const int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
  close(connection);
  errno = cause;
  return -1;
}

/* Returns 0, or an errno value. A file gets one write, so that processes do not mix their lines. */
HARNESS_LOCAL int harness_deliver(const char* output, const char* bytes, size_t size) {
  const int stream = harness_standard_stream(output);
  const int is_tcp = harness_is_tcp(output);
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY;
  const int file = stream >= 0 ? dup(stream)
                   : is_tcp    ? harness_connect(output + strlen(HARNESS_TCP))
                               : open(output, flags, 0666);
  int failure = file < 0 ? errno : 0;
  while (failure == 0 && size > 0) {
    const ssize_t put = is_tcp ? send(file, bytes, size, MSG_NOSIGNAL) : write(file, bytes, size);
    if (put < 0 && errno != EINTR) failure = errno;
    if (put <= 0) continue;
    bytes += put;
    size -= (size_t)put;
  }
  if (file >= 0) close(file);
  return failure;
}

#endif
