/* SPDX-License-Identifier: MIT */

#include "base/fail.h"
#include "mesh_reader.h"
#include "util/u_math.h"

static const struct type {
   const char *name, *sized_name;
   unsigned size_B;
   enum number_form form;
} types[] = {
   {"char", "int8", 1, INTEGER},        {"uchar", "uint8", 1, UNSIGNED_INTEGER},
   {"short", "int16", 2, INTEGER},      {"ushort", "uint16", 2, UNSIGNED_INTEGER},
   {"int", "int32", 4, INTEGER},        {"uint", "uint32", 4, UNSIGNED_INTEGER},
   {"int64", "int64", 8, INTEGER},      {"uint64", "uint64", 8, UNSIGNED_INTEGER},
   {"float", "float32", 4, ANY_NUMBER}, {"double", "float64", 8, ANY_NUMBER},
};

enum role {
   X,
   Y,
   Z,
   CORNERS,
   IGNORED
};

struct property {
   const struct type *length, *value; /* only a list has a length */
   enum role role;
};

struct element {
   bool vertices, faces, strips;
   double count;
   struct util_dynarray properties;
   unsigned roles; /* a bit for each that a property has */
};

struct ply {
   struct mesh_reader *reader;
   struct statements *file;
   struct util_dynarray elements;
   double vertex_count, strip[2]; /* a strip's last two corners */
   uint64_t strip_length;
   bool binary, big_endian;
};

/* From the keyword, which then moves on. */
static const struct type *
read_type(struct statements *file)
{
   for (unsigned i = 0; file->keyword && i < ARRAY_SIZE(types); i++) {
      if (keyword_is(file, types[i].name) || keyword_is(file, types[i].sized_name)) {
         next_keyword(file);
         return &types[i];
      }
   }
   refuse(file, "a property has the unknown type '%.40s'", file->keyword ? file->keyword : "");
}

/* Of the property whose name is the keyword. */
static enum role
role_of(const struct statements *file, const struct element *element, bool is_list)
{
   static const char *const axes[] = {"x", "y", "z"};

   if (is_list) {
      const bool has_corners = element->faces || element->strips;
      return has_corners && starts_with(file->keyword, "vertex_ind") ? CORNERS : IGNORED;
   }
   for (enum role axis = X; element->vertices && axis <= Z; axis++) {
      if (keyword_is(file, axes[axis]))
         return axis;
   }
   return IGNORED;
}

static void
read_property(struct statements *file, struct element *element)
{
   const bool is_list = next_keyword(file) && keyword_is(file, "list");
   struct property property = {0};

   if (is_list) {
      next_keyword(file);
      property.length = read_type(file);
   }
   property.value = read_type(file);
   if (!element || !file->keyword)
      refuse(file, "a property has no %s", element ? "name" : "element");

   property.role = role_of(file, element, is_list);
   if (property.role != IGNORED && (element->roles & BITFIELD_BIT(property.role)))
      refuse(file, "an element has the property '%.40s' twice", file->keyword);

   element->roles |= BITFIELD_BIT(property.role);
   *APPEND(&element->properties, struct property) = property;
}

static void
read_format(struct ply *ply, struct statements *file)
{
   if (!next_keyword(file))
      return;

   ply->big_endian = keyword_is(file, "binary_big_endian");
   ply->binary = ply->big_endian || keyword_is(file, "binary_little_endian");
   if (!ply->binary && !keyword_is(file, "ascii"))
      refuse(file, "has the unknown format '%.40s'", file->keyword);
}

static struct element *
read_element(struct ply *ply, struct statements *file)
{
   const char *name = required_operand(file);
   struct element *element = APPEND(&ply->elements, struct element);

   *element = (struct element){
      .vertices = strcasecmp(name, "vertex") == 0,
      .faces = strcasecmp(name, "face") == 0,
      .strips = strcasecmp(name, "tristrips") == 0,
      .count = read_number(file, UNSIGNED_INTEGER),
      .properties.mem_ctx = ply->reader,
   };
   if (element->vertices && ply->vertex_count)
      refuse(file, "has a second element of vertices");
   if (element->vertices)
      ply->vertex_count = element->count;
   return element;
}

/* Lines of other kinds are remarks, whether they say so or not. */
static void
read_header(struct ply *ply, struct statements *file)
{
   struct element *element = NULL;

   for (;;) {
      if (!next_statement(file))
         refuse(file, "is truncated: its header does not end");

      if (keyword_is(file, "end_header"))
         break;
      if (keyword_is(file, "format"))
         read_format(ply, file);
      else if (keyword_is(file, "element"))
         element = read_element(ply, file);
      else if (keyword_is(file, "property"))
         read_property(file, element);
   }

   if (!element)
      refuse(file, "has no elements");
}

/* Text that is not needed may be anything. */
static double
read_value(const struct ply *ply, const struct type *type, bool needed)
{
   struct statements *file = ply->file;
   if (!ply->binary && needed)
      return read_number(file, type->form);
   if (!ply->binary) {
      required_operand(file);
      return 0;
   }
   if (ply->reader->content + ply->reader->size_B - file->rest < type->size_B)
      refuse(file, "is truncated: it has fewer records than its header counts");

   uint64_t bits = 0;
   for (unsigned i = 0; i < type->size_B; i++)
      bits = bits << 8 | (uint8_t)file->rest[ply->big_endian ? i : type->size_B - 1 - i];
   file->rest += type->size_B;

   if (type->form == ANY_NUMBER)
      return type->size_B == sizeof(float) ? uif(bits) : (union di){.ui = bits}.d;
   return type->form == INTEGER ? (double)util_sign_extend(bits, 8 * type->size_B) : (double)bits;
}

/* -1 starts another strip. Every second triangle is turned over. */
static void
extend_strip(struct ply *ply, double index)
{
   for (unsigned i = 0; index != -1 && ply->strip_length >= 2 && i < 3; i++)
      mesh_add_corner(ply->reader, i < 2 ? ply->strip[i] : index, 0, ply->vertex_count);
   mesh_end_face(ply->reader);
   ply->strip[ply->strip_length % 2] = index;
   ply->strip_length = index == -1 ? 0 : ply->strip_length + 1;
}

static void
read_record(struct ply *ply, const struct element *element)
{
   float position[3] = {0};

   util_dynarray_foreach(&element->properties, struct property, property) {
      const double length = property->length ? read_value(ply, property->length, true) : 1;
      if (!(length >= 0 && length <= UINT32_MAX) || length != (uint32_t)length)
         refuse(ply->file, "a list has the length %.15g", length);

      for (uint32_t i = 0; i < length; i++) {
         const double value = read_value(ply, property->value, property->role != IGNORED);
         if (property->role <= Z)
            position[property->role] = (float)value;
         else if (property->role == CORNERS && element->strips)
            extend_strip(ply, value);
         else if (property->role == CORNERS)
            mesh_add_corner(ply->reader, value, 0, ply->vertex_count);
      }
   }
   if (element->vertices)
      mesh_add_vertex(ply->reader, position);
   mesh_end_face(ply->reader);
   ply->strip_length = 0;
}

void
mesh_read_ply(struct mesh_reader *reader)
{
   struct statements *file = &reader->file;
   struct ply ply = {reader, file, {.mem_ctx = reader}};

   read_header(&ply, file);
   file->line = ply.binary ? 0 : file->line;

   util_dynarray_foreach(&ply.elements, struct element, element) {
      const bool flat = element->roles == BITFIELD_MASK(Z);
      if (element->count && element->vertices && !flat && (~element->roles & BITFIELD_MASK(Z + 1)))
         fail("%s: its vertices lack one of the properties x, y and z", file->path);
      if (element->count && (element->faces || element->strips) &&
          !(element->roles & BITFIELD_BIT(CORNERS)))
         fail("%s: its faces lack the list property vertex_indices", file->path);

      for (uint64_t i = 0; element->roles && (double)i < element->count; i++) {
         if (!ply.binary)
            require_record(file, (double)i, element->count);
         read_record(&ply, element);
      }
   }

   /* Some programs pad binary data, or end it like a line. */
   for (; ply.binary && file->rest < reader->content + reader->size_B; file->rest++) {
      if (!strchr(BLANKS "\r\n", *file->rest))
         refuse(file, "has more records than its header counts");
   }
   require_no_more_records(file, 0);
}
