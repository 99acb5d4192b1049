#include "session/suspects.h"

const struct suspect *suspects_find(const struct suspects *suspects, uint64_t key, double now_s)
{
    for (const struct suspect *each = suspects->items; each < suspects->items + suspects->count;
         each++)
        if (each->key == key && now_s - each->blamed_s < SUSPECT_MEMORY_S)
            return each;
    return NULL;
}

// Those who were only there give way before those who are barred.
static double worth(const struct suspect *suspect)
{
    return suspect->blamed_s + (suspect->is_barred ? SUSPECT_MEMORY_S : 0);
}

static struct suspect *free_place(struct suspects *suspects)
{
    if (suspects->count < SUSPECT_LIMIT)
        return &suspects->items[suspects->count++];
    struct suspect *least = suspects->items;
    for (struct suspect *each = least; each < suspects->items + SUSPECT_LIMIT; each++)
        least = worth(each) < worth(least) ? each : least;
    return least;
}

void suspects_blame(struct suspects *suspects, uint64_t key, bool was_alone, uint32_t bar,
                    double now_s)
{
    struct suspect *suspect = (struct suspect *)suspects_find(suspects, key, now_s);
    if (!suspect) {
        suspect = free_place(suspects);
        *suspect = (struct suspect){.key = key};
    }
    suspect->losses++;
    suspect->blamed_s = now_s;
    suspect->is_barred |= was_alone && suspect->losses >= bar;
}
