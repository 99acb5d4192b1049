// What a caller asks to see, and what the scene's product file and the libraries make of it. The
// one way in for sessions, stills and the command line. Any thread.
#pragma once

#include "access/grant.h"
#include "catalog/catalog.h"
#include "view/view.h"

// Immutable, and may be moved by assignment. Zero is empty. The catalog must outlive it.
struct offer {
    struct view asked; // what the caller has said: patches apply to it
    struct view shown; // for shot_create: always with `scene`, never with `options` or a library

    struct basis *basis;
    struct camera_fit {
        uint64_t key; // 0 until a camera has needed it
        struct pose_bounds framing;
    } fit;
    bool is_confined; // by its caller's grant
};

struct offer_terms {
    struct catalog *catalog;
    uvec2 size;      // of the picture, since the automatic camera is limited too
    uint32_t rights; // as for view_patch
    bool is_visitor; // bound by the product's `editable`
    struct stage_listener listener;
    const struct access_grant *grant; // borrowed for the call; NULL for one who is bound by none
};

// Applies a patch, whole or not at all; on failure *next is empty. A NULL or empty `current` opens
// a view. A NULL patch only resolves again, after a resize or a change in the catalog; what a new
// product file no longer offers is then dropped from `asked`. change->effect compares the two
// `shown`. It may load the product's files and its model; after that it takes microseconds.
bool offer_patch(struct offer *next, const struct offer *current, const cJSON *patch,
                 struct offer_terms terms, struct view_change *change, struct error *err);
void offer_destroy(struct offer *offer);

// With the default filled in.
const char *offer_scene(const struct offer *offer);

// {group: choice} for every group, with defaults filled in. Borrowed.
const cJSON *offer_options(const struct offer *offer);

// Whether it can never give another picture: every asset is pinned, and no library is used. A scene
// may gain a product file at any time, so the view must also have `product` false.
bool offer_is_pinned(const struct offer *offer, struct catalog *catalog);

// The results below are for cJSON_Delete, and NULL on failure.

// A view for a visitor that shows the same whatever becomes of the product file and the libraries;
// its assets are not yet pinned. A product that limits its visitors cannot be left out, so then it
// is `asked`, with every group's choice.
cJSON *offer_detach(const struct offer *offer, struct error *err);

// At most `limit` patches, each one allowed choice away, the nearest in their groups first.
cJSON *offer_neighbours(const struct offer *offer, size_t limit);

// A list of {group: choice}: every allowed combination that has the `fixed` ones, which may be
// NULL.
cJSON *offer_combinations(const struct offer *offer, const cJSON *fixed, struct error *err);

// The `product` of GET /v1/scenes/NAME, with empty lists for a scene that has no product file.
// The grant may be NULL.
cJSON *product_describe(struct catalog *catalog, const char *scene,
                        const struct access_grant *grant, struct error *err);
