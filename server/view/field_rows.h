// How the rows of the table of fields are written.
#pragma once

#include "view/fields.h"

#define NUMBER(value) .fallback = {.type = cJSON_Number, .valuedouble = (value)}
#define TEXT(value) .fallback = {.type = cJSON_String, .valuestring = (value)}
#define RANGE(low, high) .min = (low), .max = (high)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

#define CONTROL(...) .control = {.title = __VA_ARGS__}
#define SLIDER(low, high) .min = (low), .max = (high)
#define LOG_SLIDER(low, high) SLIDER(low, high), .is_log = true
#define LENGTH .unit = "length", .in_radii = true
#define DEGREES .unit = "deg"
#define ONE_TURN DEGREES, SLIDER(-180, 180)
#define FOR_TYPES(...) .types = ((const char *const[]){__VA_ARGS__, NULL})

// Where a value goes, the right needed to change it, and what changing it does.
#define STORED(type, member, needed, outcome)                                                      \
    .offset = offsetof(type, member), .right = (needed), .effect = (outcome)
#define RESTARTS(member, needed) STORED(struct view, member, needed, VIEW_RESTARTED)
#define REDISPLAYS(member, needed) STORED(struct view, member, needed, VIEW_REDISPLAYED)

// The cube of this length still fits in a float.
#define LENGTH_LIMIT 1e12
#define ANY_COORDINATE RANGE(-LENGTH_LIMIT, LENGTH_LIMIT)
#define ANY_LENGTH RANGE(1 / LENGTH_LIMIT, LENGTH_LIMIT)
#define ANY_ANGLE RANGE(-1e6, 1e6)

// The members of an entry of `materials`, `nodes`, `lights`, `decals` and `hotspots`.
extern const struct field view_material_fields[], view_node_fields[], view_light_fields[],
    view_decal_fields[], view_hotspot_fields[];
