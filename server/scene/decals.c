#include "scene/decals.h"

// From this steepness on, a decal lies flat: the way up a nearly level surface is a matter of
// chance.
#define LEVEL_COSINE 0.9

// A flat one is upright as seen from the front.
static struct direction upright(struct direction normal)
{
    struct direction up = fabs(normal.y) < LEVEL_COSINE ? (struct direction){0, 1, 0}
                                                        : (struct direction){0, 0, -normal.y};
    return direction_unit(direction_add(up, normal, -direction_dot(up, normal)));
}

static void set_column(struct affine *affine, int column, struct direction value)
{
    affine->rows[0][column] = value.x;
    affine->rows[1][column] = value.y;
    affine->rows[2][column] = value.z;
}

static struct direction column_of(struct affine affine, int column)
{
    return (struct direction){affine.rows[0][column], affine.rows[1][column],
                              affine.rows[2][column]};
}

// From the box of struct decal to the model at rest.
static struct affine rest_from_box(const struct decal_request *request, double aspect)
{
    double width = fmin(request->width, request->max_height * aspect), height = width / aspect;
    double depth = isnan(request->depth) ? fmax(width, height) / 2 : request->depth;
    double angle = request->rotation_deg * M_PI / 180;
    struct direction normal = direction_unit(direction_from(request->normal)), up = upright(normal);
    struct direction right =
        direction_add(direction_scale(direction_cross(up, normal), cos(angle)), up, sin(angle));
    struct affine affine;
    set_column(&affine, 0, direction_scale(right, width / 2));
    set_column(&affine, 1, direction_scale(direction_cross(right, normal), height / 2));
    set_column(&affine, 2, direction_scale(normal, depth));
    set_column(&affine, 3, direction_from(request->position));
    return affine;
}

static void find_center(struct placed_decal *placed, const struct surfaces *surfaces,
                        struct affine scene_from_box)
{
    struct ray_hit hit;
    if (!ray_cast_both_ways(&hit, surfaces,
                            (struct ray){column_of(scene_from_box, 3), column_of(scene_from_box, 2),
                                         .t_max = 1, .ignores_alpha = true}))
        return;
    placed->center_part = hit.part;
    const struct material *material = surfaces_material(surfaces, hit.part);
    if (!hit.on_back && material->double_sided && !material_is_solid(material))
        placed->decal.side = -1;
}

struct placed_decal decal_place(const struct decal_request *request, const struct image *image,
                                const struct surfaces *surfaces)
{
    const struct pose *pose = surfaces->pose;
    struct affine scene_from_box =
        affine_product(pose_motion(pose, request->node),
                       rest_from_box(request, (double)image->width / image->height));
    for (int i = 0; i < 3; i++)
        scene_from_box.rows[i][3] -= pose->scene->origin[i];
    struct placed_decal placed = {
        .decal = {.side = 1,
                  .color = {request->color[0], request->color[1], request->color[2]},
                  .opacity = request->opacity,
                  .metallic = request->metallic,
                  .roughness = isnan(request->roughness) ? -1 : request->roughness},
        .center_part = NO_INDEX};
    struct affine box_from_scene;
    if (!(placed.has_area = affine_invert(&box_from_scene, scene_from_box)))
        return placed;
    for (int i = 0; i < 12; i++)
        placed.decal.box_from_scene[i / 4][i % 4] = (float)box_from_scene.rows[i / 4][i % 4];
    direction_store(placed.decal.axis, direction_unit(column_of(scene_from_box, 2)));
    double area = 4
                  * direction_length(
                      direction_cross(column_of(scene_from_box, 0), column_of(scene_from_box, 1)));
    placed.decal.log2_texel_area = (float)log2(area / image->width / image->height);
    find_center(&placed, surfaces, scene_from_box);
    return placed;
}
