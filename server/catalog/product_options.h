// A product's option groups and its rules. A selection is {group: choice}.
#pragma once

#include "catalog/library.h"

// The `options` of a checked product file, with what it takes from libraries. Each group then has a
// `default` and its `choices` by name, and each `material` is an entry of a view's `materials`.
// Checks the rules' names, and that they allow the defaults. Errors name the key. NULL on failure.
cJSON *options_expand(const cJSON *product, const struct libraries *libraries, struct error *err);

// The same for one group, but it need not be aimed at a model's materials.
cJSON *options_expand_group(const cJSON *given, const struct libraries *libraries,
                            const struct trail *trail, struct error *err);

// A choice for every group: the one asked for, or else the first that sets the `variant` asked
// for, or else the default. Fails on an unknown name, or one that a rule excludes.
cJSON *options_select(const cJSON *groups, const cJSON *rules, const cJSON *asked,
                      const char *variant, struct error *err);

// The first rule that excludes a selection, which may lack some groups; or NULL.
const cJSON *options_broken_rule(const cJSON *rules, const cJSON *selection);

// Lays what a choice of the group changes over a view.
bool options_apply_choice(cJSON *view, const cJSON *group, const cJSON *choice, struct error *err);

// The members of a value that is one name or a list of them.
#define NAMES_EACH(name, names)                                                                    \
    for (const cJSON *name = cJSON_IsString(names) ? (names) : json_first(names); (name) != NULL;  \
         (name) = (name) == (names) ? NULL : (name)->next)

// As offer_neighbours and offer_combinations.
cJSON *options_neighbours(const cJSON *groups, const cJSON *rules, const cJSON *selection,
                          size_t limit, struct error *err);
cJSON *options_combinations(const cJSON *groups, const cJSON *rules, const cJSON *fixed,
                            struct error *err);
