// The rows of the table of a product file's keys, and of a library's.
#include "catalog/product_form.h"

enum { ENTRY_LIMIT = 4096 };

#define ROWS(...) ((const struct form[]){__VA_ARGS__, {0}})
#define ONE(...) (&(const struct form){__VA_ARGS__})
#define MAP_OF(entry, limit) .item = (entry), .max = (limit)
#define LIST_OF(entry) .item = (entry), .min = 1, .max = ENTRY_LIMIT

#define SCHEMA                                                                                     \
    {                                                                                              \
        "$schema", FORM_TEXT, .description = "For editors; ignored."                               \
    }
#define LABEL                                                                                      \
    {                                                                                              \
        "label", FORM_TEXT, .description = "What a visitor reads. Unset, its name."                \
    }
#define DATA                                                                                       \
    {                                                                                              \
        "data", FORM_ANY, .description = "The shop's own, such as a SKU. Passed on as it is."      \
    }
#define SWATCH                                                                                     \
    {                                                                                              \
        "swatch", FORM_EITHER, "Its picture. Unset, its material's.", .members = swatch_forms      \
    }

#define COLOR_SWATCH                                                                               \
    {                                                                                              \
        .type = FORM_COLOR, .description = "\"#rrggbb\""                                           \
    }
#define NO_SWATCH                                                                                  \
    {                                                                                              \
        .type = FORM_FALSE, .description = "false"                                                 \
    }
#define URL "url", FORM_NAME, .description = "A picture of the shop's own."

static const struct form name = {.type = FORM_NAME};

static const struct form name_forms[] = {
    {.type = FORM_NAME, .description = "a name"},
    {.type = FORM_LIST, .description = "a list of names", LIST_OF(&name)},
    {0},
};

static const struct form material_forms[] = {
    {.type = FORM_NAME, .description = "\"LIBRARY/MATERIAL\""},
    {.type = FORM_OBJECT, .description = "a material's fields", .view_key = "materials"},
    {0},
};

static const struct form swatch_forms[] = {
    COLOR_SWATCH,
    NO_SWATCH,
    {.type = FORM_OBJECT,
     .description = "an object with \"url\" or \"material\"",
     .min = 1,
     .max = 1,
     .members =
         ROWS({URL}, {"material", FORM_EITHER, "One to render.", .members = material_forms})},
    {0},
};

static const struct form choice = {
    .type = FORM_OBJECT,
    .members = ROWS(LABEL, SWATCH, DATA,
                    {"material", FORM_EITHER, "What the group's `materials` become.",
                     .members = material_forms},
                    {"view", FORM_VIEW, .description = "What it changes, as a patch."}),
};

static const struct form choices_forms[] = {
    {.type = FORM_MAP, .description = "choices by name", MAP_OF(&choice, ENTRY_LIMIT), .min = 1},
    {.type = FORM_LIST, .description = "a list of a library's materials", LIST_OF(&name)},
    {0},
};

#define DEFAULT                                                                                    \
    {                                                                                              \
        "default", FORM_NAME, .description = "One of its choices. Unset, the first."               \
    }
#define CHOICES "choices", FORM_EITHER, "In the order shown.", .members = choices_forms

static const struct form product_group = {
    .type = FORM_OBJECT,
    .members = ROWS(
        LABEL, DEFAULT, {CHOICES},
        {"from", FORM_NAME, .description = "`LIBRARY/GROUP`, which the other keys then amend."},
        {"only", FORM_LIST, "The choices that are offered, in order.", LIST_OF(&name)},
        {"materials", FORM_EITHER, "The model's materials that a choice's `material` replaces.",
         .members = name_forms},
        {"nodes", FORM_EITHER, "Only these nodes' use of those materials changes.",
         .members = name_forms}),
};

static const struct form rule = {
    .type = FORM_OBJECT,
    .members = ROWS({"exclude", FORM_MAP, "No view has a listed choice in every listed group.",
                     MAP_OF(ONE(.type = FORM_EITHER, .members = name_forms), VIEW_OPTION_LIMIT),
                     .min = 1, .required = true},
                    {"reason", FORM_TEXT, .description = "What a visitor reads."}),
};

static const struct form limits[] = {
    {"azimuth", FORM_RANGE, "Degrees from +Z towards +X.", .min = -360, .max = 360},
    {"polar", FORM_RANGE, "Degrees down from +Y.", .max = 180},
    {"distance", FORM_RANGE, "From the target, in the model's units.", .max = 1e12},
    {"fov", FORM_RANGE, "Degrees.", .min = 0.1, .max = 175},
    {"target", FORM_OBJECT, "The box that the target stays in.",
     .members = ROWS({"min", FORM_POINT, "Its least corner.", .required = true},
                     {"max", FORM_POINT, "Its greatest corner.", .required = true})},
    {0},
};

static const struct form path_forms[] = {
    {.type = FORM_NAME, .description = "keys joined by dots"},
    {.type = FORM_LIST, .description = "a list of keys", LIST_OF(&name)},
    {0},
};

static const struct form place = {
    .type = FORM_OBJECT,
    .members = ROWS(LABEL,
                    {"path", FORM_EITHER, "A decal's image, or a texture.", .members = path_forms,
                     .required = true},
                    {"view", FORM_VIEW, .description = "A patch, while a picture is there."}),
};

static const struct form camera = {
    .type = FORM_OBJECT,
    .members =
        ROWS(LABEL,
             {"azimuth", FORM_NUMBER, "Without `position`, it frames the model from this side.",
              .min = -360, .max = 360},
             {"polar", FORM_NUMBER, "And from this many degrees down from +Y.", .max = 180}),
    .view_key = "camera"};

static const struct form hotspot = {
    .type = FORM_OBJECT,
    .members = ROWS(LABEL, {"text", FORM_TEXT, .description = "Shown when it is opened."}),
    .view_key = "hotspots"};

const struct form product_form = {
    "Product",
    FORM_OBJECT,
    "NAME.json, beside the model NAME.",
    .members = ROWS(
        SCHEMA, {"title", FORM_TEXT, .description = "Unset, the model's name."},
        {"description", FORM_TEXT, .description = "Plain text."},
        {"view", FORM_VIEW, .description = "The default view."},
        {"options", FORM_MAP, "Groups, in the order in which they are shown and applied.",
         MAP_OF(&product_group, VIEW_OPTION_LIMIT)},
        {"rules", FORM_LIST, "Choices that exclude each other.", .item = &rule, .max = ENTRY_LIMIT},
        {"cameras", FORM_MAP, "For a view's `camera.name`.", MAP_OF(&camera, ENTRY_LIMIT)},
        {"cameraLimits", FORM_OBJECT, "Every camera is clamped to these.", .members = limits},
        {"hotspots", FORM_MAP, "Labelled points on the model.",
         MAP_OF(&hotspot, VIEW_HOTSPOT_LIMIT)},
        {"editable", FORM_LIST, "The paths in a view that a visitor may set. Unset, all.",
         .item = ONE(.type = FORM_EITHER, .members = path_forms), .max = ENTRY_LIMIT},
        {"personalise", FORM_MAP, "Places for a visitor's own picture.", MAP_OF(&place, 64)}),
};

static const struct form library_material = {
    .type = FORM_OBJECT,
    .members = ROWS(LABEL, DATA,
                    {"swatch", FORM_EITHER, "Its picture. Unset, it is rendered.",
                     .members = ROWS(COLOR_SWATCH, NO_SWATCH,
                                     {.type = FORM_OBJECT,
                                      .description = "an object with \"url\"",
                                      .members = ROWS({URL, .required = true})})}),
    .view_key = "materials"};

static const struct form library_group = {
    .type = FORM_OBJECT, .members = ROWS(LABEL, DEFAULT, {CHOICES, .required = true})};

const struct form library_form = {
    "Library",
    FORM_OBJECT,
    "NAME.library.json: what products share.",
    .members = ROWS(SCHEMA,
                    {"materials", FORM_MAP, "Each starts from `plain`, or `from` another of them.",
                     MAP_OF(&library_material, ENTRY_LIMIT), .plain_keys = true},
                    {"options", FORM_MAP, "Groups, for a product's `from`.",
                     MAP_OF(&library_group, ENTRY_LIMIT), .plain_keys = true}),
};
