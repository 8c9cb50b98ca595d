/* The runtime of the probes that `harness instrument` adds. That command compiles it for each
 * image, with the sizes that the image needs. */
#include "../../core/environment.h"

#if HARNESS_ON_LINUX
#include "process.h"
#else
#include "bare.h"
#endif
