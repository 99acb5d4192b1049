// Carrying data to the device, in pieces small enough not to hold up a frame.
#include <assert.h>

#include "gpu/internal.h"

// Array starts are aligned to a cache line, which is more than any copy or shader needs.
enum { STAGING_LIMIT_BYTES = 16 << 20, ALIGNMENT_BYTES = 128 };

// An image costs a barrier for each of its levels, however small it is.
enum { COPY_LIMIT = 32 };

// Tables up to this size are written straight to the device, so that an edit waits for no frame.
enum { WINDOW_LIMIT_BYTES = 256 << 10 };

static size_t aligned(size_t size_bytes)
{
    return (size_bytes + ALIGNMENT_BYTES - 1) & ~(size_t)(ALIGNMENT_BYTES - 1);
}

bool staging_begin(struct staging *upload, struct gpu *gpu, size_t total_bytes, struct error *err)
{
    *upload = (struct staging){.commands = gpu_commands_create(gpu, err)};
    size_t size_bytes = total_bytes < STAGING_LIMIT_BYTES ? total_bytes : STAGING_LIMIT_BYTES;
    return upload->commands
           && gpu_buffer_create(&upload->staging, gpu, "staging", aligned(size_bytes),
                                GPU_HOST_MEMORY, err)
           && gpu_begin(upload->commands, err);
}

bool staging_add(struct staging *upload, const void *data, size_t size_bytes, size_t unit_bytes,
                 VkBufferCopy *staged, struct error *err)
{
    assert(unit_bytes <= upload->staging.size_bytes);
    if (upload->staging.size_bytes - upload->used_bytes < unit_bytes
        || upload->copy_count == COPY_LIMIT) {
        if (!gpu_run(upload->commands, err) || !gpu_begin(upload->commands, err))
            return false;
        upload->used_bytes = upload->copy_count = 0;
    }
    size_t room_bytes = (upload->staging.size_bytes - upload->used_bytes) / unit_bytes * unit_bytes;
    *staged = (VkBufferCopy){.srcOffset = upload->staging.piece.offset + upload->used_bytes,
                             .size = size_bytes < room_bytes ? size_bytes : room_bytes};
    memcpy((char *)upload->staging.mapped + upload->used_bytes, data, staged->size);
    upload->used_bytes += aligned(staged->size);
    upload->copy_count++;
    return true;
}

bool staging_end(struct staging *upload, bool succeeded, struct error *err)
{
    succeeded = succeeded && gpu_run(upload->commands, err);
    gpu_commands_destroy(upload->commands);
    gpu_buffer_destroy(&upload->staging);
    return succeeded;
}

static bool upload_array(struct staging *upload, const struct gpu_buffer *buffer, size_t offset,
                         struct gpu_array array, struct error *err)
{
    VkBufferCopy copy;
    for (size_t done = 0; done < array.size_bytes; done += copy.size) {
        if (!staging_add(upload, (const char *)array.data + done, array.size_bytes - done, 1, &copy,
                         err))
            return false;
        copy.dstOffset = buffer->piece.offset + offset + done;
        vkCmdCopyBuffer(upload->commands->handle, upload->staging.piece.block->buffer,
                        buffer->piece.block->buffer, 1, &copy);
    }
    return true;
}

static bool upload_arrays(const struct gpu_buffer *buffer, const struct gpu_array *arrays,
                          size_t array_count, struct error *err)
{
    struct staging upload;
    bool ok = staging_begin(&upload, buffer->gpu, buffer->size_bytes, err);
    for (size_t i = 0, offset = 0; ok && i < array_count; offset += aligned(arrays[i++].size_bytes))
        ok = upload_array(&upload, buffer, offset, arrays[i], err);
    return staging_end(&upload, ok, err);
}

bool gpu_buffer_upload(struct gpu_buffer *buffer, struct gpu *gpu, const char *name,
                       const struct gpu_array *arrays, size_t array_count, struct error *err)
{
    size_t total_bytes = 0;
    for (size_t i = 0; i < array_count; i++)
        total_bytes += aligned(arrays[i].size_bytes);
    bool is_direct = total_bytes <= WINDOW_LIMIT_BYTES
                     && buffer_create_in(buffer, gpu, name, total_bytes, HEAP_WINDOW, err);
    if (!is_direct && !gpu_buffer_create(buffer, gpu, name, total_bytes, GPU_DEVICE_MEMORY, err))
        return false;
    for (size_t i = 0, offset = 0; i < array_count; offset += aligned(arrays[i++].size_bytes)) {
        *arrays[i].address = buffer->address + offset;
        if (is_direct && arrays[i].size_bytes)
            memcpy((char *)buffer->piece.block->mapped + buffer->piece.offset + offset,
                   arrays[i].data, arrays[i].size_bytes);
    }
    if (is_direct || upload_arrays(buffer, arrays, array_count, err))
        return true;
    gpu_buffer_destroy(buffer);
    return false;
}
