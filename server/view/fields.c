// The top of the table of fields, and its groups.
#include <string.h>

#include "view/field_rows.h"

static const struct field camera[] = {
    {"name", FIELD_NAME, "One of the model's cameras, by name or as `#0`: it gives what is unset.",
     RESTARTS(camera_name, RIGHT_CAMERA), CONTROL("Model's camera", .names = "camera")},
    {"position", FIELD_POINT, "Where the camera is. Unset, it stands back to frame the model.",
     RESTARTS(camera.position, RIGHT_CAMERA), ANY_COORDINATE, CONTROL("Position", LENGTH)},
    {"target", FIELD_POINT, "The point it looks at. Unset, the centre of the model.",
     RESTARTS(camera.target, RIGHT_CAMERA), ANY_COORDINATE, CONTROL("Target", LENGTH)},
    {"up", FIELD_POINT, "The direction that is up in the picture. Unset, +Y.",
     RESTARTS(camera.up, RIGHT_CAMERA), ANY_COORDINATE, CONTROL("Up")},
    {"projection", FIELD_CHOICE, "Under `orthographic`, distance does not change size.",
     RESTARTS(camera.projection, RIGHT_CAMERA), CHOICES("perspective", "orthographic"),
     TEXT("perspective"), .yields_to = "name", CONTROL("Projection")},
    {"fov", FIELD_FLOAT, "The vertical field of view, in degrees.",
     RESTARTS(camera.fov_deg, RIGHT_CAMERA), RANGE(0.1, 175), NUMBER(30), .yields_to = "name",
     CONTROL("Field of view", DEGREES, SLIDER(5, 120))},
    {"height", FIELD_DOUBLE, "Of an orthographic picture. Unset, what `fov` covers at the target.",
     RESTARTS(camera.height, RIGHT_CAMERA), ANY_LENGTH,
     CONTROL("Picture height", LENGTH, LOG_SLIDER(0.1, 10))},
    {"aperture", FIELD_DOUBLE, "The lens's diameter, in the model's units; 0 keeps all in focus.",
     RESTARTS(camera.aperture, RIGHT_CAMERA), RANGE(0, LENGTH_LIMIT), NUMBER(0),
     CONTROL("Aperture", LENGTH, SLIDER(0, 0.5))},
    {"focusDistance", FIELD_DOUBLE, "How far ahead things are sharp. Unset, as far as the target.",
     RESTARTS(camera.focus_distance, RIGHT_CAMERA), ANY_LENGTH,
     CONTROL("Focus distance", LENGTH, LOG_SLIDER(0.1, 20))},
    {0},
};

static const struct field environment[] = {
    {"map", FIELD_NAME, "A given file's stem, or `studio`, `outdoor`, `uniform` or `none`.",
     RESTARTS(environment.map, RIGHT_LIGHTING), TEXT("studio"),
     CONTROL("Map", .names = "environment")},
    {"rotation", FIELD_FLOAT, "Degrees counter-clockwise, seen from above.",
     RESTARTS(environment.rotation_deg, RIGHT_LIGHTING), ANY_ANGLE, NUMBER(0),
     CONTROL("Rotation", ONE_TURN)},
    {"intensity", FIELD_FLOAT, "Multiplies the map's radiance.",
     RESTARTS(environment.intensity, RIGHT_LIGHTING), RANGE(0, 1e6), NUMBER(1),
     CONTROL("Intensity", SLIDER(0, 4))},
    {0},
};

static const struct field floor_fields[] = {
    {"mode", FIELD_CHOICE, "`shadow` shows only the model's shadow; `solid` is a matte square.",
     RESTARTS(floor.mode, RIGHT_LIGHTING), CHOICES("shadow", "solid", "none"), TEXT("shadow"),
     CONTROL("Kind")},
    {"color", FIELD_COLOR, "The floor's reflectance.", RESTARTS(floor.color, RIGHT_LIGHTING),
     RANGE(0, 1), CONTROL("Colour")},
    {"height", FIELD_DOUBLE, "The floor's Y. Unset, the model's lowest point.",
     RESTARTS(floor.height, RIGHT_LIGHTING), ANY_COORDINATE, CONTROL("Height", LENGTH)},
    {"size", FIELD_DOUBLE, "The side of the square. Unset, it follows the model's size.",
     RESTARTS(floor.size, RIGHT_LIGHTING), ANY_LENGTH, CONTROL("Size", LENGTH, LOG_SLIDER(1, 100))},
    {"reflection", FIELD_FLOAT, "How strongly the floor mirrors the model.",
     RESTARTS(floor.reflection, RIGHT_LIGHTING), RANGE(0, 1), NUMBER(0), CONTROL("Reflection")},
    {"roughness", FIELD_FLOAT, "How blurred that reflection is.",
     RESTARTS(floor.roughness, RIGHT_LIGHTING), RANGE(0, 1), NUMBER(0.1), CONTROL("Roughness")},
    {0},
};

static const struct field animation[] = {
    {"clip", FIELD_NAME, "One of the model's animations, by name or as `#0`. Unset, none.",
     RESTARTS(animation.clip, RIGHT_NODES), CONTROL("Clip", .names = "clip")},
    {"time", FIELD_DOUBLE, "Seconds into the clip, which holds its first and last poses.",
     RESTARTS(animation.time_s, RIGHT_NODES), RANGE(-1e9, 1e9), NUMBER(0),
     CONTROL("Time", .unit = "s", SLIDER(0, 10))},
    {0},
};

static const struct field render[] = {
    {"integrator", FIELD_CHOICE,
     "`bidirectional` adds paths from the lights; `auto`, where they pay.",
     RESTARTS(render.integrator, RIGHT_RENDER), CHOICES("auto", "path", "bidirectional"),
     TEXT("auto"), CONTROL("Integrator")},
    {"merging", FIELD_BOOLEAN,
     "Finds caustics behind glass and in mirrors, with a blur that fades.",
     RESTARTS(render.merging, RIGHT_RENDER), .fallback = {.type = cJSON_True}, CONTROL("Merging")},
    {"bounces", FIELD_INTEGER, "0 is direct light only; N allows N further scatterings.",
     RESTARTS(render.bounces, RIGHT_RENDER), RANGE(0, 1024), NUMBER(32),
     CONTROL("Bounces", SLIDER(0, 64))},
    {"clamp", FIELD_FLOAT, "Caps the RGB mean of each indirect contribution; 0 turns it off.",
     RESTARTS(render.clamp, RIGHT_RENDER), RANGE(0, 1e9), NUMBER(0),
     CONTROL("Clamp", SLIDER(0, 100))},
    {"denoise", FIELD_BOOLEAN, "`false` shows the raw film.",
     RESTARTS(render.denoise, RIGHT_RENDER), .fallback = {.type = cJSON_True}, CONTROL("Denoise")},
    {"quality", FIELD_FLOAT, "The estimated PSNR, in dB, at which a picture is final.",
     RESTARTS(render.quality_db, RIGHT_RENDER), RANGE(10, 100), NUMBER(45),
     CONTROL("Quality", .unit = "dB", SLIDER(30, 55))},
    {"region", FIELD_REGION, "Only this is traced: left, top, right and bottom, from 0 to 1.",
     RESTARTS(render.region, RIGHT_RENDER), RANGE(0, 1), CONTROL("Region")},
    {0},
};

static const struct field references[] = {
    {"greyBall", FIELD_BOOLEAN, "A matte ball that reflects 18%.",
     RESTARTS(references.grey_ball, RIGHT_LIGHTING), .fallback = {.type = cJSON_False},
     CONTROL("Grey ball")},
    {"chromeBall", FIELD_BOOLEAN, "A perfect mirror.",
     RESTARTS(references.chrome_ball, RIGHT_LIGHTING), .fallback = {.type = cJSON_False},
     CONTROL("Chrome ball")},
    {"colorChart", FIELD_BOOLEAN, "The 24 patches of a ColorChecker, which face the camera.",
     RESTARTS(references.color_chart, RIGHT_LIGHTING), .fallback = {.type = cJSON_False},
     CONTROL("Colour chart")},
    {"position", FIELD_POINT, "Where they stand. Unset, beside the model as the camera sees it.",
     RESTARTS(references.position, RIGHT_LIGHTING), ANY_COORDINATE, CONTROL("Position", LENGTH)},
    {"size", FIELD_DOUBLE, "Their width together. Unset, it follows the model's size.",
     RESTARTS(references.size, RIGHT_LIGHTING), ANY_LENGTH,
     CONTROL("Size", LENGTH, LOG_SLIDER(0.05, 2))},
    {0},
};

static const struct field white_balance[] = {
    {"temperature", FIELD_FLOAT, "Of the light that looks white: higher makes the picture warmer.",
     REDISPLAYS(display.temperature_k, RIGHT_DISPLAY), RANGE(2000, 15000),
     NUMBER(VIEW_NEUTRAL_TEMPERATURE_K),
     CONTROL("Temperature", .unit = "K", LOG_SLIDER(2000, 15000))},
    {"tint", FIELD_FLOAT, "Below 0 makes the picture greener, and above 0 more magenta.",
     REDISPLAYS(display.tint, RIGHT_DISPLAY), RANGE(-100, 100), NUMBER(0), CONTROL("Tint")},
    {0},
};

static const struct field display[] = {
    {"exposure", FIELD_FLOAT, "In stops: each one doubles the light.",
     REDISPLAYS(display.exposure_stops, RIGHT_DISPLAY), RANGE(-32, 32), NUMBER(0),
     CONTROL("Exposure", .unit = "stops", SLIDER(-5, 5))},
    {"whiteBalance", FIELD_GROUP, "Which light looks white.", .members = white_balance,
     CONTROL("White balance")},
    {"toneMap", FIELD_CHOICE, "`neutral` is Khronos PBR Neutral; `none` clamps.",
     REDISPLAYS(display.tone_map, RIGHT_DISPLAY), CHOICES("neutral", "aces", "agx", "none"),
     TEXT("neutral"), CONTROL("Tone map")},
    {"lut", FIELD_NAME, "A .cube file's stem. It follows the tone map and the sRGB curve.",
     REDISPLAYS(lut_name, RIGHT_DISPLAY), CONTROL("LUT", .names = "lut")},
    {"channel", FIELD_CHOICE, "The picture itself, or a diagnostic view of it.",
     RESTARTS(channel, RIGHT_RENDER),
     CHOICES("beauty", "albedo", "normal", "depth", "samples", "noise"), TEXT("beauty"),
     CONTROL("Channel")},
    {0},
};

static const struct field top_level[] = {
    {"scene", FIELD_NAME, "A model's file stem. Unset, the first model given.",
     RESTARTS(scene, RIGHT_SCENE), CONTROL("Model", .names = "scene")},
    {"product", FIELD_BOOLEAN, "`false` leaves the scene's product file out.",
     RESTARTS(uses_product, RIGHT_SCENE), .fallback = {.type = cJSON_True},
     CONTROL("Product file")},
    {"stage", FIELD_NAME, "One of the scenes in the model's file, by name or as `#0`.",
     RESTARTS(stage, RIGHT_SCENE), CONTROL("Stage", .names = "stage")},
    {"camera", FIELD_GROUP, "Where the picture is taken from, and with what lens.",
     .members = camera, CONTROL("Camera")},
    {"environment", FIELD_GROUP, "Light from far away.", .members = environment,
     CONTROL("Environment")},
    {"background", FIELD_BACKGROUND, "A colour, shown exactly, or `environment` or `transparent`.",
     RESTARTS(background, RIGHT_LIGHTING), RANGE(0, 1), CHOICES("environment", "transparent"),
     TEXT("#ffffff"), CONTROL("Background")},
    {"floor", FIELD_GROUP, "A level floor under the model.", .members = floor_fields,
     CONTROL("Floor")},
    {"lights", FIELD_MAP, "Added lights, or edits of the model's by name or as `#0`.",
     .members = view_light_fields, .entry_limit = VIEW_LIGHT_LIMIT, .keeps_empty = true,
     .right = RIGHT_LIGHTING, .effect = VIEW_RESTARTED, .offset = offsetof(struct view, lights),
     CONTROL("Lights")},
    {"references", FIELD_GROUP, "Objects of known colour, lit by the scene.", .members = references,
     CONTROL("References")},
    {"variant", FIELD_NAME, "One of the model's material variants.",
     RESTARTS(variant, RIGHT_VARIANT), CONTROL("Variant", .names = "variant")},
    {"options", FIELD_NAMES, "The choice in each of the product's groups. Unset, its default.",
     .entry_limit = VIEW_OPTION_LIMIT, .right = RIGHT_VARIANT, .effect = VIEW_RESTARTED,
     CONTROL("Options")},
    {"materials", FIELD_MAP,
     "Overrides, by glTF name or by index as `#3`. A factor multiplies its texture.",
     .members = view_material_fields, .entry_limit = VIEW_MATERIAL_LIMIT,
     .offset = offsetof(struct view, materials), CONTROL("Materials", .names = "material")},
    {"nodes", FIELD_MAP, "Edits of the model's nodes, by name or by index as `#3`.",
     .members = view_node_fields, .entry_limit = VIEW_NODE_LIMIT,
     .offset = offsetof(struct view, nodes), CONTROL("Nodes", .names = "node")},
    {"decals", FIELD_MAP, "Pictures projected onto the model, by names of your choice.",
     .members = view_decal_fields, .entry_limit = DECAL_LIMIT,
     .offset = offsetof(struct view, decals), CONTROL("Decals")},
    {"hotspots", FIELD_MAP, "Points that each frame locates, by names of your choice.",
     .members = view_hotspot_fields, .entry_limit = VIEW_HOTSPOT_LIMIT,
     REDISPLAYS(hotspots, RIGHT_DISPLAY), CONTROL("Hotspots")},
    {"animation", FIELD_GROUP, "Poses the model as a clip has it at one time.",
     .members = animation, CONTROL("Animation")},
    {"render", FIELD_GROUP, "How the picture is computed.", .members = render, CONTROL("Render")},
    {"display", FIELD_GROUP, "How computed light becomes pixels.", .members = display,
     CONTROL("Display")},
    {0},
};

const struct field view_root = {"view", FIELD_GROUP,
                                "A Pathcast view, or a merge patch of one: null unsets a field.",
                                .members = top_level, CONTROL("View")};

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
