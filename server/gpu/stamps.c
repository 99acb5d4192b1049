// The device's clock, read at points in a submission.
#include "gpu/internal.h"

bool stamps_create(struct stamps *stamps, struct gpu *gpu, uint32_t limit, struct error *err)
{
    *stamps = (struct stamps){.gpu = gpu, .limit = limit};
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = limit};
    return allocate(stamps->ticks, limit, err)
           && (!gpu->timestamp_bits
               || vulkan_create(gpu, vkCreateQueryPool, &info, &stamps->queries,
                                "creating timestamps", err));
}

void stamps_destroy(struct stamps *stamps)
{
    vulkan_destroy(stamps->gpu, VK_OBJECT_TYPE_QUERY_POOL, stamps->queries);
    free(stamps->ticks);
    *stamps = (struct stamps){0};
}

void stamps_begin(struct stamps *stamps, VkCommandBuffer commands)
{
    if (stamps->queries)
        vkCmdResetQueryPool(commands, stamps->queries, 0, stamps->limit);
    stamps->count = 0;
    stamps_add(stamps, commands);
}

bool stamps_add(struct stamps *stamps, VkCommandBuffer commands)
{
    if (stamps->count == stamps->limit)
        return false;
    if (stamps->queries)
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps->queries,
                            stamps->count);
    stamps->count++;
    return true;
}

bool stamps_collect(struct stamps *stamps, double waited_s, struct error *err)
{
    stamps->waited_s = waited_s;
    return !stamps->queries
           || vulkan_check(stamps->gpu,
                           vkGetQueryPoolResults(stamps->gpu->device, stamps->queries, 0,
                                                 stamps->count, stamps->count * sizeof(uint64_t),
                                                 stamps->ticks, sizeof(uint64_t),
                                                 VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                           "reading timestamps", err);
}

// A clock of fewer than 64 bits wraps. No interval outlasts the host's wait, whatever it reads.
double stamps_after_s(const struct stamps *stamps, uint32_t index)
{
    if (!stamps->queries)
        return stamps->waited_s / (stamps->count - 1);
    uint64_t ticks = (stamps->ticks[index + 1] - stamps->ticks[index])
                     & UINT64_MAX >> (64 - stamps->gpu->timestamp_bits);
    double time_s = 1e-9 * stamps->gpu->properties.limits.timestampPeriod * (double)ticks;
    return time_s < stamps->waited_s ? time_s : stamps->waited_s;
}
