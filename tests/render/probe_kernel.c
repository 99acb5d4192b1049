#include "render/probe_kernel.h"

#include <stdio.h>

extern const struct embedded_file probe_files[];

struct probe probe_create(const char *name, uint32_t features)
{
    struct probe probe = {0};
    struct path path;
    snprintf(path.text, sizeof path.text, "shaders/%s.spv", name);
    struct error err;
    expect_ok(albedo_tables_find(probe.args.albedo_tables, rig_renderer(), features, &err), &err);
    expect_ok(gpu_kernel_create(&probe.kernel, rig_renderer()->gpu,
                                embedded_find(probe_files, path.text),
                                (uint32_t[GPU_CONSTANT_COUNT]){features}, &err),
              &err);
    return probe;
}

void probe_destroy(struct probe *probe)
{
    gpu_kernel_destroy(&probe->kernel);
}

void probe_run(const struct probe *probe, struct bytes setup, probe_item *items, uint32_t count)
{
    struct error err;
    struct gpu_buffer buffer;
    size_t size = count * sizeof *items;
    expect_ok(gpu_buffer_create(&buffer, probe->kernel.gpu, "probe", size + setup.size,
                                GPU_HOST_MEMORY, &err),
              &err);
    memcpy(buffer.mapped, items, size);
    memcpy((char *)buffer.mapped + size, setup.data, setup.size);
    struct probe_args args = probe->args;
    args.items = buffer.address;
    args.setup = buffer.address + size;
    args.count = count;
    expect_ok(gpu_run_kernel(&probe->kernel, (count + GROUP_SIZE - 1) / GROUP_SIZE, &args,
                             sizeof args, &err),
              &err);
    memcpy(items, buffer.mapped, size);
    gpu_buffer_destroy(&buffer);
}
