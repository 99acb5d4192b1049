// The top of the table of fields, and its groups.
#include <string.h>

#include "view/field_rows.h"

static const struct field camera[] = {
    {"name", FIELD_NAME, "One of the model's cameras, by name or as `#0`: it gives what is unset.",
     RESTARTS(camera_name, RIGHT_CAMERA)},
    {"position", FIELD_POINT, "Where the camera is. Unset, it stands back to frame the model.",
     RESTARTS(camera.position, RIGHT_CAMERA), ANY_COORDINATE},
    {"target", FIELD_POINT, "The point it looks at. Unset, the centre of the model.",
     RESTARTS(camera.target, RIGHT_CAMERA), ANY_COORDINATE},
    {"up", FIELD_POINT, "The direction that is up in the picture. Unset, +Y.",
     RESTARTS(camera.up, RIGHT_CAMERA), ANY_COORDINATE},
    {"projection", FIELD_CHOICE, "Under `orthographic`, distance does not change size.",
     RESTARTS(camera.projection, RIGHT_CAMERA), CHOICES("perspective", "orthographic"),
     TEXT("perspective"), .yields_to = "name"},
    {"fov", FIELD_FLOAT, "The vertical field of view, in degrees.",
     RESTARTS(camera.fov_deg, RIGHT_CAMERA), RANGE(0.1, 175), NUMBER(30), .yields_to = "name"},
    {"height", FIELD_DOUBLE, "Of an orthographic picture. Unset, what `fov` covers at the target.",
     RESTARTS(camera.height, RIGHT_CAMERA), ANY_LENGTH},
    {"aperture", FIELD_DOUBLE, "The lens's diameter, in the model's units; 0 keeps all in focus.",
     RESTARTS(camera.aperture, RIGHT_CAMERA), RANGE(0, LENGTH_LIMIT), NUMBER(0)},
    {"focusDistance", FIELD_DOUBLE, "How far ahead things are sharp. Unset, as far as the target.",
     RESTARTS(camera.focus_distance, RIGHT_CAMERA), ANY_LENGTH},
    {0},
};

static const struct field environment[] = {
    {"map", FIELD_NAME, "A given file's stem, or `studio`, `outdoor`, `uniform` or `none`.",
     RESTARTS(environment.map, RIGHT_LIGHTING), TEXT("studio")},
    {"rotation", FIELD_FLOAT, "Degrees counter-clockwise, seen from above.",
     RESTARTS(environment.rotation_deg, RIGHT_LIGHTING), ANY_ANGLE, NUMBER(0)},
    {"intensity", FIELD_FLOAT, "Multiplies the map's radiance.",
     RESTARTS(environment.intensity, RIGHT_LIGHTING), RANGE(0, 1e6), NUMBER(1)},
    {0},
};

static const struct field floor_fields[] = {
    {"mode", FIELD_CHOICE, "`shadow` shows only the model's shadow; `solid` is a matte square.",
     RESTARTS(floor.mode, RIGHT_LIGHTING), CHOICES("shadow", "solid", "none"), TEXT("shadow")},
    {"color", FIELD_COLOR, "The floor's reflectance.", RESTARTS(floor.color, RIGHT_LIGHTING),
     RANGE(0, 1)},
    {"height", FIELD_DOUBLE, "The floor's Y. Unset, the model's lowest point.",
     RESTARTS(floor.height, RIGHT_LIGHTING), ANY_COORDINATE},
    {"size", FIELD_DOUBLE, "The side of the square. Unset, it follows the model's size.",
     RESTARTS(floor.size, RIGHT_LIGHTING), ANY_LENGTH},
    {"reflection", FIELD_FLOAT, "How strongly the floor mirrors the model.",
     RESTARTS(floor.reflection, RIGHT_LIGHTING), RANGE(0, 1), NUMBER(0)},
    {"roughness", FIELD_FLOAT, "How blurred that reflection is.",
     RESTARTS(floor.roughness, RIGHT_LIGHTING), RANGE(0, 1), NUMBER(0.1)},
    {0},
};

static const struct field animation[] = {
    {"clip", FIELD_NAME, "One of the model's animations, by name or as `#0`. Unset, none.",
     RESTARTS(animation.clip, RIGHT_NODES)},
    {"time", FIELD_DOUBLE, "Seconds into the clip, which holds its first and last poses.",
     RESTARTS(animation.time_s, RIGHT_NODES), RANGE(-1e9, 1e9), NUMBER(0)},
    {0},
};

static const struct field render[] = {
    {"integrator", FIELD_CHOICE, "How light is traced. `auto` chooses `path`.",
     RESTARTS(render.integrator, RIGHT_RENDER), CHOICES("auto", "path"), TEXT("auto")},
    {"bounces", FIELD_INTEGER, "0 is direct light only; N allows N further scatterings.",
     RESTARTS(render.bounces, RIGHT_RENDER), RANGE(0, 1024), NUMBER(32)},
    {"clamp", FIELD_FLOAT, "Caps the RGB mean of each indirect contribution; 0 turns it off.",
     RESTARTS(render.clamp, RIGHT_RENDER), RANGE(0, 1e9), NUMBER(0)},
    {"denoise", FIELD_BOOLEAN, "`false` shows the raw film.",
     RESTARTS(render.denoise, RIGHT_RENDER), .fallback = {.type = cJSON_True}},
    {"quality", FIELD_FLOAT, "The estimated PSNR, in dB, at which a picture is final.",
     RESTARTS(render.quality_db, RIGHT_RENDER), RANGE(10, 100), NUMBER(45)},
    {0},
};

static const struct field display[] = {
    {"exposure", FIELD_FLOAT, "In stops: each one doubles the light.",
     REDISPLAYS(display.exposure_stops, RIGHT_DISPLAY), RANGE(-32, 32), NUMBER(0)},
    {"toneMap", FIELD_CHOICE, "`neutral` is Khronos PBR Neutral; `none` clamps.",
     REDISPLAYS(display.tone_map, RIGHT_DISPLAY), CHOICES("neutral", "aces", "agx", "none"),
     TEXT("neutral")},
    {0},
};

static const struct field top_level[] = {
    {"scene", FIELD_NAME, "A model's file stem. Unset, the first model given.",
     RESTARTS(scene, RIGHT_SCENE)},
    {"product", FIELD_BOOLEAN, "`false` leaves the scene's product file out.",
     RESTARTS(uses_product, RIGHT_SCENE), .fallback = {.type = cJSON_True}},
    {"stage", FIELD_NAME, "One of the scenes in the model's file, by name or as `#0`.",
     RESTARTS(stage, RIGHT_SCENE)},
    {"camera", FIELD_GROUP, "Where the picture is taken from, and with what lens.",
     .members = camera},
    {"environment", FIELD_GROUP, "Light from far away.", .members = environment},
    {"background", FIELD_BACKGROUND, "A colour, shown exactly, or `environment` or `transparent`.",
     RESTARTS(background, RIGHT_LIGHTING), RANGE(0, 1), CHOICES("environment", "transparent"),
     TEXT("#ffffff")},
    {"floor", FIELD_GROUP, "A level floor under the model.", .members = floor_fields},
    {"lights", FIELD_MAP, "Added lights, or edits of the model's by name or as `#0`.",
     .members = view_light_fields, .entry_limit = VIEW_LIGHT_LIMIT, .keeps_empty = true,
     .right = RIGHT_LIGHTING, .effect = VIEW_RESTARTED, .offset = offsetof(struct view, lights)},
    {"variant", FIELD_NAME, "One of the model's material variants.",
     RESTARTS(variant, RIGHT_VARIANT)},
    {"options", FIELD_NAMES, "The choice in each of the product's groups. Unset, its default.",
     .entry_limit = VIEW_OPTION_LIMIT, .right = RIGHT_VARIANT, .effect = VIEW_RESTARTED},
    {"materials", FIELD_MAP,
     "Overrides, by glTF name or by index as `#3`. A factor multiplies its texture.",
     .members = view_material_fields, .entry_limit = VIEW_MATERIAL_LIMIT,
     .offset = offsetof(struct view, materials)},
    {"nodes", FIELD_MAP, "Edits of the model's nodes, by name or by index as `#3`.",
     .members = view_node_fields, .entry_limit = VIEW_NODE_LIMIT,
     .offset = offsetof(struct view, nodes)},
    {"decals", FIELD_MAP, "Pictures projected onto the model, by names of your choice.",
     .members = view_decal_fields, .entry_limit = DECAL_LIMIT,
     .offset = offsetof(struct view, decals)},
    {"hotspots", FIELD_MAP, "Points that each frame locates, by names of your choice.",
     .members = view_hotspot_fields, .entry_limit = VIEW_HOTSPOT_LIMIT,
     REDISPLAYS(hotspots, RIGHT_DISPLAY)},
    {"animation", FIELD_GROUP, "Poses the model as a clip has it at one time.",
     .members = animation},
    {"render", FIELD_GROUP, "How the picture is computed.", .members = render},
    {"display", FIELD_GROUP, "How computed light becomes pixels.", .members = display},
    {0},
};

const struct field view_root = {"view", FIELD_GROUP,
                                "A Pathcast view, or a merge patch of one: null unsets a field.",
                                .members = top_level};

const struct field *view_field_member(const struct field *parent, const char *key)
{
    for (const struct field *member = parent->members; member->key; member++)
        if (strcmp(member->key, key) == 0)
            return member;
    return NULL;
}

const char *view_right_name(enum view_right right)
{
    static const char *const names[] = {"scene",     "camera", "lighting", "variant",
                                        "materials", "render", "display",  "nodes"};
    _Static_assert(RIGHTS_ALL + 1 == 1 << COUNT_OF(names), "a right has no name");
    return names[__builtin_ctz(right)];
}
