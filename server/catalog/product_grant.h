// What a caller's grant leaves of the catalog, and of a product's view. A NULL grant leaves all.
// No error tells of a name that the grant lacks. Any thread.
#pragma once

#include "access/grant.h"
#include "catalog/product_file.h"

// Whether a listing may show it.
bool grant_lists(const struct access_grant *grant, enum asset_kind kind, const char *name);

// That the grant has the scene, and that it exists.
bool grant_check_scene(const struct access_grant *grant, struct catalog *catalog, const char *scene,
                       struct error *err);

// The scene of a view that names none.
bool grant_first_scene(char scene[ASSET_NAME_BYTES], const struct access_grant *grant,
                       struct catalog *catalog, struct error *err);

// Whether the grant keeps its holder from anything in a view of a scene that it has.
bool grant_restricts(const struct access_grant *grant);

// The whole of what the caller has asked of that scene and its product.
bool grant_check_view(const struct access_grant *grant, struct catalog *catalog, const char *scene,
                      const struct product *product, const struct view *asked, struct error *err);

// The parsed paths that both allow, for cJSON_Delete; NULL if they allow all.
bool grant_editable(cJSON **paths, const struct access_grant *grant, const struct product *product,
                    struct error *err);
