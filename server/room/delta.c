#include "room/delta.h"

#include <string.h>

cJSON *json_copy(const cJSON *object, struct error *err)
{
    cJSON *copy = object ? cJSON_Duplicate(object, true) : cJSON_CreateObject();
    if (!copy)
        error_set(err, ERROR_INTERNAL, "out of memory");
    return copy;
}

cJSON *json_object_along(cJSON *root, const struct trail *trail, struct error *err)
{
    return trail ? json_object_at(json_object_along(root, trail->up, err), trail->key, err) : root;
}

// ---- Pairing ----

// cJSON finds a member by going through them all, and a map may have thousands.
struct pairing {
    cJSON **partners; // for each member of one object, the other's of that key, or NULL
    size_t next;
};

struct candidate {
    cJSON *member;
    bool is_taken;
};

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    return strcmp(a->member->string, b->member->string);
}

// A partner is given once, even for a key that is repeated. `partners` goes to free().
static bool pair_up(struct pairing *pairing, const cJSON *leading, const cJSON *other,
                    struct error *err)
{
    struct candidate *sorted = NULL;
    size_t count = 0, paired = 0;
    *pairing = (struct pairing){0};
    bool ok = allocate(pairing->partners, (size_t)cJSON_GetArraySize(leading), err)
              && allocate(sorted, (size_t)cJSON_GetArraySize(other), err);
    if (!ok)
        return false;
    JSON_EACH (member, other)
        sorted[count++].member = member;
    qsort(sorted, count, sizeof *sorted, compare_candidates);
    JSON_EACH (member, leading) {
        struct candidate *found = bsearch(&(struct candidate){.member = member}, sorted, count,
                                          sizeof *sorted, compare_candidates);
        pairing->partners[paired++] = found && !found->is_taken ? found->member : NULL;
        if (found)
            found->is_taken = true;
    }
    free(sorted);
    return true;
}

static cJSON *next_partner(struct pairing *pairing)
{
    return pairing->partners[pairing->next++];
}

// Gives `item`, which is NULL after a failed allocation, to an object: in place of `old`, which is
// deleted, unless that is NULL.
static cJSON *put_for(cJSON *object, cJSON *old, const char *key, cJSON *item, struct error *err)
{
    if (!json_append(object, key, item, err))
        return NULL;
    if (old)
        cJSON_ReplaceItemViaPointer(object, old, cJSON_DetachItemViaPointer(object, item));
    return item;
}

static bool put_copy_for(cJSON *object, cJSON *old, const cJSON *member, struct error *err)
{
    return put_for(object, old, member->string, cJSON_Duplicate(member, true), err) != NULL;
}

static cJSON *object_for(cJSON *object, cJSON *old, const char *key, struct error *err)
{
    return cJSON_IsObject(old) ? old : put_for(object, old, key, cJSON_CreateObject(), err);
}

static void drop(cJSON *object, cJSON *member)
{
    cJSON_Delete(cJSON_DetachItemViaPointer(object, member));
}

// ---- Comparing ----

// cJSON_Compare overlooks a number's last bit, and two members would then have different views.
bool json_is_same(const cJSON *a, const cJSON *b)
{
    if (cJSON_IsNumber(a) && cJSON_IsNumber(b))
        return a->valuedouble == b->valuedouble;
    if (!(cJSON_IsArray(a) && cJSON_IsArray(b)) && !(cJSON_IsObject(a) && cJSON_IsObject(b)))
        return cJSON_Compare(a, b, true);
    const cJSON *object = cJSON_IsObject(b) ? b : NULL;
    for (a = a->child, b = b->child; a && b; a = a->next, b = b->next)
        if (!json_is_same(a, !object || strcmp(a->string, b->string) == 0
                                 ? b
                                 : json_member(object, a->string)))
            return false;
    return !a && !b;
}

static bool add_difference(cJSON *patch, const cJSON *before, const cJSON *after, struct error *err)
{
    if (!cJSON_IsObject(before) || !cJSON_IsObject(after))
        return json_is_same(before, after) || put_copy_for(patch, NULL, after, err);
    cJSON *inner = delta_between(before, after, err);
    if (json_first(inner))
        return json_append(patch, after->string, inner, err);
    bool ok = inner != NULL;
    cJSON_Delete(inner);
    return ok;
}

cJSON *delta_between(const cJSON *before, const cJSON *after, struct error *err)
{
    cJSON *patch = json_copy(NULL, err);
    if (!patch || json_first(before) == json_first(after)) // views share the maps that they can
        return patch;
    struct pairing olds, news = {0};
    bool ok = pair_up(&olds, after, before, err) && pair_up(&news, before, after, err);
    JSON_EACH (item, after)
        ok = ok && add_difference(patch, next_partner(&olds), item, err);
    JSON_EACH (item, before)
        ok = ok
             && (next_partner(&news) || json_append(patch, item->string, cJSON_CreateNull(), err));
    free(olds.partners);
    free(news.partners);
    return json_kept_if(ok, patch);
}

// ---- Applying ----

bool delta_apply(cJSON *object, const cJSON *patch, struct error *err)
{
    struct pairing olds = {0};
    bool ok = object && pair_up(&olds, patch, object, err);
    for (const cJSON *item = json_first(patch); ok && item; item = item->next) {
        cJSON *old = next_partner(&olds);
        if (cJSON_IsNull(item))
            drop(object, old);
        else if (cJSON_IsObject(item))
            ok = delta_apply(object_for(object, old, item->string, err), item, err);
        else
            ok = put_copy_for(object, old, item, err);
    }
    free(olds.partners);
    return ok;
}

// ---- Reverting ----

// A delta's null, and what it does not mention, both stand for nothing.
static const cJSON *value_of(const cJSON *member)
{
    return cJSON_IsNull(member) ? NULL : member;
}

struct reversal {
    const char *key;
    const cJSON *set, *was;
    cJSON *now;
};

static bool revert_members(cJSON *object, const cJSON *done, const cJSON *undone,
                           struct error *err);

// An object that the change made or removed is taken field by field too, since others may have
// edited it since.
static bool revert_member(cJSON *parent, struct reversal reversal, struct error *err)
{
    const cJSON *set = reversal.set, *was = reversal.was;
    cJSON *now = reversal.now;
    bool are_objects = (!set || cJSON_IsObject(set)) && (!was || cJSON_IsObject(was))
                       && (!now || cJSON_IsObject(now));
    if (!are_objects) {
        if (set ? !cJSON_Compare(now, set, true) : now != NULL)
            return true;
        drop(parent, now);
        return !was || put_copy_for(parent, NULL, was, err);
    }
    bool is_wanted = set ? was && now : was || now;
    if (!(now = object_for(parent, now, reversal.key, err)) || !revert_members(now, set, was, err))
        return false;
    if (!now->child && !is_wanted)
        drop(parent, now);
    return true;
}

static bool revert_members(cJSON *object, const cJSON *done, const cJSON *undone, struct error *err)
{
    const cJSON *leading = done ? done : undone;
    struct pairing nows, olds = {0};
    bool ok = pair_up(&nows, leading, object, err) && pair_up(&olds, leading, undone, err);
    JSON_EACH (item, leading)
        ok = ok
             && revert_member(object,
                              (struct reversal){item->string, done ? value_of(item) : NULL,
                                                value_of(next_partner(&olds)), next_partner(&nows)},
                              err);
    free(nows.partners);
    free(olds.partners);
    return ok;
}

cJSON *delta_revert(const cJSON *object, const cJSON *done, const cJSON *undone, struct error *err)
{
    cJSON *copy = json_copy(object, err);
    return json_kept_if(copy && revert_members(copy, done, undone, err), copy);
}
