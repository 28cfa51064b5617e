/* SPDX-License-Identifier: MIT */

#include "files.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fail.h"
#include "util/os_file.h"

char *
read_file(const char *path, size_t *size_B)
{
   struct stat status;

   /* os_read_file() takes these for empty, or never reaches their end. */
   if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
      fail("%s: is %s", path, S_ISDIR(status.st_mode) ? "a directory" : "not a file");

   char *content = os_read_file(path, size_B);
   if (!content)
      fail("%s: %s", path, strerror(errno));
   return content;
}

char *
skip_byte_order_mark(char *text)
{
   static const char mark[] = "\xef\xbb\xbf";

   return strncmp(text, mark, strlen(mark)) == 0 ? text + strlen(mark) : text;
}

bool
has_extension(const char *path, const char *extension)
{
   const char *dot = strrchr(path, '.');
   return dot && strcasecmp(dot, extension) == 0;
}

/* Closes the stream. On failure errno has the cause. */
static bool
write_and_close(FILE *stream, const void *data, size_t size_B)
{
   if (!stream)
      return false;
   const bool written = fwrite(data, 1, size_B, stream) == size_B;
   return fclose(stream) == 0 && written;
}

static mode_t
new_file_mode(void)
{
   const mode_t mask = umask(0);
   umask(mask);
   return 0666 & ~mask;
}

static volatile sig_atomic_t held_signal;

static void
hold_signal(int number)
{
   held_signal = number;
}

/* Of the signals that end a process, and that it does not raise itself. A mask would not do: any
 * thread may get them.
 */
static void
swap_signal_handlers(sighandler_t from, sighandler_t to)
{
   static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGALRM, SIGUSR1,  SIGUSR2,
                                 SIGXCPU, SIGPIPE, SIGPOLL, SIGPWR,  SIGPROF, SIGVTALRM};

   for (unsigned i = 0; i < ARRAY_SIZE(numbers); i++) {
      struct sigaction action;
      if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler == from)
         signal(numbers[i], to);
   }
}

static unsigned holds;

void
hold_signals(void)
{
   if (holds++ == 0)
      swap_signal_handlers(SIG_DFL, hold_signal);
}

void
release_signals(void)
{
   if (--holds > 0)
      return;

   swap_signal_handlers(hold_signal, SIG_DFL);
   if (held_signal)
      raise(held_signal);
}

/* The name is short, since the target's may be as long as a name can be. */
char *
temporary_beside(const char *target)
{
   const char *slash = strrchr(target, '/');
   char *temporary;
   if (asprintf(&temporary, "%.*s.grl-XXXXXX", slash ? (int)(slash + 1 - target) : 0, target) < 0)
      fail("out of memory");
   return temporary;
}

static void
replace_file(const char *path, const char *target, mode_t mode, const void *data, size_t size_B)
{
   char *temporary = temporary_beside(target);

   hold_signals();
   const int fd = mkstemp(temporary);
   const bool written = fd >= 0 && fchmod(fd, mode) == 0 &&
                        write_and_close(fdopen(fd, "wb"), data, size_B) &&
                        rename(temporary, target) == 0;
   const int cause = errno;

   if (!written && fd >= 0)
      unlink(temporary);
   release_signals();
   if (!written)
      fail("%s: %s", path, strerror(cause));
   free(temporary);
}

void
write_file(const char *path, const void *data, size_t size_B)
{
   struct stat status;

   if (stat(path, &status) != 0) {
      replace_file(path, path, new_file_mode(), data, size_B);
   } else if (S_ISREG(status.st_mode)) {
      /* A symbolic link stays one. */
      char *target = realpath(path, NULL);
      if (!target || access(target, W_OK) != 0)
         fail("%s: %s", path, strerror(errno));
      replace_file(path, target, status.st_mode & 0777, data, size_B);
      free(target);
   } else if (!write_and_close(fopen(path, "wb"), data, size_B)) {
      fail("%s: %s", path, strerror(errno));
   }
}

void
check_writable(const char *path, const char *input)
{
   struct stat status, input_status;

   if (stat(path, &status) == 0) {
      if (stat(input, &input_status) == 0 && status.st_dev == input_status.st_dev &&
          status.st_ino == input_status.st_ino)
         fail("%s: is the input: give the output another name", path);
      if (S_ISDIR(status.st_mode))
         fail("%s: is a directory", path);
      if (access(path, W_OK) != 0)
         fail("%s: %s", path, strerror(errno));
      return;
   }

   char *copy = allocated(strdup(path));
   if (errno != ENOENT || access(dirname(copy), W_OK) != 0)
      fail("%s: %s", path, strerror(errno));
   free(copy);
}

/* Without links or dots, though the file need not exist. Its folder must. */
static void
resolve(const char *path, char resolved[2 * PATH_MAX])
{
   const char *slash = strrchr(path, '/');
   char *copy = allocated(strdup(path));

   if (!realpath(path, resolved)) {
      if (!realpath(dirname(copy), resolved))
         fail("%s: %s", path, strerror(errno));
      snprintf(strchr(resolved, '\0'), PATH_MAX, "/%s", slash ? slash + 1 : path);
   }
   free(copy);
}

void
check_distinct_outputs(const char *path, const char *other)
{
   char resolved[2][2 * PATH_MAX];
   struct stat status;

   /* A terminal or /dev/null can take both. */
   if (!path || !other || (stat(path, &status) == 0 && S_ISCHR(status.st_mode)))
      return;
   resolve(path, resolved[0]);
   resolve(other, resolved[1]);
   if (strcmp(resolved[0], resolved[1]) == 0)
      fail("%s: would hold two outputs: give one another name", path);
}
