/* SPDX-License-Identifier: MIT */

#include "image.h"

#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/fail.h"
#include "base/files.h"
#include "util/format_srgb.h"
#include "util/u_math.h"

struct colour {
   uint8_t rgb[3];
};

struct canvas {
   uint32_t width, height;
   struct colour *pixels;
};

static struct canvas
canvas_create(const struct image *image)
{
   const size_t count = (size_t)image->width * image->height;
   return (struct canvas){image->width, image->height, ALLOCATE(struct colour, count)};
}

/* Frees the canvas. */
static void
canvas_save(struct canvas *canvas, const char *path)
{
   png_image png = {
      .version = PNG_IMAGE_VERSION,
      .width = canvas->width,
      .height = canvas->height,
      .format = PNG_FORMAT_RGB,
   };
   png_alloc_size_t size_B = PNG_IMAGE_PNG_SIZE_MAX(png);
   void *data = allocated(malloc(size_B));

   if (!png_image_write_to_memory(&png, data, &size_B, 0, canvas->pixels, 0, NULL))
      fail("%s: %s", path, png.message);
   write_file(path, data, size_B);
   free(data);
   free(canvas->pixels);
}

void
image_save(const struct image *image, bool is_light, const char *path)
{
   struct canvas canvas = canvas_create(image);

   for (uint32_t i = 0; i < image->width * image->height; i++) {
      for (unsigned c = 0; c < 3; c++) {
         const float value = image->pixels[i][c];
         canvas.pixels[i].rgb[c] =
            is_light ? util_format_linear_float_to_srgb_8unorm(value) : float_to_ubyte(value);
      }
   }
   canvas_save(&canvas, path);
}

/* From 0 to 1, ever lighter. */
static struct colour
heat_colour(float heat)
{
   static const float stops[][3] = {
      {8, 8, 40}, {80, 20, 120}, {190, 50, 90}, {250, 140, 20}, {255, 250, 180},
   };
   const float place = heat * (ARRAY_SIZE(stops) - 1);
   const unsigned below = MIN2(place, ARRAY_SIZE(stops) - 2);
   struct colour colour;

   for (unsigned c = 0; c < 3; c++)
      colour.rgb[c] =
         lroundf(stops[below][c] + (place - below) * (stops[below + 1][c] - stops[below][c]));
   return colour;
}

/* The scale lies along the bottom. It is laid out in dots, from the lower left corner. */
#define SCALE_MIN_SIZE 64
#define MARGIN_DOTS    3
#define BAR_DOTS       3
#define DIGIT_WIDTH    3
#define DIGIT_HEIGHT   5

static void
draw_dot(struct canvas *canvas, unsigned dot, unsigned x, unsigned y, struct colour colour)
{
   for (unsigned i = 0; i < dot * dot; i++) {
      const unsigned row = canvas->height - 1 - (y * dot + i / dot);
      canvas->pixels[row * canvas->width + x * dot + i % dot] = colour;
   }
}

/* Above a point of the bar, and shifted as far to the left as that point is to the right. */
static void
draw_label(struct canvas *canvas, unsigned dot, unsigned bar_length, float place, unsigned value)
{
   /* An octal digit a row, from the top. */
   static const uint16_t glyphs[10] = {075557, 026227, 071747, 071717, 055711,
                                       074717, 074757, 071111, 075757, 075717};
   char text[12];
   const unsigned width = snprintf(text, sizeof(text), "%u", value) * (DIGIT_WIDTH + 1) - 1;
   unsigned left = MARGIN_DOTS + place * (bar_length - width);

   for (const char *digit = text; *digit; digit++, left += DIGIT_WIDTH + 1) {
      for (unsigned bit = 0; bit < DIGIT_WIDTH * DIGIT_HEIGHT; bit++) {
         if (glyphs[*digit - '0'] & 1 << bit) {
            draw_dot(canvas, dot, left + DIGIT_WIDTH - 1 - bit % DIGIT_WIDTH,
                     MARGIN_DOTS + BAR_DOTS + 1 + bit / DIGIT_WIDTH,
                     (struct colour){{255, 255, 255}});
         }
      }
   }
}

static void
draw_scale(struct canvas *canvas, unsigned top)
{
   const unsigned dot = MAX2(MIN2(canvas->width, canvas->height) / (2 * SCALE_MIN_SIZE), 1);
   const unsigned length = canvas->width / dot - 2 * MARGIN_DOTS;

   for (unsigned y = MARGIN_DOTS - 1; y < MARGIN_DOTS + BAR_DOTS + DIGIT_HEIGHT + 2; y++) {
      for (unsigned x = 0; x < length + 2; x++) {
         const bool on_bar = y - MARGIN_DOTS < BAR_DOTS && x - 1 < length;
         draw_dot(canvas, dot, MARGIN_DOTS - 1 + x, y,
                  on_bar ? heat_colour((x - 1.0f) / (length - 1)) : (struct colour){0});
      }
   }
   for (unsigned half = 0; half <= 2; half++)
      draw_label(canvas, dot, length, half / 2.0f, half * top / 2);
}

unsigned
image_save_heat(const struct image *image, const char *path)
{
   const uint32_t count = image->width * image->height;
   struct canvas canvas = canvas_create(image);

   unsigned top = 10;
   for (uint32_t i = 0; i < count; i++)
      top = MAX2(top, 10 * ceilf(image->pixels[i][0] / 10));

   for (uint32_t i = 0; i < count; i++)
      canvas.pixels[i] = heat_colour(image->pixels[i][0] / top);
   if (MIN2(image->width, image->height) >= SCALE_MIN_SIZE)
      draw_scale(&canvas, top);

   canvas_save(&canvas, path);
   return top;
}
