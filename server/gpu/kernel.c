// Compute pipelines.
#include "gpu/internal.h"

static bool pipeline_create(struct gpu_kernel *kernel, VkShaderModule module,
                            const uint32_t *constants, struct error *err)
{
    VkSpecializationMapEntry entries[GPU_CONSTANT_COUNT];
    for (uint32_t i = 0; i < GPU_CONSTANT_COUNT; i++)
        entries[i] = (VkSpecializationMapEntry){i, i * sizeof *constants, sizeof *constants};
    VkSpecializationInfo specialization = {GPU_CONSTANT_COUNT, entries,
                                           GPU_CONSTANT_COUNT * sizeof *constants, constants};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = constants ? &specialization : NULL},
        .layout = kernel->gpu->pipeline_layout,
    };
    VkResult result = vkCreateComputePipelines(kernel->gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
                                               &kernel->handle);
    return vulkan_check_handle(kernel->gpu, result, (void *)&kernel->handle, kernel->name, err);
}

bool gpu_kernel_create(struct gpu_kernel *kernel, struct gpu *gpu,
                       const struct embedded_file *spirv, const uint32_t *constants,
                       struct error *err)
{
    *kernel = (struct gpu_kernel){.name = spirv->name, .gpu = gpu};
    if (gpu->is_lost)
        return gpu_fail_as_lost(err);
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = embedded_size(spirv),
        .pCode = (const void *)spirv->begin,
    };
    VkShaderModule module;
    if (!vulkan_create(gpu, vkCreateShaderModule, &info, &module, spirv->name, err))
        return false;
    bool ok = pipeline_create(kernel, module, constants, err);
    vkDestroyShaderModule(gpu->device, module, NULL);
    if (ok)
        vulkan_name(gpu, VK_OBJECT_TYPE_PIPELINE, kernel->handle, spirv->name);
    return ok;
}

void gpu_kernel_destroy(struct gpu_kernel *kernel)
{
    vulkan_destroy(kernel->gpu, VK_OBJECT_TYPE_PIPELINE, kernel->handle);
    *kernel = (struct gpu_kernel){0};
}
