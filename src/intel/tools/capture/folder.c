/* SPDX-License-Identifier: MIT */

#include "folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"
#include "base/files.h"
#include "base/signals.h"
#include "base/text.h"
#include "grl_capture.h"

static const char *given_path;
static char *target, *temporary;

static bool
is_capture_file(const char *name)
{
   const char *rest = name + strspn(name, "0123456789");
   return strcmp(name, GRL_CAPTURE_MANIFEST) == 0 ||
          (rest > name && (strcmp(rest, ".as") == 0 || strcmp(rest, ".inputs") == 0));
}

static void
remove_capture(const char *path)
{
   DIR *folder = opendir(path);
   if (!folder)
      return;

   for (const struct dirent *entry; (entry = readdir(folder));) {
      if (is_capture_file(entry->d_name))
         unlinkat(dirfd(folder), entry->d_name, 0);
   }
   closedir(folder);
   rmdir(path);
}

static void
remove_temporary(void)
{
   if (temporary)
      remove_capture(temporary);
}

/* Other programs have files of this name too. */
static bool
has_capture_manifest(DIR *folder)
{
   char opening[sizeof(GRL_CAPTURE_OPENING)] = "";
   const int fd = openat(dirfd(folder), GRL_CAPTURE_MANIFEST, O_RDONLY | O_NONBLOCK);
   const bool matches = fd >= 0 && read(fd, opening, sizeof(opening) - 1) > 0 &&
                        strcmp(opening, GRL_CAPTURE_OPENING) == 0;
   if (fd >= 0)
      close(fd);
   return matches;
}

void
check_output_file(const char *path, const char *input)
{
   DIR *folder = opendir(input);

   for (const struct dirent *entry; folder && (entry = readdir(folder));) {
      char *part = format_text("%s/%s", input, entry->d_name);
      if (is_capture_file(entry->d_name) && is_same_file(path, part))
         fail("%s: is a part of the input: give the output another name", path);
      free(part);
   }
   if (folder)
      closedir(folder);
   check_writable(path, input);
}

static char *
cut_final_slashes(char *path)
{
   for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
      path[end - 1] = '\0';
   return path;
}

/* A name that rename() takes: no link, no dot, and no slash at its end. The caller frees it. */
static char *
resolve_folder(const char *path)
{
   char *resolved = realpath(path, NULL);
   if (resolved)
      return resolved;

   char *name = cut_final_slashes(allocated(strdup(path)));
   resolved = cut_final_slashes(follow_links(name));
   free(name);
   return resolved;
}

static bool
is_empty_or_a_capture(DIR *folder)
{
   bool empty = true;

   for (const struct dirent *entry; (entry = readdir(folder));) {
      if (is_capture_file(entry->d_name))
         empty = false;
      else if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
         return false;
   }
   return empty || has_capture_manifest(folder);
}

void
check_output_folder(const char *path, const char *input)
{
   char *resolved = resolve_folder(path);
   if (is_same_file(resolved, input))
      fail("%s: is the input: give the output another name", path);

   DIR *folder = opendir(resolved);
   if (folder) {
      if (!is_empty_or_a_capture(folder))
         fail("%s: holds files that are no capture's: give the output another name", path);
      closedir(folder);
   } else if (errno == ENOENT) {
      check_writable(resolved, input);
   } else {
      fail("%s: %s", path, strerror(errno));
   }
   free(resolved);
}

static char *
make_sibling(void)
{
   char *path = temporary_beside(target);
   if (!mkdtemp(path))
      fail("%s: %s", given_path, strerror(errno));
   return path;
}

const char *
capture_folder_begin(const char *path)
{
   given_path = path;
   target = resolve_folder(path);
   hold_signals();
   temporary = make_sibling();
   atexit(remove_temporary);
   return temporary;
}

void
capture_folder_commit(void)
{
   chmod(temporary, without_umask(0777));

   char *old = make_sibling();
   const bool replaces = rename(target, old) == 0;
   if (rename(temporary, target) != 0) {
      const int cause = errno;
      if (!replaces || rename(old, target) != 0)
         rmdir(old);
      fail("%s: %s", given_path, strerror(cause));
   }

   remove_capture(old);
   free(old);
   free(temporary);
   free(target);
   temporary = NULL;
   release_signals();
}
