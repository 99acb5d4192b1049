// Keeps what makes runs fail from taking the others with it.
#include <xxhash.h>

#include "session/state.h"

// One loss may be the device's own fault. A party gets two bad views, so that a drag, each of whose
// steps is a new picture, ends too. A caller gets two such parties.
enum { PICTURE_BAR = 2, PARTY_BAR = 4, CALLER_BAR = 8 };

bool station_is_shaken(const struct station *station)
{
    return station->lost_s != 0 && station->now_s - station->lost_s < SUSPECT_MEMORY_S;
}

static const struct suspect *find(const struct station *station, uint64_t key)
{
    return station_is_shaken(station) ? suspects_find(&station->suspects, key, station->now_s)
                                      : NULL;
}

// By address, since tokens are easy to come by.
static uint64_t key_of(const struct access_grant *caller)
{
    struct address group = address_group(caller->client.address);
    return XXH3_64bits(group.bytes, sizeof group.bytes);
}

// Only for a run that it had to itself, and once however many of its sessions watched.
static void blame_caller(struct station *station, const struct access_grant *caller)
{
    const struct suspect *suspect =
        suspects_find(&station->suspects, key_of(caller), station->now_s);
    if (caller->client.quotas && !(suspect && suspect->blamed_s == station->now_s))
        suspects_blame(&station->suspects, key_of(caller), true, CALLER_BAR, station->now_s);
}

void blame_still(struct station *station, uint64_t key, const struct access_grant *caller)
{
    suspects_blame(&station->suspects, key, true, PICTURE_BAR, station->now_s);
    blame_caller(station, caller);
}

void blame_party(struct party *party, bool was_alone)
{
    struct station *station = party->station;
    suspects_blame(&station->suspects, party->easel.edit.subject.key, was_alone, PICTURE_BAR,
                   station->now_s);
    suspects_blame(&station->suspects, party->number, was_alone, PARTY_BAR, station->now_s);
    if (was_alone)
        PARTY_EACH (session, party)
            blame_caller(station, &session->grant);
}

static bool check(const struct station *station, uint64_t key, const char *what, struct error *err)
{
    const struct suspect *suspect = find(station, key);
    return !suspect || !suspect->is_barred
           || fail_as(err, ERROR_INTERNAL,
                      "the device was lost %u times in rendering %s, so it is refused for %d "
                      "minutes",
                      suspect->losses, what, SUSPECT_MEMORY_S / 60);
}

static bool check_caller(const struct station *station, const struct access_grant *caller,
                         struct error *err)
{
    return !caller->client.quotas || check(station, key_of(caller), "for this address", err);
}

bool blame_check_still(const struct station *station, uint64_t key,
                       const struct access_grant *caller, struct error *err)
{
    return check(station, key, "this", err) && check_caller(station, caller, err);
}

// A barred caller cannot stop a room by joining it.
static bool check_viewers(const struct party *party, struct error *err)
{
    PARTY_EACH (session, party)
        if (check_caller(party->station, &session->grant, err))
            return true;
    return party->viewer_count == 0;
}

bool blame_check_party(const struct party *party, struct error *err)
{
    const struct station *station = party->station;
    return !station_is_shaken(station)
           || (check(station, party->easel.edit.subject.key, "this", err)
               && check(station, party->number, "this", err) && check_viewers(party, err));
}

bool party_runs_alone(const struct party *party)
{
    return party->easel.is_doubted || find(party->station, party->number)
           || find(party->station, party->easel.edit.subject.key);
}
