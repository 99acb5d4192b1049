#include "store/links.h"

#include <sodium.h>
#include <string.h>

static const char space[] = "links";

// 72 bits of the text's hash, so an id can be guessed only by guessing the view.
static void find_id(char id[LINK_ID_BYTES], struct bytes text)
{
    uint8_t bits[9];
    sodium_hex2bin(bits, sizeof bits, hash_bytes(text).text, 2 * sizeof bits, NULL, NULL, NULL);
    sodium_bin2base64(id, LINK_ID_BYTES, bits, sizeof bits,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

bool link_save(struct store *store, const char *text, char id[LINK_ID_BYTES], struct error *err)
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
    return err->code == ERROR_NOT_FOUND
           && store_put(store, space, id, (struct store_value){.text = (char *)text}, NULL, err)
           && store_trim(store, space, LINKS_LIMIT_BYTES, err);
}

char *link_load(struct store *store, const char *id, struct error *err)
{
    struct store_value value;
    if (!store_get(store, space, id, &value, err) && err->code == ERROR_NOT_FOUND)
        error_set(err, ERROR_NOT_FOUND, "unknown link \"%.40s\"", id);
    return value.text;
}
