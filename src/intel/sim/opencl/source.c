/* SPDX-License-Identifier: MIT */

/* Makes one text of a .cl file and its headers, so that a driver's compiler
 * needs no files, and its cache sees every change.
 */

#include <stdio.h>
#include <string.h>

#include "util/hash_table.h"
#include "util/os_file.h"
#include "util/os_misc.h"

#include "opencl_private.h"

#define MAX_INCLUDE_DEPTH 16
#define BYTE_ORDER_MARK   "\xef\xbb\xbf"

struct expansion {
   const struct opencl_source *sources;
   void *context;
   char *text;
   size_t length;
};

#define append(expansion, ...) \
   ralloc_asprintf_rewrite_tail(&(expansion)->text, &(expansion)->length, __VA_ARGS__)

static const char *
find_source(const struct expansion *expansion, const char *name)
{
   char *folders = ralloc_strdup(expansion->context, os_get_option("GRL_OPENCL_SOURCES"));
   for (const char *folder; (folder = strsep(&folders, ":"));) {
      char *file = os_read_file(ralloc_asprintf(expansion->context, "%s/%s", folder, name), NULL);
      if (file) {
         const char *text = ralloc_strdup(expansion->context, file);
         free(file);
         return text;
      }
   }

   for (const struct opencl_source *source = expansion->sources; source->name; source++) {
      if (!strcmp(source->name, name))
         return source->text;
   }
   return NULL;
}

static const char *
expand(struct expansion *expansion, const char *path, unsigned depth)
{
   const char *name = basename(path);
   if (depth > MAX_INCLUDE_DEPTH)
      return opencl_fail("%s: includes nest more than %d deep", name, MAX_INCLUDE_DEPTH);

   /* A header for the host may be named in a branch that kernels do not take. */
   const char *text = find_source(expansion, name);
   if (!text && depth > 0) {
      append(expansion, "#error \"%s is not among the kernel sources\"\n", name);
      return NULL;
   }
   if (!text)
      return opencl_fail("%s is not among the kernel sources", name);

   const uint32_t guard = _mesa_hash_string(name);
   append(expansion, "#ifndef INCLUDED_%08x\n#line 1 \"%s\"\n", guard, name);

   /* A compiler takes a byte order mark only at the start of its input. */
   const size_t mark_B = strlen(BYTE_ORDER_MARK);
   char *rest = ralloc_strdup(expansion->context,
                              strncmp(text, BYTE_ORDER_MARK, mark_B) ? text : text + mark_B);
   for (unsigned number = 1; rest; number++) {
      const char *line = strsep(&rest, "\n");
      char word[256];
      if (sscanf(line, " # include \"%255[^\"]\"", word) == 1 ||
          (sscanf(line, " # include <%255[^>]>", word) == 1 && find_source(expansion, word))) {
         OPENCL_TRY(expand(expansion, word, depth + 1));
         append(expansion, "#line %u \"%s\"\n", number + 1, name);
      } else if (sscanf(line, " # pragma %255s", word) == 1 && !strcmp(word, "once")) {
         append(expansion, "#define INCLUDED_%08x\n", guard);
      } else {
         append(expansion, "%s\n", line);
      }
   }

   append(expansion, "#endif\n");
   return NULL;
}

const char *
opencl_expand_source(const struct opencl_source *sources, const char *name, void *context,
                     char **text)
{
   struct expansion expansion = {sources, context, ralloc_strdup(context, "")};
   OPENCL_TRY(expand(&expansion, name, 0));
   *text = expansion.text;
   return NULL;
}
