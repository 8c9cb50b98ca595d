/* Lists of events, as HARNESS_EVENTS holds them: NAME or NAME=CODE, between commas. */
#ifndef HARNESS_RUNTIME_LINUX_EVENT_LIST_H
#define HARNESS_RUNTIME_LINUX_EVENT_LIST_H

#include <stdlib.h>
#include <string.h>

#include "../../core/probe.h"

typedef struct HarnessEventList {
  char* text; /* the events point into it */
  HarnessEvent* events;
  unsigned count;
} HarnessEventList;

/* `harness stat` writes a comma or an equals sign in a name as %2c or %3d. */
HARNESS_LOCAL void harness_unescape(char* name) {
  char* to = name;
  for (; *name != '\0'; ++name, ++to) {
    *to = *name;
    if (*name != '%' || strspn(name + 1, "0123456789abcdef") < 2) continue;
    const char digits[3] = {name[1], name[2], '\0'};
    *to = (char)strtol(digits, NULL, 16);
    name += 2;
  }
  *to = '\0';
}

HARNESS_LOCAL void harness_list_event(HarnessEventList* list, char* name) {
  char* const code = strchr(name, '=');
  if (code != NULL) *code = '\0';
  harness_unescape(name);
  for (unsigned index = 0; index < list->count; ++index) {
    if (strcmp(list->events[index].name, name) == 0) return;
  }
  list->events[list->count].name = name;
  list->events[list->count++].code = code != NULL ? code + 1 : NULL;
}

/* The list is empty if memory has run out. Braces are passed over: all events form one group. */
HARNESS_LOCAL HarnessEventList harness_parse_events(const char* text) {
  static const char separators[] = ",{} \t\r\n";
  HarnessEventList list = {strdup(text), NULL, 0};
  list.events = (HarnessEvent*)calloc(strlen(text) / 2 + 1, sizeof(HarnessEvent));
  if (list.text == NULL || list.events == NULL) return list;
  char* rest = NULL;
  for (char* name = strtok_r(list.text, separators, &rest); name != NULL;
       name = strtok_r(NULL, separators, &rest)) {
    harness_list_event(&list, name);
  }
  return list;
}

HARNESS_LOCAL void harness_free_events(HarnessEventList* list) {
  free(list->text);
  free(list->events);
}

/* The user's list, or else the probe's. */
HARNESS_LOCAL const char* harness_default_events(void) {
  const char* const chosen = getenv("HARNESS_EVENTS");
  return chosen != NULL && *chosen != '\0' ? chosen : HARNESS_PROBE_EVENTS;
}

#endif
