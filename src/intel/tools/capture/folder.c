/* SPDX-License-Identifier: MIT */

#include "folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fail.h"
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

static void
check_replaceable(const char *input)
{
   char *real_input = realpath(input, NULL);
   if (real_input && strcmp(real_input, target) == 0)
      fail("%s: is the input: give the output another name", given_path);
   free(real_input);

   DIR *folder = opendir(target);
   if (!folder)
      fail("%s: %s", given_path, strerror(errno));

   bool has_files = false, has_others = false;
   for (const struct dirent *entry; (entry = readdir(folder));) {
      if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
         has_files = true;
         has_others |= !is_capture_file(entry->d_name);
      }
   }
   const bool has_manifest = has_capture_manifest(folder);
   closedir(folder);
   if (has_others || (has_files && !has_manifest))
      fail("%s: holds files that are no capture's: give the output another name", given_path);
}

static char *
make_sibling(void)
{
   char *path;
   if (asprintf(&path, "%s.XXXXXX", target) < 0)
      fail("out of memory");
   if (!mkdtemp(path))
      fail("%s: %s", given_path, strerror(errno));
   return path;
}

const char *
capture_folder_begin(const char *path, const char *input)
{
   given_path = path;
   target = realpath(path, NULL);
   if (target) {
      check_replaceable(input);
   } else {
      target = allocated(strdup(path));
      for (size_t end = strlen(target); end > 1 && target[end - 1] == '/'; end--)
         target[end - 1] = '\0';
   }

   temporary = make_sibling();
   atexit(remove_temporary);
   return temporary;
}

void
capture_folder_commit(void)
{
   const mode_t mask = umask(0);
   umask(mask);
   chmod(temporary, 0777 & ~mask);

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
}
