/* spin(n) retires 2n + 1 instructions on every target: n turns of two, and a return. */
#ifndef SPIN_H
#define SPIN_H

#ifdef __cplusplus
extern "C" {
#endif
void spin(unsigned long turns);
#ifdef __cplusplus
}
#endif

#endif
