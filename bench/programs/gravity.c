// gravity STEPS: moves bodies under their mutual attraction. Scalar doubles, roots and divisions.

#include <math.h>

#include "bench/programs/bench.h"

#define BODIES 64

typedef struct {
  double position[3];
  double velocity[3];
} Body;

static Body bodies[BODIES];
static const double kTimeStep = 1e-3;
static const double kSoftening = 1e-2;

static void attract(Body* first, Body* second) {
  double offset[3];
  double square = kSoftening;
  for (int axis = 0; axis < 3; ++axis) {
    offset[axis] = second->position[axis] - first->position[axis];
    square += offset[axis] * offset[axis];
  }
  const double pull = kTimeStep / (square * sqrt(square));
  for (int axis = 0; axis < 3; ++axis) {
    first->velocity[axis] += pull * offset[axis];
    second->velocity[axis] -= pull * offset[axis];
  }
}

static void step(void) {
  for (int i = 0; i < BODIES; ++i) {
    for (int j = i + 1; j < BODIES; ++j) attract(&bodies[i], &bodies[j]);
    for (int axis = 0; axis < 3; ++axis) {
      bodies[i].position[axis] += kTimeStep * bodies[i].velocity[axis];
    }
  }
}

int main(int argc, char** argv) {
  const long steps = positive_argument(argc, argv, 1);
  uint64_t state = 1;
  for (int i = 0; i < BODIES; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      bodies[i].position[axis] = (double)(next_random(&state) % 1000) / 100;
    }
  }
  for (long i = 0; i < steps; ++i) step();
  printf("%.17g\n", bodies[0].position[0]);
  return 0;
}
