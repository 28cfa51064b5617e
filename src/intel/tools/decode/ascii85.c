/* SPDX-License-Identifier: MIT */

#include "ascii85.h"

#include "base/fail.h"

#define CHUNK_DWORDS 4096

void
ascii85_start(struct ascii85 *decoder, bool compressed, size_t limit_B)
{
   *decoder = (struct ascii85){.compressed = compressed, .limit_B = limit_B};
   if (compressed && inflateInit(&decoder->stream) != Z_OK)
      fail("out of memory");
}

static void
keep(struct ascii85 *decoder, const void *data, size_t size_B)
{
   if (size_B > decoder->limit_B - decoder->bytes.size) {
      size_B = decoder->limit_B - decoder->bytes.size;
      decoder->status = ASCII85_TOO_LARGE;
   }
   if (size_B)
      memcpy(allocated(util_dynarray_grow_bytes(&decoder->bytes, size_B, 1)), data, size_B);
}

static void
add_dwords(struct ascii85 *decoder, uint32_t *dwords, unsigned count)
{
   if (!decoder->compressed) {
      keep(decoder, dwords, count * sizeof(uint32_t));
      return;
   }

   z_stream *stream = &decoder->stream;
   stream->next_in = (Bytef *)dwords;
   stream->avail_in = count * sizeof(uint32_t);
   while (decoder->status == ASCII85_OK && !decoder->stream_ended) {
      uint32_t output[CHUNK_DWORDS];
      stream->next_out = (Bytef *)output;
      stream->avail_out = sizeof(output);
      const int result = inflate(stream, Z_NO_FLUSH);
      keep(decoder, output, sizeof(output) - stream->avail_out);

      if (result == Z_BUF_ERROR)
         break; /* It needs the next piece. */
      if (result == Z_STREAM_END)
         decoder->stream_ended = true;
      else if (result != Z_OK)
         decoder->status = ASCII85_DAMAGED;
   }
}

void
ascii85_add(struct ascii85 *decoder, const char *text)
{
   uint32_t dwords[CHUNK_DWORDS];
   unsigned count = 0;

   for (; decoder->status == ASCII85_OK; text++) {
      if (*text == 'z' && decoder->digits == 0) {
         dwords[count++] = 0;
      } else if (*text >= '!' && *text <= 'u') {
         decoder->dword = decoder->dword * 85 + (*text - '!');
         if (++decoder->digits == 5) {
            dwords[count++] = decoder->dword;
            decoder->dword = decoder->digits = 0;
         }
      } else {
         break;
      }

      if (count == CHUNK_DWORDS) {
         add_dwords(decoder, dwords, count);
         count = 0;
      }
   }
   add_dwords(decoder, dwords, count);

   if (decoder->status == ASCII85_OK && text[strspn(text, " \t\r\n")])
      decoder->status = ASCII85_DAMAGED;
}

void
ascii85_finish(struct ascii85 *decoder)
{
   const bool cut_short = decoder->compressed ? !decoder->stream_ended : decoder->digits != 0;
   if (cut_short && decoder->status == ASCII85_OK)
      decoder->status = ASCII85_DAMAGED;
   if (decoder->compressed)
      inflateEnd(&decoder->stream);
   util_dynarray_trim(&decoder->bytes);
}
