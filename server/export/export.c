#include "export/exporter.h"

static bool resolve(struct exporter *exporter, const struct scene *scene, struct error *err)
{
    struct pose_request request;
    struct view_materials *materials = &exporter->materials;
    exporter->model = &scene->model;
    bool ok = view_pose_request(&request, exporter->view, &scene->model, err)
              && pose_create(&exporter->pose, scene, &request, err);
    free(request.edits);
    exporter->stage = request.stage == NO_INDEX ? scene->model.default_stage : request.stage;
    return ok && view_materials_resolve(materials, exporter->view, scene, err)
           && view_materials_fit(materials, &exporter->pose, err)
           && (exporter->images = memory_allocate(materials->texture_count, sizeof(void *), err))
           && (exporter->surfaces = memory_allocate(materials->count, sizeof(void *), err))
           && allocate(exporter->nodes, scene->model.node_count, err)
           && (exporter->pool = pool_create(pool_core_count(), err));
}

static void write_scene(struct exporter *exporter)
{
    struct glb *glb = &exporter->glb;
    const struct model *model = exporter->model;
    glb_put_text(glb, glb_object(glb, glb->root, "asset"), "copyright", model->kept.copyright);
    glb_put_number(glb, glb->root, "scene", 0);
    exporter->world = (struct written_node){
        glb_put(glb, glb_array(glb, glb->root, "scenes"), NULL, cJSON_CreateObject()), NO_INDEX,
        AFFINE_IDENTITY};
    if (exporter->stage < model->stage_count)
        glb_put_text(glb, exporter->world.json, "name", model->stages[exporter->stage].name);
}

static void exporter_destroy(struct exporter *exporter)
{
    for (uint32_t i = 0; exporter->images && i < exporter->materials.texture_count; i++)
        cache_release(exporter->images[i]);
    for (uint32_t i = 0; exporter->surfaces && i < exporter->materials.count; i++)
        free(exporter->surfaces[i]);
    free(exporter->images);
    free(exporter->surfaces);
    free(exporter->nodes);
    pool_destroy(exporter->pool);
    view_materials_destroy(&exporter->materials);
    pose_destroy(&exporter->pose);
    glb_destroy(&exporter->glb);
}

bool export_glb(struct bytes *file, struct catalog *catalog, const struct view *view, uvec2 size,
                struct error *err)
{
    *file = (struct bytes){0};
    const struct scene *scene =
        catalog_scene(catalog, view->scene, (struct stage_listener){0}, err);
    if (!scene)
        return false;
    struct exporter exporter = {.catalog = catalog, .view = view};
    glb_begin(&exporter.glb, err);
    if (glb_try(&exporter.glb, resolve(&exporter, scene, err))) {
        write_scene(&exporter);
        remainder_begin(&exporter);
        nodes_write(&exporter);
        cameras_write(&exporter, size);
        lights_write(&exporter);
        hotspots_write(&exporter);
        draws_write(&exporter);
        decals_write(&exporter);
    }
    bool ok = glb_finish(&exporter.glb, file);
    exporter_destroy(&exporter);
    cache_release(scene);
    return ok;
}
