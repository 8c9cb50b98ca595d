/* Writes a picture as PNG and as JPEG, and reads both back. */
#include <stdio.h>
#include <string.h>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { Side = 48, Colours = 3 };

static unsigned char pixels[Side * Side * Colours];
static unsigned char file[sizeof pixels * 2];
static int file_size;

static void append(void* unused, void* bytes, int size) {
  (void)unused;
  memcpy(file + file_size, bytes, (size_t)size);
  file_size += size;
}

static void read_back(const char* kind) {
  int width = 0;
  int height = 0;
  unsigned char* const read =
      stbi_load_from_memory(file, file_size, &width, &height, NULL, Colours);
  unsigned sum = 0;
  for (int index = 0; index < width * height * Colours; ++index) sum = sum * 31 + read[index];
  printf("%s: %d bytes, %d by %d, sum %u\n", kind, file_size, width, height, sum);
  stbi_image_free(read);
  file_size = 0;
}

int main(void) {
  for (unsigned index = 0; index < sizeof pixels; ++index)
    pixels[index] = (unsigned char)(index * index / 97);
  stbi_write_png_to_func(append, NULL, Side, Side, Colours, pixels, 0);
  read_back("png");
  stbi_write_jpg_to_func(append, NULL, Side, Side, Colours, pixels, 80);
  read_back("jpeg");
  return 0;
}
