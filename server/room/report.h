// A room's notes as one HTML file that loads nothing. Any thread.
#pragma once

#include <cjson/cJSON.h>
#include <stdio.h>

#include "base/memory.h"

struct report_picture {
    struct bytes jpeg;    // empty if there is none
    const char *excuse;   // why not
    const cJSON *hotspot; // where the note points, as a still describes it; or NULL
};

// In this order, with `state` and its notes as protocol/rooms.md has them.
void report_begin(FILE *file, const cJSON *state);
void report_note(FILE *file, int number, const cJSON *note, struct report_picture picture);
void report_end(FILE *file);
