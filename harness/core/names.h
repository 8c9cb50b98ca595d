/* How the macros hand over a name that is known only at run time.
 *
 * Each thread or task has a stack of such regions. HARNESS_GIVE_NAME puts one on it, the begin
 * goes through HARNESS_NAMED_SITE, and HARNESS_CALL_END_NAMED takes it off. An exact engine keeps
 * the same stack, from the markers. */
#ifndef HARNESS_CORE_NAMES_H
#define HARNESS_CORE_NAMES_H

#include "abi.h"
#include "bare_calls.h"
#include "message.h"

/* A `size` that stands for "up to the first zero byte", which harness then looks for unseen. */
#define HARNESS_C_STRING SIZE_MAX

typedef struct HarnessGivenName {
  const char* bytes;
  size_t size;
} HarnessGivenName;

/* NOLINTBEGIN(modernize-use-nullptr) */

#ifdef __cplusplus
extern "C++" {
template <typename Text>
HARNESS_INLINE auto harness_name_of(const Text& text)
    -> decltype(static_cast<void>(text.data()), HarnessGivenName()) {
  return {text.data(), static_cast<size_t>(text.size())};
}
#endif
HARNESS_INLINE HarnessGivenName harness_name_of(const char* text) {
  HarnessGivenName name;
  name.bytes = text;
  name.size = HARNESS_C_STRING;
  return name;
}
#ifdef __cplusplus
}
#endif

/* Finds the size, and puts HARNESS_UNNAMED in the place of a null or empty name. The size becomes 0
 * if the name is too long or has a zero byte, so that its call is dropped. */
HARNESS_INLINE void harness_check_name(HarnessGivenName* name) {
  size_t size = 0;
  while (name->bytes && size < name->size && size <= HARNESS_MAX_NAME && name->bytes[size]) ++size;
  if (name->bytes && size != name->size && name->size != HARNESS_C_STRING) {
    name->size = 0;
  } else if (size == 0) {
    name->bytes = HARNESS_UNNAMED;
    name->size = sizeof HARNESS_UNNAMED - 1;
  } else {
    name->size = size <= HARNESS_MAX_NAME ? size : 0;
  }
}

/* NOLINTEND(modernize-use-nullptr) */

HARNESS_IF_USED void harness_tell_engine(const char* bytes, size_t size) {
  HarnessGivenName name;
  name.bytes = bytes;
  name.size = size;
  harness_check_name(&name);
  harness_send_bytes(name.bytes, name.size);
}

#if HARNESS_HAS_RUNTIME

HARNESS_INLINE HarnessSite* harness_give_name(HarnessGivenName name) {
  HARNESS_MARK(HARNESS_MARKER_PAUSE, "");
  HarnessSite* const site = harness_push_name(name.bytes, name.size);
  HARNESS_MARK(HARNESS_MARKER_NEXT, "");
  return site;
}
#define HARNESS_GIVE_NAME(name) HarnessSite* const harness_named_site = harness_give_name(name)
#define HARNESS_NAMED_SITE (*harness_named_site)
#define HARNESS_CALL_END_NAMED() harness_commit_named(harness_stop())

#elif HARNESS_HAS_BARE_RUNTIME

#ifdef __cplusplus
extern "C" {
#endif
/* The sites of all such regions. The runtime has them only if it has room for names, and the
 * symbols are named so that the linker's error says so. */
extern __attribute__((visibility("hidden"))) HarnessBareSite
    harness_naming_site __asm__("harness_c_needs_HARNESS_NAME_BYTES");
extern __attribute__((visibility("hidden"))) HarnessBareSite
    harness_named_site __asm__("harness_c_needs_HARNESS_NAME_BYTES_too");
#ifdef __cplusplus
}
#define HARNESS_ADDRESS(pointer) reinterpret_cast<uintptr_t>(pointer)
#else
#define HARNESS_ADDRESS(pointer) ((uintptr_t)(pointer))
#endif

/* It goes in as a count of items, whose way is calibrated. The runtime tells an engine while the
 * probe is paused, unless it has no sink or may not run here. */
HARNESS_INLINE void harness_give_name(HarnessGivenName name) {
  char is_told = 0;
  HARNESS_ARGUMENT(uintptr_t, low, 1) = HARNESS_ADDRESS(&name);
  HARNESS_ARGUMENT(uintptr_t, high, 2) = HARNESS_ADDRESS(&is_told);
  __asm__ __volatile__("" : "+r"(low), "+r"(high));
  HARNESS_MARK(HARNESS_MARKER_PAUSE, "");
  HARNESS_CALL_WITH_ITEMS(harness_naming_site, low, high);
  if (!is_told) harness_tell_engine(name.bytes, name.size);
  HARNESS_MARK(HARNESS_MARKER_NEXT, "");
}
#define HARNESS_GIVE_NAME(name) harness_give_name(name)
#define HARNESS_NAMED_SITE harness_named_site
#define HARNESS_CALL_END_NAMED() HARNESS_CALL_END(harness_named_site)

#else

HARNESS_INLINE void harness_give_name(HarnessGivenName name) {
  HARNESS_MARK(HARNESS_MARKER_PAUSE, "");
  harness_tell_engine(name.bytes, name.size);
  HARNESS_MARK(HARNESS_MARKER_NEXT, "");
}
#define HARNESS_GIVE_NAME(name) harness_give_name(name)
#define HARNESS_CALL_END_NAMED() (void)0

#endif

#endif
