// Matches a view's names to a model's things. A name reaches all that bear it, and "#3" the fourth.
#pragma once

#include "view/view.h"

// The things of one kind in a model: an array of structs, each with a name that may be NULL.
struct named {
    const char *kind; // for errors
    uint32_t count;
    const void *items;
    size_t item_size, name_offset;
};

#define NAMED(kind, items, count)                                                                  \
    ((struct named){kind, count, items, sizeof *(items), offsetof(__typeof__(*(items)), name)})

bool name_is_index(const char *name);

bool named_reaches(struct named things, const char *name, uint32_t index);

// The first thing that a name reaches, or NO_INDEX for a NULL name. Fails, with the nearest name,
// if it reaches none.
bool named_find(uint32_t *index, struct named things, const char *name, struct error *err);

// Reports a name that reaches nothing. False.
bool named_fail(struct named things, const char *name, struct error *err);

// The entries of one of a view's maps, in the order of their keys.
struct entry_list {
    uint32_t count;
    struct listed_entry {
        const cJSON *json;
        bool reached;
    } * items; // for free()
};

// `parent` may be NULL, or lack the map.
bool entry_list_create(struct entry_list *list, const cJSON *parent, const char *key,
                       struct error *err);

// What applies to one thing: the entry by its name and then, being the more particular, the one by
// its index. Either may be NULL.
struct entry_match {
    const cJSON *entries[2];
    uint32_t places[2]; // in the list
};

// Each marks what it finds as reached. The first two give NULL for no entry, or no name.
const cJSON *entry_list_reach(struct entry_list *list, const char *name);
const cJSON *entry_list_reach_index(struct entry_list *list, uint32_t index);
struct entry_match entry_list_match(struct entry_list *list, struct named things, uint32_t index);

// Fails, as named_find does, if an entry has not been reached.
bool entry_list_check(const struct entry_list *list, struct named things, struct error *err);
