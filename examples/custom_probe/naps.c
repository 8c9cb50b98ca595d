/* Regions counted by usage_probe.h. From the top of the checkout:
 *
 *   cc -O2 -I. -Iexamples/custom_probe -DHARNESS_PROBE_HEADER='"usage_probe.h"' \
 *      examples/custom_probe/naps.c harness/harness.c -o naps && ./naps
 */
#include <harness/harness.h>
#include <poll.h>
#include <stddef.h>

int main(void) {
  HARNESS_REGION("naps");
  for (int nap = 0; nap < 3; ++nap) poll(NULL, 0, 20);
  return 0;
}
