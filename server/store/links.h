// Share links: short ids for the text of views. Any thread; each call waits for the disk.
#pragma once

#include "store/store.h"

enum { LINK_ID_BYTES = 13, LINK_TEXT_BYTES = 64 << 10 };

#define LINK_SPACE "links"

// Equal texts get equal ids, of 12 letters and digits. `owner` is for store_make_room.
bool link_save(struct store *store, const char *text, uint16_t owner, char id[LINK_ID_BYTES],
               struct error *err);

// For free(). NULL on failure.
char *link_load(struct store *store, const char *id, struct error *err);
