// Whether a view matches its model and the other assets, and what is left of it if not.
#pragma once

#include "room/room.h"

struct fitting {
    struct offer_terms terms;
    struct room_host host;
    void *seat_context;
    // A set of the names in `lights` that edit one of the model's, or NULL. Should the model lose
    // such a light, the entry must not turn into a new one.
    const cJSON *model_lights;
    const cJSON *patch; // which a salvaged document already holds, unchecked; or NULL
};

// As offer_patch, and then checked as a session would.
bool fit_patch(struct offer *next, const struct offer *current, const cJSON *patch,
               const struct fitting *fitting, struct error *err);

// Opens as much of the document as matches. For each part that does not, it adds to the list
// `aside` an item of `setAside`.
bool fit_salvage(struct offer *next, const cJSON *document, cJSON *aside,
                 const struct fitting *fitting, struct error *err);

// A view of what such a list holds, for cJSON_Delete. NULL on failure.
cJSON *fit_gather(const cJSON *aside, struct error *err);

// Adds to the set the names in the view's `lights` that edit one of its model's.
bool fit_list_model_lights(cJSON *names, const struct offer *offer, struct catalog *catalog,
                           struct error *err);
