/* SPDX-License-Identifier: MIT */

#include "files.h"

#include <errno.h>
#include <libgen.h>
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

static void
replace_file(const char *path, const char *target, mode_t mode, const void *data, size_t size_B)
{
   char *temporary;
   if (asprintf(&temporary, "%s.XXXXXX", target) < 0)
      fail("out of memory");

   const int fd = mkstemp(temporary);
   if (fd < 0)
      fail("%s: %s", path, strerror(errno));

   if (fchmod(fd, mode) != 0 || !write_and_close(fdopen(fd, "wb"), data, size_B) ||
       rename(temporary, target) != 0) {
      const int cause = errno;
      unlink(temporary);
      fail("%s: %s", path, strerror(cause));
   }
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
