#include "scene/scene_bytes.h"

#include "scene/pose_layout.h"
#include "scene/scene_flat.h"

static size_t forms_bytes(const struct scene_form *forms, uint32_t count)
{
    size_t bytes = count * sizeof *forms;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; forms[i].deformed && j < forms[i].mesh.primitive_count; j++)
            bytes += forms[i].mesh.primitives[j].vertex_count * (2 * sizeof(vec3) + sizeof(vec4));
    return bytes;
}

size_t scene_bytes(const struct scene *scene)
{
    struct flat measure = {0};
    scene_flatten(&measure, (struct scene *)scene);
    return measure.offset + forms_bytes(scene->forms, scene->form_count)
           + scene->part_count * sizeof *scene->parts + scene->draw_count * sizeof *scene->draws;
}

size_t pose_bytes(const struct pose *pose)
{
    const struct pose_layout *layout = pose->layout;
    return forms_bytes(layout->forms, layout->form_count) + pose->part_count * sizeof *pose->parts
           + pose->scene->draw_count * sizeof *layout->draws
           + layout->own.placement_count * sizeof *layout->own.placements
           + pose->scene->model.node_count * sizeof *pose->nodes
           + pose->lamp_count * sizeof *pose->lamps;
}
