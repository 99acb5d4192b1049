// Keeps what makes runs fail from taking the others with it.
#include "session/state.h"

// One loss may be the device's own fault. A party gets two bad views, so that a drag, each of whose
// steps is a new picture, ends too.
enum { PICTURE_BAR = 2, PARTY_BAR = 4 };

bool station_is_shaken(const struct station *station)
{
    return station->lost_s != 0 && station->now_s - station->lost_s < SUSPECT_MEMORY_S;
}

static const struct suspect *find(const struct station *station, uint64_t key)
{
    return station_is_shaken(station) ? suspects_find(&station->suspects, key, station->now_s)
                                      : NULL;
}

void blame_picture(struct station *station, uint64_t key, bool was_alone)
{
    suspects_blame(&station->suspects, key, was_alone, PICTURE_BAR, station->now_s);
}

void blame_party(struct party *party, bool was_alone)
{
    blame_picture(party->station, party->easel.edit.subject.key, was_alone);
    suspects_blame(&party->station->suspects, party->number, was_alone, PARTY_BAR,
                   party->station->now_s);
}

bool blame_check(const struct station *station, uint64_t key, struct error *err)
{
    const struct suspect *suspect = find(station, key);
    return !suspect || !suspect->is_barred
           || fail_as(err, ERROR_INTERNAL,
                      "the device was lost %u times in rendering this, so it is refused for %d "
                      "minutes",
                      suspect->losses, SUSPECT_MEMORY_S / 60);
}

bool party_runs_alone(const struct party *party)
{
    return party->easel.is_doubted || find(party->station, party->number)
           || find(party->station, party->easel.edit.subject.key);
}
