// The table that declares every field of a view. Checking, defaults, rights, restarts, hashes and
// the JSON Schema all come from it.
#pragma once

#include "view/view.h"

// With the C type that each is stored as.
enum field_type {
    FIELD_GROUP,      // an object of `members`
    FIELD_MAP,        // an object whose keys are names, each with an object of `members`
    FIELD_NAMES,      // an object whose keys are names, each with a name; it is not stored
    FIELD_FLOAT,      // float
    FIELD_DOUBLE,     // double
    FIELD_INTEGER,    // uint32_t
    FIELD_BOOLEAN,    // uint32_t
    FIELD_POINT,      // double[3]
    FIELD_PAIR,       // vec2; one number stands for both
    FIELD_REGION,     // vec4: two corners, the lesser first
    FIELD_COLOR,      // vec3
    FIELD_NAME,       // const char *
    FIELD_CHOICE,     // an enum in the order of `choices`
    FIELD_BACKGROUND, // struct view_background: a colour, or one of `choices`
    FIELD_TEXTURE,    // false, a name, or an object of `members`; it fills a material's `slot`
};

// The `offset` of a value that is only read from the document.
#define FIELD_UNSTORED SIZE_MAX

// What a user interface needs to make a control for a field. All but the title may be left out.
struct control {
    const char *title, *group, *unit;
    double min, max;          // of a slider: the part of the range that is usually wanted
    bool is_log;              // equal steps of the slider are equal ratios
    bool in_radii;            // `min` and `max` are multiples of the model's radius
    const char *names;        // the kind of thing that a name, or a map's key, stands for
    const char *const *types; // of the lights that heed it, ended by NULL
};

struct field {
    const char *key;
    enum field_type type;
    const char *description;
    const struct field *members; // ended by a zeroed row
    struct control control;

    int entry_limit;  // of a map
    bool keeps_empty; // an entry counts even with no members, so the map has a right and an effect

    // The rest is for fields that hold a value.
    size_t offset; // into struct view; in a map, into struct material or one of the entries below
    enum view_right right;
    enum view_effect effect;    // of changing its value
    double min, max;            // of a number, or of each component
    bool or_zero;               // 0 is allowed too
    const char *const *choices; // ended by NULL
    uint32_t slot;
    cJSON fallback;        // the default; zeroed where the scene decides
    const char *yields_to; // a key beside it: while that is set, the scene decides the default
};

// An entry of `nodes`.
struct node_entry {
    struct node_edit edit;
    uint32_t visible; // or NO_INDEX
    uint32_t isolated;
};

enum light_shape { SHAPE_RECTANGLE, SHAPE_DISC, SHAPE_SPHERE, SHAPE_SPOT, SHAPE_SUN };

// An entry of `lights`.
struct light_entry {
    uint32_t shape; // or NO_INDEX
    double target[3];
    struct lamp lamp;
};

// An entry of `decals`.
struct decal_entry {
    const char *node;
    struct view_decal decal;
};

// An entry of `hotspots`.
struct hotspot_entry {
    const char *node;
    struct hotspot hotspot;
};

// A texture given as an object.
struct texture_entry {
    const char *image;
    vec2 offset, scale, size_m;
    float rotation_deg;
    uint32_t uv_set;
    uint32_t wrap; // or NO_INDEX
};

// Whether the field's JSON is an object of members or of entries, rather than one value.
static inline bool field_is_object(const struct field *field, const cJSON *json)
{
    return field->type == FIELD_TEXTURE ? cJSON_IsObject(json)
                                        : field->members || field->type == FIELD_NAMES;
}

// The whole document, as a group.
extern const struct field view_root;

// NULL if the group or map has no such member.
const struct field *view_field_member(const struct field *parent, const char *key);

// The name that errors and the schema give to one right.
const char *view_right_name(enum view_right right);
