// What a room consists of: JSON objects, each of a kind and under a number. Their fields are part
// of ARCHIVE_FORMAT.
#pragma once

#include "catalog/product_json.h"

// Where no key is named, there is one record, under 0. Fields in brackets are never sent.
enum record_kind {
    RECORD_HEAD,       // name, locked, [presenter, rights, trusted, scene, nextId, made, used,
                       // claims, scenes, maker, isStrangers]
    RECORD_VIEW,       // [seq, view]
    RECORD_ASIDE,      // setAside, [modelLights, heldFor]
    RECORD_MEMBER,     // by id: name, color, role, invitation if any, [secret, serial, used]
    RECORD_INVITATION, // by id: role, label, open, time, [secret]
    RECORD_SNAPSHOT,   // by id: name, view, seq, author, authorName, time, [asked]
    RECORD_NOTE,       // by id: as a snapshot, with text, position, aspect and resolved for name
    RECORD_STEP,       // by the seq that began it: [member, gesture, done, undone, isUndone]
    RECORD_UPLOAD,     // by id: [kind, name, hash]
    RECORD_HISTORY,    // by seq: as GET .../history has it. The only kind that is not in memory
    RECORD_KIND_COUNT,
};

struct record_form {
    const char *name;       // in the archive
    const char *state_key;  // of the map that holds them in `state`; NULL if they lie at its top
    const char *fields[10]; // those that members are sent, ended by NULL
    bool is_for_owners;
    size_t count_limit;
    size_t limit_bytes; // of all together, in a visitor's room
};

extern const struct record_form record_forms[RECORD_KIND_COUNT];

struct record {
    uint64_t key;
    cJSON *json;
    size_t size_bytes; // as text
};

// In the order of their keys. Zero is empty.
struct records {
    struct record *items;
    size_t count, capacity, size_bytes;
};

#define RECORDS_EACH(each, records)                                                                \
    for (const struct record *each = (records)->items;                                             \
         (each) && (each) < (records)->items + (records)->count; (each)++)

// NULL if there is none.
const struct record *records_find(const struct records *records, uint64_t key);

// After this, so many calls of records_put cannot fail.
bool records_reserve(struct records *records, size_t more, struct error *err);

// Takes the JSON over, in place of any under that key. A NULL one only removes.
void records_put(struct records *records, struct record record);

void records_destroy(struct records *records);

// What members may know of a record, or {} for NULL. It borrows the record's values, and goes to
// cJSON_Delete. NULL on failure.
cJSON *record_public(enum record_kind kind, const cJSON *json, struct error *err);

// ---- Fields ----

#define NO_ID UINT64_MAX

struct id_text {
    char text[24];
};

struct id_text id_print(uint64_t id);

// NO_ID unless it is a string of a whole number.
uint64_t id_in(const cJSON *object, const char *key);

// 0 or false where it is absent.
uint64_t whole_in(const cJSON *object, const char *key);
bool flag_in(const cJSON *object, const char *key);

// Each accepts a NULL object, after a failed allocation. NULL text and NO_ID give null.
bool put_text(cJSON *object, const char *key, const char *text, struct error *err);
bool put_id(cJSON *object, const char *key, uint64_t id, struct error *err);
bool put_whole(cJSON *object, const char *key, uint64_t number, struct error *err);
bool put_flag(cJSON *object, const char *key, bool flag, struct error *err);

// Milliseconds since 1970.
uint64_t time_now_ms(void);
