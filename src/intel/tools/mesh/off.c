/* SPDX-License-Identifier: MIT */

/* The header is [ST][C][N][4][n]OFF or absent. 4 means homogeneous; n, that dimensions follow. */

#include "mesh_reader.h"

/* It may be on the next line. */
static double
read_count(struct statements *file)
{
   if (!*read_name(file) && !next_record(file))
      refuse(file, "is truncated: its header does not end");
   return read_number(file, UNSIGNED_INTEGER);
}

void
mesh_read_off(struct mesh_reader *reader)
{
   struct statements *file = &reader->file;
   require_record(file, 0, 1);

   char *letters = file->operands, *keyword = letters + strspn(letters, "STCN4stcn");
   const bool named = starts_with(keyword, "OFF");
   const bool homogeneous = named && memchr(letters, '4', keyword - letters);
   const bool with_n = named && keyword > letters && keyword[-1] == 'n';

   file->operands = named ? keyword + strlen("OFF") : letters;
   if (starts_with(read_name(file), "BINARY"))
      refuse(file, "is binary OFF, and only the text form is read");

   /* In noff the n may have been an N. A number of dimensions is small, and ends its line. */
   const double first = read_count(file);
   const bool dimensioned = with_n && (*keyword == 'O' || (first <= 3 && !*read_name(file)));
   const double dimensions = dimensioned ? first : 3;
   const double vertices = dimensioned ? read_count(file) : first, faces = read_count(file);
   const bool has_edges = *read_name(file) && read_count(file) > 0;
   if (dimensions < 2 || dimensions > 3)
      refuse(file, "has %.0f dimensions", dimensions);

   for (uint32_t i = 0; i < vertices; i++) {
      float position[3] = {0};
      require_record(file, i, vertices);
      for (unsigned axis = 0; axis < dimensions; axis++)
         position[axis] = (float)read_number(file, ANY_NUMBER);

      const float w = homogeneous ? (float)read_number(file, ANY_NUMBER) : 1;
      mesh_add_vertex(reader, (float[]){position[0] / w, position[1] / w, position[2] / w});
   }

   for (uint32_t i = 0; i < faces; i++) {
      require_record(file, i, faces);
      const double corners = read_number(file, UNSIGNED_INTEGER);
      for (uint32_t j = 0; j < corners; j++)
         mesh_add_corner(reader, read_number(file, UNSIGNED_INTEGER), 0, vertices);
      mesh_end_face(reader);
   }
   require_no_more_records(file, has_edges ? 3 : 0); /* an edge is shorter than a face */
}
