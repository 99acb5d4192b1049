// Sets of images with their mip-maps, and their places in the table of textures.
#include "gpu/internal.h"

struct device_image {
    VkImage handle;
    VkImageView view;
    struct gpu_piece piece;
};

static const VkFormat formats[] = {
    [GPU_RGBA8] = VK_FORMAT_R8G8B8A8_UNORM,
    [GPU_RGBA8_SRGB] = VK_FORMAT_R8G8B8A8_SRGB,
    [GPU_RGBA32F] = VK_FORMAT_R32G32B32A32_SFLOAT,
};

static size_t row_bytes(struct gpu_image image)
{
    return (size_t)image.width * (image.format == GPU_RGBA32F ? 16 : 4);
}

static uint32_t level_count(struct gpu_image image)
{
    return image.mip_maps ? 32 - __builtin_clz(image.width | image.height) : 1;
}

static bool image_handle_create(struct device_image *target, struct gpu *gpu, const char *name,
                                struct gpu_image image, struct error *err)
{
    uint32_t limit = gpu->properties.limits.maxImageDimension2D;
    if (image.width > limit || image.height > limit)
        return fail_as(err, ERROR_LIMIT, "%s: an image is %ux%u; this device allows %u a side",
                       name, image.width, image.height, limit);
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = formats[image.format],
        .extent = {image.width, image.height, 1},
        .mipLevels = level_count(image),
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT
                 | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    if (!vulkan_create(gpu, vkCreateImage, &info, &target->handle, name, err))
        return false;
    VkImage handle = target->handle;
    vulkan_name(gpu, VK_OBJECT_TYPE_IMAGE, handle, name);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, handle, &needs);
    return piece_create(&target->piece, gpu, name, HEAP_IMAGES, needs, err)
           && vulkan_check(gpu,
                           vkBindImageMemory(gpu->device, handle, target->piece.block->memory,
                                             target->piece.offset),
                           name, err);
}

static VkImageSubresourceRange all_levels(void)
{
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, 1};
}

static bool image_view_create(struct device_image *target, struct gpu *gpu, const char *name,
                              enum gpu_format format, struct error *err)
{
    VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = target->handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = formats[format],
        .subresourceRange = all_levels(),
    };
    return vulkan_create(gpu, vkCreateImageView, &info, &target->view, name, err);
}

static void image_transition(struct gpu_commands *commands, VkImage image, VkImageLayout from,
                             VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = all_levels(),
    };
    vkCmdPipelineBarrier(commands->handle, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static VkImageSubresourceLayers level_layers(uint32_t level)
{
    return (VkImageSubresourceLayers){VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1};
}

static VkOffset3D level_size(struct gpu_image image, uint32_t level)
{
    int32_t width = (int32_t)(image.width >> level), height = (int32_t)(image.height >> level);
    return (VkOffset3D){width ? width : 1, height ? height : 1, 1};
}

// A blit filters sRGB texels as linear light, which keeps the mean colour.
static void image_shrink(struct gpu_commands *commands, VkImage target, struct gpu_image image)
{
    for (uint32_t level = 1; level < level_count(image); level++) {
        VkImageBlit blit = {
            .srcSubresource = level_layers(level - 1),
            .srcOffsets[1] = level_size(image, level - 1),
            .dstSubresource = level_layers(level),
            .dstOffsets[1] = level_size(image, level),
        };
        gpu_barrier(commands);
        vkCmdBlitImage(commands->handle, target, VK_IMAGE_LAYOUT_GENERAL, target,
                       VK_IMAGE_LAYOUT_GENERAL, 1, &blit, VK_FILTER_LINEAR);
    }
}

static bool image_fill(struct staging *upload, VkImage target, struct gpu_image image,
                       struct error *err)
{
    image_transition(upload->commands, target, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    for (uint32_t row = 0; row < image.height;) {
        VkBufferCopy staged;
        if (!staging_add(upload, (const char *)image.pixels + row * row_bytes(image),
                         (image.height - row) * row_bytes(image), row_bytes(image), &staged, err))
            return false;
        VkBufferImageCopy copy = {
            .bufferOffset = staged.srcOffset,
            .imageSubresource = level_layers(0),
            .imageOffset = {0, (int32_t)row, 0},
            .imageExtent = {image.width, (uint32_t)(staged.size / row_bytes(image)), 1},
        };
        vkCmdCopyBufferToImage(upload->commands->handle, upload->staging.piece.block->buffer,
                               target, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
        row += copy.imageExtent.height;
    }
    image_shrink(upload->commands, target, image);
    image_transition(upload->commands, target, VK_IMAGE_LAYOUT_GENERAL,
                     VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    return true;
}

static bool images_create(struct gpu_textures *set, const char *name,
                          const struct gpu_image *images, struct error *err)
{
    size_t total_bytes = 0;
    for (uint32_t i = 0; i < set->image_count; i++) {
        if (!image_handle_create(&set->images[i], set->gpu, name, images[i], err))
            return false;
        total_bytes += row_bytes(images[i]) * images[i].height;
    }
    struct staging upload;
    bool ok = staging_begin(&upload, set->gpu, total_bytes, err);
    for (uint32_t i = 0; ok && i < set->image_count; i++)
        ok = image_view_create(&set->images[i], set->gpu, name, images[i].format, err)
             && image_fill(&upload, set->images[i].handle, images[i], err);
    return staging_end(&upload, ok, err);
}

bool gpu_textures_create(struct gpu_textures *set, struct gpu *gpu, const char *name,
                         const struct gpu_image *images, uint32_t image_count,
                         const struct gpu_texture *textures, uint32_t texture_count,
                         struct error *err)
{
    *set = (struct gpu_textures){.count = texture_count, .image_count = image_count, .gpu = gpu};
    if (!table_reserve(set, err) || !allocate(set->images, image_count, err)
        || !images_create(set, name, images, err)) {
        gpu_textures_destroy(set);
        return false;
    }
    for (uint32_t i = 0; i < texture_count; i++)
        table_write(gpu, set->first + i, set->images[textures[i].image].view, textures[i]);
    return true;
}

void gpu_textures_destroy(struct gpu_textures *set)
{
    if (!set->gpu)
        return;
    table_release(set);
    for (uint32_t i = 0; set->images && i < set->image_count; i++) {
        vulkan_destroy(set->gpu, VK_OBJECT_TYPE_IMAGE_VIEW, set->images[i].view);
        vulkan_destroy(set->gpu, VK_OBJECT_TYPE_IMAGE, set->images[i].handle);
        piece_destroy(&set->images[i].piece, set->gpu);
    }
    free(set->images);
    *set = (struct gpu_textures){0};
}
