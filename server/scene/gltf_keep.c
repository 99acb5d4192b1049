// Keeps what only an export reads.
#include <string.h>

#include "scene/gltf.h"
#include "scene/gltf_vocabulary.h"

static char *copy_text(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? strdup(text) : NULL;
}

static char **copy_names(const struct field_list *list)
{
    char **names = list->count ? calloc(list->count, sizeof *names) : NULL;
    for (uint32_t i = 0; names && i < list->count; i++)
        names[i] = copy_text(list->items[i], "name");
    return names;
}

static void read_spare_maps(struct gltf *gltf, uint32_t index)
{
    struct field material = field_at(&gltf->materials, index), extensions;
    for (int i = 0; i < SPARE_COUNT && field_ok(&material); i++) {
        const char *extension = gltf_group_extensions[gltf_spare_slots[i].group];
        struct field group =
            extension ? gltf_extension(&material, extension, &extensions) : material;
        struct field info = field_object(&group, gltf_spare_slots[i].key);
        gltf->model->kept.spare_maps[index][i] = gltf_read_spare_map(gltf, &info);
    }
}

static void keep_file(struct gltf *gltf, uint32_t image)
{
    struct bytes *kept = &gltf->model->kept.image_files[image], file = gltf->image_files[image];
    if (!kept->data)
        *kept = memory_copy(file.data, file.size);
}

void gltf_keep(struct gltf *gltf)
{
    struct model *model = gltf->model;
    struct model_keepsakes *kept = &model->kept;
    kept->copyright =
        copy_text(cJSON_GetObjectItemCaseSensitive(gltf->root.json, "asset"), "copyright");
    kept->mesh_names = copy_names(&gltf->meshes);
    kept->image_names = copy_names(&gltf->images);
    if (!model->image_count || !allocate_for(&gltf->root, kept->image_files, model->image_count)
        || !allocate_for(&gltf->root, kept->spare_maps, model->material_count))
        return;
    for (uint32_t i = 0; i < model->texture_count; i++)
        keep_file(gltf, model->textures[i].image);
    for (uint32_t i = 0; i < gltf->materials.count; i++) {
        read_spare_maps(gltf, i);
        for (struct spare_map *map = kept->spare_maps[i]; map < kept->spare_maps[i] + SPARE_COUNT;
             map++)
            if (map->is_set)
                keep_file(gltf, map->texture.image);
    }
}
