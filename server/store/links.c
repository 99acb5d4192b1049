#include "store/links.h"

#include <sodium.h>
#include <string.h>

// 71 bits of the text's hash, so an id can be guessed only by guessing the view. It has no
// punctuation, which chat programs would cut from the end of a URL.
static void find_id(char id[LINK_ID_BYTES], struct bytes text)
{
    static const char letters[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    uint8_t bytes[LINK_ID_BYTES - 1];
    sodium_hex2bin(bytes, sizeof bytes, hash_bytes(text).text, 2 * sizeof bytes, NULL, NULL, NULL);
    for (size_t i = 0; i < sizeof bytes; i++)
        id[i] = letters[bytes[i] % (sizeof letters - 1)];
    id[sizeof bytes] = 0;
}

bool link_save(struct store *store, const char *text, uint16_t owner, char id[LINK_ID_BYTES],
               struct error *err)
{
    size_t size = strlen(text);
    if (size > LINK_TEXT_BYTES)
        return fail_as(err, ERROR_LIMIT, "the view has %zu bytes; the limit for a link is %d", size,
                       LINK_TEXT_BYTES);
    find_id(id, (struct bytes){(uint8_t *)text, size});
    char *saved = link_load(store, id, err);
    if (saved) {
        bool is_same = strcmp(saved, text) == 0;
        free(saved);
        return is_same || fail_as(err, ERROR_INTERNAL, "another view has this view's link");
    }
    uint64_t limit_bytes = (uint64_t)store_limits(store).links_mib << 20;
    struct store_value value = {(char *)text, .owner = owner};
    return err->code == ERROR_NOT_FOUND
           && store_make_room(store, LINK_SPACE, limit_bytes, owner, err)
           && store_put(store, LINK_SPACE, id, value, NULL, err);
}

char *link_load(struct store *store, const char *id, struct error *err)
{
    struct store_value value;
    if (!store_get(store, LINK_SPACE, id, &value, err) && err->code == ERROR_NOT_FOUND)
        error_set(err, ERROR_NOT_FOUND, "unknown link \"%.40s\"", id);
    return value.text;
}
