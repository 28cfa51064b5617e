/* SPDX-License-Identifier: MIT */

#include "files.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fail.h"
#include "signals.h"
#include "text.h"
#include "util/os_file.h"
#include "util/u_dynarray.h"

/* In a row. Linux follows no more either. */
#define MAX_LINKS 40

/* A file that an output will replace. Its path alone would not find it after a chdir(). */
struct replaced_file {
   const char *path;
   struct stat status;
};

static struct util_dynarray replaced_files;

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

mode_t
without_umask(mode_t mode)
{
   const mode_t mask = umask(0);
   umask(mask);
   return mode & ~mask;
}

/* A name in the path's folder. */
static char *
beside(const char *path, const char *name)
{
   const char *slash = strrchr(path, '/');
   return format_text("%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

/* The name is short, since the target's may be as long as a name can be. */
char *
temporary_beside(const char *target)
{
   return beside(target, ".grl-XXXXXX");
}

char *
follow_links(const char *path)
{
   char *target = allocated(strdup(path));

   for (unsigned links = 0; links < MAX_LINKS; links++) {
      char text[PATH_MAX] = "";
      if (readlink(target, text, sizeof(text) - 1) < 0)
         return target;

      char *next = beside(*text == '/' ? "" : target, text);
      free(target);
      target = next;
   }
   fail("%s: %s", path, strerror(ELOOP));
}

/* A symbolic link stays one. */
static void
replace_file(const char *path, mode_t mode, const void *data, size_t size_B)
{
   char *target = follow_links(path), *temporary = temporary_beside(target);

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
   free(target);
}

void
write_file(const char *path, const void *data, size_t size_B)
{
   struct stat status;

   if (stat(path, &status) != 0) {
      replace_file(path, without_umask(0666), data, size_B);
   } else if (S_ISREG(status.st_mode)) {
      if (access(path, W_OK) != 0)
         fail("%s: %s", path, strerror(errno));
      replace_file(path, status.st_mode & 0777, data, size_B);
   } else if (!write_and_close(fopen(path, "wb"), data, size_B)) {
      fail("%s: %s", path, strerror(errno));
   }
}

static bool
is_same_inode(const struct stat *first, const struct stat *second)
{
   return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

bool
is_same_file(const char *path, const char *other)
{
   struct stat first, second;
   return stat(path, &first) == 0 && stat(other, &second) == 0 && is_same_inode(&first, &second);
}

void
check_writable(const char *path, const char *input)
{
   struct stat status;

   if (is_same_file(path, input))
      fail("%s: is the input: give the output another name", path);

   if (stat(path, &status) == 0) {
      if (S_ISDIR(status.st_mode))
         fail("%s: is a directory", path);
      if (access(path, W_OK) != 0)
         fail("%s: %s", path, strerror(errno));
      const struct replaced_file replaced = {allocated(strdup(path)), status};
      util_dynarray_append(&replaced_files, struct replaced_file, replaced);
      return;
   }

   if (errno != ENOENT)
      fail("%s: %s", path, strerror(errno));

   char *target = follow_links(path), *folder = beside(target, ".");
   if (access(folder, W_OK) != 0)
      fail("%s: %s", path, strerror(errno));
   free(folder);
   free(target);
}

void
check_not_an_output(const char *input)
{
   struct stat status;

   util_dynarray_foreach(&replaced_files, struct replaced_file, replaced) {
      if (stat(input, &status) == 0 && is_same_inode(&status, &replaced->status))
         fail("%s: is a part of the input: give the output another name", replaced->path);
   }
}

/* Whether writing to them would replace one entry of one folder. Neither need exist. */
static bool
is_same_entry(const char *path, const char *other)
{
   char *targets[] = {follow_links(path), follow_links(other)};
   char *folders[] = {beside(targets[0], "."), beside(targets[1], ".")};
   const bool same = is_same_file(folders[0], folders[1]) &&
                     strcmp(basename(targets[0]), basename(targets[1])) == 0;

   for (unsigned i = 0; i < 2; i++) {
      free(targets[i]);
      free(folders[i]);
   }
   return same;
}

void
check_distinct_outputs(const char *path, const char *other)
{
   struct stat status;

   /* A terminal or /dev/null can take both. */
   if (!path || !other || (stat(path, &status) == 0 && S_ISCHR(status.st_mode)))
      return;
   if (is_same_entry(path, other))
      fail("%s: would hold two outputs: give one another name", path);
}
