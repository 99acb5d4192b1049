// The device's time in each kernel, from a timestamp after every dispatch.
#include "base/log.h"
#include "gpu/internal.h"

// Dispatches past the limit in one submission go untimed.
enum { STAMP_LIMIT = 4096, KERNEL_LIMIT = 32 };

struct profile {
    struct stamps stamps;
    const char *stamp_names[STAMP_LIMIT];
    struct {
        const char *name;
        double total_ms;
    } kernels[KERNEL_LIMIT];
};

bool profile_create(struct profile **profile, struct gpu *gpu, struct error *err)
{
    if (!gpu->timestamp_bits)
        return fail(err, "PATHCAST_PROFILE is set, but the device has no timestamps");
    return allocate(*profile, 1, err) && stamps_create(&(*profile)->stamps, gpu, STAMP_LIMIT, err);
}

void profile_begin(struct profile *profile, VkCommandBuffer commands)
{
    if (profile)
        stamps_begin(&profile->stamps, commands);
}

void profile_stamp(struct profile *profile, VkCommandBuffer commands, const char *name)
{
    if (profile && stamps_add(&profile->stamps, commands))
        profile->stamp_names[profile->stamps.count - 1] = name;
}

static void profile_add(struct profile *profile, const char *name, double time_ms)
{
    for (int i = 0; i < KERNEL_LIMIT; i++) {
        if (!profile->kernels[i].name || profile->kernels[i].name == name) {
            profile->kernels[i].name = name;
            profile->kernels[i].total_ms += time_ms;
            return;
        }
    }
}

bool profile_collect(struct profile *profile, double waited_s, struct error *err)
{
    if (!profile)
        return true;
    if (!stamps_collect(&profile->stamps, waited_s, err))
        return false;
    for (uint32_t i = 1; i < profile->stamps.count; i++)
        profile_add(profile, profile->stamp_names[i],
                    1e3 * stamps_after_s(&profile->stamps, i - 1));
    return true;
}

void profile_destroy(struct profile *profile)
{
    if (!profile)
        return;
    for (int i = 0; i < KERNEL_LIMIT && profile->kernels[i].name; i++)
        log_info("device.profile", "%10.2f ms in %s", profile->kernels[i].total_ms,
                 profile->kernels[i].name);
    stamps_destroy(&profile->stamps);
    free(profile);
}
