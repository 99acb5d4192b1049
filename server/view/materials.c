// What a view makes of a model's materials.
#include <string.h>

#include "base/nearest.h"
#include "view/overrides.h"

static bool resolve_materials(struct view_materials *resolved, const struct view *view,
                              const struct model *model, struct error *err)
{
    struct named materials = NAMED("material", model->materials, model->material_count);
    struct entry_list list;
    bool ok = entry_list_create(&list, view->document, "materials", err);
    for (uint32_t i = 0; ok && i < model->material_count; i++) {
        resolved->materials[i] = model->materials[i].values;
        ok = overrides_apply(resolved, i, entry_list_match(&list, materials, i), model, err);
    }
    ok = ok && entry_list_check(&list, materials, err);
    free(list.items);
    return ok;
}

bool view_find_variant(uint32_t *variant, const char *name, const struct model *model,
                       struct error *err)
{
    for (*variant = 0; *variant < model->variant_count; ++*variant)
        if (strcmp(model->variants[*variant], name) == 0)
            return true;
    struct nearest nearest = {.wanted = name};
    for (uint32_t i = 0; i < model->variant_count; i++)
        nearest_offer(&nearest, model->variants[i]);
    return fail_unknown(err, ERROR_NOT_FOUND, "variant", &nearest);
}

bool view_materials_resolve(struct view_materials *resolved, const struct view *view,
                            const struct scene *scene, struct error *err)
{
    uint32_t count = scene->model.material_count;
    *resolved = (struct view_materials){count, count, .variant = NO_INDEX};
    bool ok =
        (!view->variant || view_find_variant(&resolved->variant, view->variant, &scene->model, err))
        && allocate(resolved->materials, count, err) && allocate(resolved->repeats_m, count, err)
        && allocate(resolved->part_materials, scene->part_count, err)
        && resolve_materials(resolved, view, &scene->model, err);
    for (uint32_t i = 0; ok && i < scene->part_count; i++)
        resolved->part_materials[i] =
            primitive_material(scene->parts[i].primitive, resolved->variant);
    ok = ok && overrides_apply_to_nodes(resolved, view, scene, err);
    if (!ok)
        view_materials_destroy(resolved);
    return ok;
}

void view_materials_destroy(struct view_materials *resolved)
{
    free(resolved->textures);
    free(resolved->materials);
    free(resolved->repeats_m);
    free(resolved->part_materials);
    *resolved = (struct view_materials){0};
}
