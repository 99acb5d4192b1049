// Cameras, and the lights of KHR_lights_punctual.
#include <math.h>

#include "scene/gltf_nodes.h"
#include "scene/gltf_vocabulary.h"

static void read_lens(const struct field *camera, struct model_lens *lens)
{
    static const char *const types[] = {"perspective", "orthographic", NULL};
    field_require(camera, "type");
    unsigned type = field_choice(camera, "type", types);
    struct field values = field_object(camera, types[type]);
    const char *key = type == 0 ? "yfov" : "ymag";
    field_require(&values, key);
    double value = field_number(&values, key, 1);
    *lens = (struct model_lens){.name = field_name(camera), .orthographic = type == 1};
    if (lens->orthographic)
        lens->height = 2 * fabs(value);
    else
        lens->fov_deg = value * 180 / M_PI;
    if (lens->orthographic ? value == 0 : value <= 0)
        (void)member_fail(&values, key, "%g leaves nothing to see", value);
}

bool gltf_read_lenses(struct gltf *gltf)
{
    struct model *model = gltf->model;
    if (!allocate_for(&gltf->root, model->lenses, gltf->cameras.count))
        return false;
    while (model->lens_count < gltf->cameras.count && field_ok(&gltf->root)) {
        struct field camera = field_at(&gltf->cameras, model->lens_count);
        read_lens(&camera, &model->lenses[model->lens_count++]);
    }
    return field_ok(&gltf->root);
}

static float checked_amount(const struct field *owner, const char *key, double value)
{
    if (value < 0)
        (void)member_fail(owner, key, "%g is negative", value);
    return (float)value;
}

static float read_amount(const struct field *owner, const char *key, double fallback)
{
    return checked_amount(owner, key, field_number(owner, key, fallback));
}

// Exporters round a right angle up, and give a hard edge equal angles.
static void read_cone(const struct field *light, struct lamp *lamp)
{
    struct field spot = field_object(light, "spot");
    double outer = fmin(read_amount(&spot, "outerConeAngle", M_PI / 4), M_PI / 2);
    double inner = fmin(read_amount(&spot, "innerConeAngle", 0), outer);
    lamp->outer_deg = (float)(outer * 180 / M_PI);
    lamp->inner_deg = (float)(inner * 180 / M_PI);
}

static void read_lamp(const struct field *light, struct model_lamp *out)
{
    struct lamp *lamp = &out->values;
    out->name = field_name(light);
    field_require(light, "type");
    *lamp = (struct lamp){.type = field_choice(light, "type", gltf_lamp_types),
                          .direction = {0, 0, -1}};
    double color[3] = {1, 1, 1};
    field_numbers(light, "color", color, 3);
    for (int c = 0; c < 3; c++)
        lamp->color[c] = checked_amount(light, "color", color[c]);
    lamp->intensity = read_amount(light, "intensity", 1);
    if (lamp->type != LAMP_SUN)
        lamp->range = read_amount(light, "range", 0);
    if (lamp->type == LAMP_SPOT)
        read_cone(light, lamp);
}

bool gltf_read_lamps(struct gltf *gltf)
{
    struct model *model = gltf->model;
    struct field extensions,
        owner = gltf_extension(&gltf->root, "KHR_lights_punctual", &extensions);
    struct field_list lights = field_list(&owner, "lights", GLTF_LIST_LIMIT);
    if (allocate_for(&owner, model->lamps, lights.count))
        while (model->lamp_count < lights.count && field_ok(&owner)) {
            struct field light = field_at(&lights, model->lamp_count);
            read_lamp(&light, &model->lamps[model->lamp_count++]);
        }
    free(lights.items);
    return field_ok(&owner);
}
