#include "room/records.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "room/archive.h"

#define KEEPSAKE "view", "seq", "author", "authorName", "time"

const struct record_form record_forms[RECORD_KIND_COUNT] = {
    [RECORD_HEAD] = {ARCHIVE_HEAD, .fields = {"name", "locked"}},
    [RECORD_VIEW] = {.name = "view"},
    [RECORD_ASIDE] = {"setAside", .fields = {"setAside"}, .limit_bytes = 512 << 10},
    [RECORD_MEMBER] = {"members", "members", .fields = {"name", "color", "role", "invitation"}},
    [RECORD_INVITATION] = {"invitations",
                           "invitations",
                           {"role", "label", "open", "time"},
                           .is_for_owners = true,
                           .count_limit = 100},
    [RECORD_SNAPSHOT] =
        {"snapshots", "snapshots", {"name", KEEPSAKE}, .count_limit = 500, .limit_bytes = 1 << 20},
    [RECORD_NOTE] = {"notes",
                     "notes",
                     {"text", "position", "aspect", "resolved", KEEPSAKE},
                     .count_limit = 500,
                     .limit_bytes = 1 << 20},
    [RECORD_STEP] = {.name = "steps"},
    [RECORD_UPLOAD] = {"uploads", .count_limit = 1000},
    [RECORD_HISTORY] = {.name = "history"},
};

static size_t place_of(const struct records *records, uint64_t key)
{
    size_t low = 0, high = records->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (records->items[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct record *records_find(const struct records *records, uint64_t key)
{
    size_t at = place_of(records, key);
    return at < records->count && records->items[at].key == key ? &records->items[at] : NULL;
}

bool records_reserve(struct records *records, size_t more, struct error *err)
{
    if (more == 0)
        return true;
    struct record *items = memory_reserve(records->items, &records->capacity, records->count + more,
                                          sizeof *items, err);
    if (!items)
        return false;
    records->items = items;
    return true;
}

void records_put(struct records *records, struct record record)
{
    size_t at = place_of(records, record.key);
    size_t old = records_find(records, record.key) != NULL, new = record.json != NULL;
    if (!old && !new)
        return;
    struct record *place = &records->items[at];
    if (old) {
        records->size_bytes -= place->size_bytes;
        cJSON_Delete(place->json);
    }
    memmove(place + new, place + old, (records->count - at - old) * sizeof *place);
    records->count += new - old;
    if (new) {
        *place = record;
        records->size_bytes += record.size_bytes;
    }
}

void records_destroy(struct records *records)
{
    RECORDS_EACH (record, records)
        cJSON_Delete(record->json);
    free(records->items);
    *records = (struct records){0};
}

cJSON *record_public(enum record_kind kind, const cJSON *json, struct error *err)
{
    cJSON *public = cJSON_CreateObject();
    bool ok = public != NULL;
    for (const char *const *key = record_forms[kind].fields; ok && *key; key++) {
        cJSON *value = json_member(json, *key);
        // cJSON_AddItemReferenceToObject leaks if it cannot copy the key.
        ok = !value
             || (cJSON_AddItemReferenceToArray(public, value)
                 && cJSON_AddItemToObjectCS(
                     public, *key, cJSON_DetachItemViaPointer(public, public->child->prev)));
    }
    return json_kept_if(ok || fail_as(err, ERROR_INTERNAL, "out of memory"), public);
}

// ---- Fields ----

struct id_text id_print(uint64_t id)
{
    struct id_text printed;
    snprintf(printed.text, sizeof printed.text, "%" PRIu64, id);
    return printed;
}

uint64_t id_in(const cJSON *object, const char *key)
{
    const char *text = json_text(object, key);
    uint64_t id = text ? strtoull(text, NULL, 10) : NO_ID;
    return text && strcmp(text, id_print(id).text) == 0 ? id : NO_ID;
}

uint64_t whole_in(const cJSON *object, const char *key)
{
    double number = cJSON_GetNumberValue(json_member(object, key));
    return number >= 0 && number < 0x1p63 ? (uint64_t)number : 0;
}

bool flag_in(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(json_member(object, key));
}

bool put_text(cJSON *object, const char *key, const char *text, struct error *err)
{
    return json_put(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull(), err) != NULL;
}

bool put_id(cJSON *object, const char *key, uint64_t id, struct error *err)
{
    return put_text(object, key, id == NO_ID ? NULL : id_print(id).text, err);
}

bool put_whole(cJSON *object, const char *key, uint64_t number, struct error *err)
{
    return json_put(object, key, cJSON_CreateNumber((double)number), err) != NULL;
}

bool put_flag(cJSON *object, const char *key, bool flag, struct error *err)
{
    return json_put(object, key, cJSON_CreateBool(flag), err) != NULL;
}

uint64_t time_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}
