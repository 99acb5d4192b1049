// How many rooms visitors may have. Those made with a token and those made without are counted
// apart, so that strangers cannot take the places of a shop's designers.
#include <string.h>

#include "room/internal.h"

// How long a visitor's room is safe from being deleted for a new one.
static const uint64_t unjoined_ms = 3600 * 1000ull, unused_ms = 30 * 24 * 3600 * 1000ull;

struct tenant {
    struct hash room, maker;
    uint64_t safe_until_ms;
};

struct census {
    bool of_strangers;
    size_t count;
    struct tenant tenants[VISITOR_ROOM_LIMIT];
};

struct hash census_maker(const struct access_grant *grant)
{
    struct address group = address_group(grant->client.address);
    uint64_t holder = grant->client.token;
    return hash_bytes(holder ? (struct bytes){(uint8_t *)&holder, sizeof holder}
                             : (struct bytes){group.bytes, sizeof group.bytes});
}

static struct tenant tenant_of(const cJSON *head)
{
    uint64_t used_ms = whole_in(head, "used");
    struct tenant tenant = {.safe_until_ms = used_ms ? used_ms + unused_ms
                                                     : whole_in(head, "made") + unjoined_ms};
    if (json_text(head, "maker"))
        hash_parse(&tenant.maker, json_text(head, "maker"));
    return tenant;
}

static bool count_room(void *context, struct archive_item item, struct error *err)
{
    struct census *census = context;
    cJSON *head = room_parse_item(item, err);
    if (!head)
        return false;
    struct tenant tenant = tenant_of(head);
    if (!flag_in(head, "trusted") && flag_in(head, "isStrangers") == census->of_strangers
        && census->count < COUNT_OF(census->tenants) && hash_parse(&tenant.room, item.room))
        census->tenants[census->count++] = tenant;
    cJSON_Delete(head);
    return true;
}

static size_t count_of(const struct census *census, struct hash maker)
{
    size_t count = 0;
    for (size_t i = 0; i < census->count; i++)
        count += hash_equal(census->tenants[i].maker, maker);
    return count;
}

// Of that maker's rooms, or with NULL of all. There must be one.
static const struct tenant *stalest(const struct census *census, const struct hash *maker)
{
    const struct tenant *found = NULL;
    for (const struct tenant *each = census->tenants; each < census->tenants + census->count;
         each++)
        if ((!maker || hash_equal(each->maker, *maker))
            && (!found || each->safe_until_ms < found->safe_until_ms))
            found = each;
    return found;
}

// A flood of rooms gives way to everyone who has fewer. NULL if nobody has more than a fair share.
static const struct tenant *of_the_greediest(const struct census *census, size_t own_count)
{
    const struct hash *greediest = NULL;
    size_t most = own_count + 1;
    for (size_t i = 0; i < census->count; i++) {
        size_t count = count_of(census, census->tenants[i].maker);
        if (count > most) {
            most = count;
            greediest = &census->tenants[i].maker;
        }
    }
    return greediest ? stalest(census, greediest) : NULL;
}

static bool make_space_in(const struct census *census, struct rooms *rooms, struct hash maker,
                          struct error *err)
{
    size_t own_count = count_of(census, maker);
    size_t limit = census->of_strangers ? STRANGER_ROOM_LIMIT : VISITOR_ROOM_LIMIT;
    bool has_its_share = !census->of_strangers && own_count >= MAKER_ROOM_LIMIT;
    if (census->count < limit && !has_its_share)
        return true;
    const struct tenant *spare = stalest(census, has_its_share ? &maker : NULL);
    if (spare->safe_until_ms >= time_now_ms())
        spare = census->of_strangers ? of_the_greediest(census, own_count) : NULL;
    if (spare)
        return rooms_delete(rooms, spare->room.text,
                            (struct room_caller){.grant = access_grant_of_role(ACCESS_OPERATOR)},
                            err);
    return has_its_share
               ? fail_as(err, ERROR_LIMIT, "one maker may have %d rooms; delete one of yours first",
                         MAKER_ROOM_LIMIT)
               : fail_as(err, ERROR_LIMIT,
                         "the server has %zu rooms that visitors made; an owner can delete one, "
                         "and the operator can make more",
                         limit);
}

bool census_make_space(struct rooms *rooms, const cJSON *head, struct error *err)
{
    struct census *census;
    if (!allocate(census, 1, err))
        return false;
    census->of_strangers = flag_in(head, "isStrangers");
    bool ok = archive_list(rooms->archive, (struct archive_visitor){count_room, census}, err)
              && make_space_in(census, rooms, tenant_of(head).maker, err);
    free(census);
    return ok;
}
