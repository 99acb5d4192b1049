// Applies a view's entries to materials.
#pragma once

#include "view/fields.h"
#include "view/names.h"

enum {
    VIEW_TEXTURE_LIMIT = 1024,    // each an image, wrapped in one way
    VIEW_NODE_NESTING_LIMIT = 64, // of nodes with overrides, one within another
};

// Changes resolved->materials[index], and adds the textures that it then needs.
bool overrides_apply(struct view_materials *resolved, uint32_t index, struct entry_match match,
                     const struct model *model, struct error *err);

// Gives the parts under nodes with `materials` their own, added to resolved->materials.
bool overrides_apply_to_nodes(struct view_materials *resolved, const struct view *view,
                              const struct scene *scene, struct error *err);

// The entry that would place a texture as the slot has it.
struct texture_entry overrides_placement(const struct texture_slot *slot);
