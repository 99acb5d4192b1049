// Cameras and lights. What glTF cannot say of them goes into the remaining view.
#include <float.h>
#include <stdio.h>

#include "export/exporter.h"
#include "scene/gltf_vocabulary.h"
#include "scene/pose_nodes.h"
#include "view/point.h"

// A spot that fades from this angle to a right one gives as much light in all as a flat lamp of
// the same intensity: 2 pi (1 - c + c / 3) = pi.
#define FLAT_LAMP_INNER_COSINE 0.75

// In radii of the model: the nearest that a camera's near plane comes.
#define LEAST_NEAR 0.01

// It looks along -z. With no use for `up`, +X is to the right, as in the renderer.
static struct affine facing(const double position[3], struct direction ahead, struct direction up)
{
    struct direction back = direction_unit(direction_scale(ahead, -1));
    struct direction right = direction_cross(direction_unit(up), back);
    if (direction_length(right) <= 1e-9)
        right = direction_cross((struct direction){0, 1, 0}, back);
    right = direction_length(right) > 1e-9 ? direction_unit(right) : (struct direction){1, 0, 0};
    up = direction_cross(back, right);
    return (struct affine){{{right.x, up.x, back.x, position[0]},
                            {right.y, up.y, back.y, position[1]},
                            {right.z, up.z, back.z, position[2]}}};
}

// The renderer clips nothing, so the planes leave room to move about the model.
static uint32_t lens_write(struct exporter *exporter, const struct model_lens *lens,
                           const double position[3], uvec2 size)
{
    struct glb *glb = &exporter->glb;
    const struct pose_bounds *bounds = &exporter->pose.framing;
    double distance = span(position, bounds->center);
    const char *type = lens->orthographic ? "orthographic" : "perspective";
    cJSON *json = cJSON_CreateObject();
    glb_put_text(glb, json, "name", lens->name);
    glb_put_text(glb, json, "type", type);
    cJSON *values = glb_object(glb, json, type);
    if (lens->orthographic) {
        glb_put_number(glb, values, "xmag", lens->height / 2 * size.x / size.y);
        glb_put_number(glb, values, "ymag", lens->height / 2);
        glb_put_number(glb, values, "znear", 0);
        glb_put_number(glb, values, "zfar", 2 * (distance + bounds->radius));
    } else {
        float near = (float)fmax(LEAST_NEAR * bounds->radius, (distance - bounds->radius) / 10);
        glb_put_number(glb, values, "yfov", lens->fov_deg * RADIANS);
        glb_put_floats(glb, values, "znear", &near, 1);
    }
    return glb_share(glb, LIST_CAMERAS, json);
}

static void describe_camera(struct exporter *exporter, const struct view_camera *camera,
                            uint32_t place)
{
    struct glb *glb = &exporter->glb;
    cJSON *json = glb_object(glb, exporter->remainder, "camera");
    char name[16];
    snprintf(name, sizeof name, "#%u", place);
    glb_put_text(glb, json, "name", name);
    glb_put_doubles(glb, json, "target", camera->target, 3);
    if (camera->aperture > 0) {
        glb_put_number(glb, json, "aperture", camera->aperture);
        glb_put_number(glb, json, "focusDistance", camera->focus_distance);
    }
}

// The view's comes first in `cameras`, which is the one that viewers offer.
void cameras_write(struct exporter *exporter, uvec2 size)
{
    struct glb *glb = &exporter->glb;
    const struct pose *pose = &exporter->pose;
    struct view_camera camera;
    if (!glb_try(glb, view_frame_camera(&camera, exporter->view, pose, size, glb->err)))
        return;
    const struct model_lens lens = {"view", camera.projection == PROJECTION_ORTHOGRAPHIC,
                                    camera.fov_deg, camera.height};
    struct direction ahead =
        direction_add(direction_from(camera.target), direction_from(camera.position), -1);
    struct affine place = facing(camera.position, ahead, direction_from(camera.up));
    glb_put_number(glb, node_add(exporter, &exporter->world, lens.name, place).json, "camera",
                   lens_write(exporter, &lens, camera.position, size));
    uint32_t count = 0;
    for (const struct pose_camera *own = pose->cameras; own < pose->cameras + pose->camera_count;
         own++) {
        if (!pose->nodes[own->node].shown)
            continue;
        glb_put_number(glb, exporter->nodes[own->node].json, "camera",
                       lens_write(exporter, own->lens, own->position, size));
        count++;
    }
    describe_camera(exporter, &camera, count);
}

static bool is_flat(const struct lamp *lamp)
{
    return lamp->type == LAMP_RECTANGLE || lamp->type == LAMP_DISC;
}

// glTF wants the inner angle below the outer. Readers give the fade a least width anyway.
static void write_cone(struct glb *glb, cJSON *json, const struct lamp *lamp)
{
    double outer = is_flat(lamp) ? M_PI / 2 : fmin(fmax(lamp->outer_deg * RADIANS, 1e-6), M_PI / 2);
    double inner = is_flat(lamp) ? acos(FLAT_LAMP_INNER_COSINE) : lamp->inner_deg * RADIANS;
    cJSON *spot = glb_object(glb, json, "spot");
    glb_put_number(glb, spot, "innerConeAngle", fmin(inner, outer * (1 - 1e-4)));
    glb_put_number(glb, spot, "outerConeAngle", outer);
}

static uint32_t light_write(struct glb *glb, const struct lamp *lamp, const char *name)
{
    enum lamp_type type = is_flat(lamp) ? LAMP_SPOT : lamp->type;
    float peak = fmaxf(fmaxf(lamp->color[0], lamp->color[1]), fmaxf(lamp->color[2], 1));
    const vec3 color = {lamp->color[0] / peak, lamp->color[1] / peak, lamp->color[2] / peak};
    cJSON *json = cJSON_CreateObject();
    glb_put_text(glb, json, "name", name);
    glb_put_text(glb, json, "type", gltf_lamp_types[type]);
    glb_put_floats(glb, json, "color", color, 3);
    glb_put_floats(glb, json, "intensity", &(float){fminf(lamp->intensity * peak, FLT_MAX)}, 1);
    if (type != LAMP_SUN && lamp->range > 0)
        glb_put_floats(glb, json, "range", &lamp->range, 1);
    if (type == LAMP_SPOT)
        write_cone(glb, json, lamp);
    return glb_share(glb, LIST_LIGHTS, json);
}

// An edit of the file's light that gives it back its shape.
static void describe_shape(struct exporter *exporter, const struct lamp *lamp, const char *key)
{
    struct glb *glb = &exporter->glb;
    if (!is_flat(lamp) && (lamp->type == LAMP_SUN ? lamp->angle_deg : lamp->radius) == 0)
        return;
    cJSON *entry =
        glb_put(glb, glb_object(glb, exporter->remainder, "lights"), key, cJSON_CreateObject());
    if (is_flat(lamp))
        glb_put_text(glb, entry, "type", lamp->type == LAMP_DISC ? "disc" : "rectangle");
    if (lamp->type == LAMP_RECTANGLE)
        glb_put_floats(glb, entry, "size", lamp->size, 2);
    else if (lamp->type == LAMP_SUN)
        glb_put_floats(glb, entry, "angle", &lamp->angle_deg, 1);
    else
        glb_put_floats(glb, entry, "radius", &lamp->radius, 1);
}

static bool stays_on_node(const struct pose *pose, const struct lamp *lamp, uint32_t node)
{
    if (node == NO_INDEX)
        return false;
    struct lamp own = node_lamp(&pose->scene->model, node, pose->nodes[node].world_from_node);
    bool stays = true;
    for (int i = 0; i < 3; i++)
        stays &= lamp->position[i] == own.position[i]
                 && (lamp->type == LAMP_POINT || lamp->direction[i] == own.direction[i]);
    return stays;
}

// `place` is its index among the file's lights, in the order of their nodes.
static void hang_lamp(struct exporter *exporter, const struct lamp *lamp, struct lamp_origin origin,
                      uint32_t place)
{
    struct glb *glb = &exporter->glb;
    bool is_own = origin.node != NO_INDEX;
    const char *name = is_own ? exporter->model->nodes[origin.node].lamp->name : origin.entry;
    struct written_node node = is_own ? exporter->nodes[origin.node] : exporter->world;
    if (!stays_on_node(&exporter->pose, lamp, origin.node))
        node = node_add(
            exporter, &node, name,
            facing(lamp->position, direction_of(lamp->direction), (struct direction){0, 1, 0}));
    glb_put_number(glb, glb_extension(glb, node.json, "KHR_lights_punctual"), "light",
                   light_write(glb, lamp, name));
    char key[16];
    snprintf(key, sizeof key, "#%u", place);
    describe_shape(exporter, lamp, is_own ? key : name);
}

void lights_write(struct exporter *exporter)
{
    struct glb *glb = &exporter->glb;
    const struct pose *pose = &exporter->pose;
    struct lamp_origin *origins = NULL;
    struct view_lamps lamps = {0};
    if (!glb_allocate(glb, origins, (size_t)pose->lamp_count + VIEW_LIGHT_LIMIT))
        return;
    glb_check(glb, view_lamps_resolve_with(&lamps, origins, exporter->view, pose, glb->err));
    uint32_t place = 0;
    for (int gets_node = 0; gets_node < 2; gets_node++)
        for (uint32_t i = 0; i < lamps.count; i++)
            if (stays_on_node(pose, &lamps.lamps[i], origins[i].node) != gets_node)
                hang_lamp(exporter, &lamps.lamps[i], origins[i], place++);
    free(lamps.lamps);
    free(origins);
}
