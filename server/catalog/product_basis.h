// What a product makes of the scene, options and variant that are asked for. It is shared by the
// offers that follow one another while those stay, so that moving the camera looks nothing up.
#pragma once

#include "catalog/product_file.h"

struct basis {
    atomic_uint references;
    uint64_t generation; // the catalog's, from before anything was looked up
    char *scene;
    const struct document *held;
    const struct product *product; // never NULL: a scene with no file has an empty one
    cJSON *groups;

    // From basis_choose.
    cJSON *selection;
    cJSON *view; // the product's default under the choices and the variant
};

// NULL on failure.
struct basis *basis_create(struct catalog *catalog, const char *scene, bool uses_product,
                           struct stage_listener listener, struct error *err);

// Completes it, once.
bool basis_choose(struct basis *basis, const struct view *asked, struct error *err);

// Whether it also serves the view that this patch makes.
bool basis_serves(const struct basis *basis, struct catalog *catalog, const cJSON *patch);

// Adds to `removals` a null for each option and camera in `asked` that the product has withdrawn
// since `old`, and for a visitor all that is no longer editable.
bool basis_list_withdrawn(cJSON *removals, const struct basis *basis, const struct basis *old,
                          const struct view *asked, bool is_visitor, struct error *err);

struct basis *basis_retain(struct basis *basis);
void basis_release(struct basis *basis); // accepts NULL

// One of the product file's keys, or NULL.
static inline const cJSON *basis_member(const struct basis *basis, const char *key)
{
    return json_member(basis->product->document, key);
}
