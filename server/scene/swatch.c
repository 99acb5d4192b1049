// A sheet with soft folds shows what a flat chip cannot: sheen, gloss and the relief of a weave.
// It bends one way only, so its texture keeps its true size everywhere.
#include "scene/swatch.h"

#include <math.h>
#include <string.h>

enum { COLUMNS = 161 };

#define SIDE_M 0.2
#define FOLD_M 0.105     // along the cloth
#define STEEPEST_RAD 0.6 // of a fold's flank

// Two vertices a column. The folds run up the sheet, and the middle of the picture is a crest.
static void fold(struct model_primitive *sheet)
{
    const double step = SIDE_M / (COLUMNS - 1);
    double x = 0, z = 0;
    for (int i = 0; i <= COLUMNS / 2; i++) {
        double slope = STEEPEST_RAD * sin(2 * M_PI * i * step / FOLD_M);
        for (int corner = 0; corner < 4; corner++) {
            int side = corner / 2 ? 1 : -1, row = corner % 2, column = COLUMNS / 2 + side * i;
            int index = 2 * column + row;
            memcpy(sheet->positions[index],
                   (vec3){(float)(side * x), (float)(SIDE_M * (0.5 - row)), (float)z},
                   sizeof(vec3));
            memcpy(sheet->normals[index], (vec3){(float)(side * sin(slope)), 0, (float)cos(slope)},
                   sizeof(vec3));
            memcpy(sheet->uvs[0][index], (vec2){(float)column / (COLUMNS - 1), (float)row},
                   sizeof(vec2));
        }
        slope = STEEPEST_RAD * sin(2 * M_PI * (i + 0.5) * step / FOLD_M);
        x += step * cos(slope);
        z -= step * sin(slope);
    }
    for (uint32_t i = 0; i < COLUMNS - 1; i++)
        memcpy(&sheet->indices[6 * (size_t)i],
               (uint32_t[]){2 * i, 2 * i + 1, 2 * i + 2, 2 * i + 2, 2 * i + 1, 2 * i + 3},
               6 * sizeof(uint32_t));
}

static bool make_sheet(struct model_mesh *mesh, struct error *err)
{
    if (!allocate(mesh->primitives, 1, err))
        return false;
    mesh->primitive_count = 1;
    struct model_primitive *sheet = mesh->primitives;
    *sheet = (struct model_primitive){2 * COLUMNS, .triangle_count = 2 * (COLUMNS - 1)};
    bool ok = allocate(sheet->positions, sheet->vertex_count, err)
              && allocate(sheet->normals, sheet->vertex_count, err)
              && allocate(sheet->uvs[0], sheet->vertex_count, err)
              && allocate(sheet->indices, 3 * (size_t)sheet->triangle_count, err);
    if (ok)
        fold(sheet);
    return ok;
}

bool model_swatch(struct model *model, struct error *err)
{
    *model = (struct model){.node_count = 1, .mesh_count = 1, .material_count = 1};
    bool ok = allocate(model->nodes, 1, err) && allocate(model->meshes, 1, err)
              && allocate(model->materials, 1, err) && make_sheet(model->meshes, err)
              && ((model->materials->name = strdup(SWATCH_MATERIAL))
                  || fail_as(err, ERROR_INTERNAL, "out of memory for the swatch"));
    if (!ok) {
        model_destroy(model);
        return false;
    }
    *model->nodes =
        (struct model_node){.parent = NO_INDEX,
                            .in_scene = true,
                            .world_from_node = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    model->materials->values = material_default();
    model->materials->values.metallic = 0;
    return true;
}
