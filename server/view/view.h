// The view: one JSON document that, with the assets it names, determines a picture.
#pragma once

#include <cjson/cJSON.h>

#include "scene/decals.h"
#include "scene/hotspot.h"

enum background_mode { BACKGROUND_COLOR, BACKGROUND_ENVIRONMENT, BACKGROUND_TRANSPARENT };
enum floor_mode { FLOOR_SHADOW, FLOOR_SOLID, FLOOR_NONE };
enum integrator { INTEGRATOR_AUTO, INTEGRATOR_PATH, INTEGRATOR_BIDIRECTIONAL };
enum tone_map { TONE_MAP_NEUTRAL, TONE_MAP_ACES, TONE_MAP_AGX, TONE_MAP_NONE };

enum channel {
    CHANNEL_BEAUTY,
    CHANNEL_ALBEDO,
    CHANNEL_NORMAL,
    CHANNEL_DEPTH,
    CHANNEL_SAMPLES,
    CHANNEL_NOISE,
};

enum projection { PROJECTION_PERSPECTIVE, PROJECTION_ORTHOGRAPHIC };

// In glTF's world and its units.
struct view_camera {
    double position[3], target[3];
    double up[3]; // not zero, but of any length, and it may lie along the line of sight
    enum projection projection;
    float fov_deg;         // vertical
    double height;         // of an orthographic picture
    double aperture;       // the lens's diameter; 0 for a pinhole
    double focus_distance; // along the line of sight
};

struct view_background {
    enum background_mode mode;
    vec3 color; // white unless the mode is BACKGROUND_COLOR
};

// A plain value, which may outlive its view. Zero leaves the white alone.
struct view_display {
    float exposure_stops;
    enum tone_map tone_map;
    float temperature_k, tint;
    uint64_t lut; // a table's identity, or 0; it is 0 in a view, and shot_display fills it in
};

#define VIEW_NEUTRAL_TEMPERATURE_K 6500

bool view_display_equal(struct view_display a, struct view_display b);
uint64_t view_display_hash(struct view_display display);

struct view_references {
    uint32_t grey_ball, chrome_ball, color_chart;
    double position[3], size; // NAN when unset
};

// A checked document, and its values with defaults filled in. Strings point into the document or
// are static. Colours are linear. A number whose default depends on the scene is NAN when unset.
// The document has no null and no empty object but a light; its fields are in the order of the
// table in fields.c, and the entries of its maps in that of strcmp.
struct view {
    cJSON *document;
    const char *scene;       // NULL for the catalog's first
    const char *variant;     // or NULL
    const char *stage;       // or NULL
    const char *camera_name; // or NULL
    uint32_t uses_product;
    struct view_camera camera;
    // Each is NULL where the document has none.
    struct view_map *lights, *materials, *nodes, *decals, *hotspots;
    struct {
        const char *clip; // or NULL
        double time_s;
    } animation;
    struct {
        const char *map;
        float rotation_deg, intensity;
    } environment;
    struct view_background background;
    struct {
        enum floor_mode mode;
        vec3 color;          // NAN when unset
        double height, size; // NAN when unset; `size` is the side of the square
        float reflection, roughness;
    } floor;
    struct {
        enum integrator integrator;
        uint32_t merging;
        uint32_t bounces; // 0 is direct light only; N allows N further scatterings
        float clamp;      // 0 when off
        uint32_t denoise;
        float quality_db;
        vec4 region; // left, top, right and bottom, from 0 to 1; NAN when unset
    } render;
    struct view_references references;
    struct view_display display;
    const char *lut_name; // or NULL
    enum channel channel;
};

// What a caller may change. Each field of the view needs one of these bits.
enum view_right {
    RIGHT_SCENE = 1 << 0,
    RIGHT_CAMERA = 1 << 1,
    RIGHT_LIGHTING = 1 << 2,  // environment, background, floor, lights and references
    RIGHT_VARIANT = 1 << 3,   // and options
    RIGHT_MATERIALS = 1 << 4, // and decals
    RIGHT_RENDER = 1 << 5,    // and the display's channel
    RIGHT_DISPLAY = 1 << 6,   // and hotspots
    RIGHT_NODES = 1 << 7,     // and animation, but not the nodes' materials
    RIGHTS_ALL = (1 << 8) - 1,
};

// These bound the size of a view, however many patches arrive.
enum {
    VIEW_NAME_LIMIT_BYTES = 1024,
    VIEW_MATERIAL_LIMIT = 1024, // in `materials`, and again under all `nodes` together
    VIEW_NODE_LIMIT = 4096,
    VIEW_LIGHT_LIMIT = 4096,
    VIEW_OPTION_LIMIT = 256,
    VIEW_HOTSPOT_LIMIT = 64,
};

// The one value of a material's `from` that needs no library: white, matte and not a metal. A
// library's material reaches the renderer as this one with all of its fields (catalog/product.h).
#define VIEW_PLAIN_MATERIAL "plain"

// Checks and copies a document, or starts from {} if it is NULL. Names of assets, and of what
// a model holds, are checked later, by shot_create. A view is immutable, so any thread may
// read it, and it may be moved by assignment. On failure *view is empty.
bool view_create(struct view *view, const cJSON *document, struct error *err);
void view_destroy(struct view *view);

// In rising order: a patch has the greatest effect of the fields whose values it changes.
enum view_effect {
    VIEW_UNCHANGED,   // the picture already shows it, though the document may differ
    VIEW_REDISPLAYED, // the film stays, and is developed again
    VIEW_RESTARTED,   // the film starts again
};

struct view_change {
    enum view_effect effect;
    // Paths of the fields that got another value than the patch asked for: static, ended by NULL.
    // A number outside its field's own range is refused, never clamped.
    const char *clamped[8];
};

// Applies a JSON Merge Patch (RFC 7386), whole or not at all: `current` is never changed, and on
// failure *next is empty. Changing the value of a field whose bit is not in `rights` fails with
// ERROR_FORBIDDEN. To open a view under rights, patch one created from NULL.
bool view_patch(struct view *next, const struct view *current, const cJSON *patch, uint32_t rights,
                struct view_change *change, struct error *err);

// A hash of the values that decide what a film holds, whatever their order in the document.
uint32_t view_seed(const struct view *view);

// The same, of `environment`, `background`, `floor`, `references`, `render` and the channel alone.
uint64_t view_setting_key(const struct view *view);

// The JSON Schema (2020-12) of a view and of a patch, for cJSON_Delete. NULL when out of memory.
cJSON *view_schema(void);

// model_describe, with each material's and light's own values under the keys that a view gives
// them. NULL when out of memory.
cJSON *view_describe_model(const struct model *model);

// The camera with what the view leaves unset taken from the camera that it names, or chosen so as
// to frame the pose; every number is finite. Fails on an unknown name, if position and target
// coincide, or if `up` is zero.
bool view_frame_camera(struct view_camera *camera, const struct view *view, const struct pose *pose,
                       uvec2 size, struct error *err);

// What `stage`, `animation` and `nodes` ask of a model. Fails on a name that it lacks, giving the
// nearest. `edits` goes to free(), and is NULL after a failure. It visits every node if the view
// has `nodes`.
bool view_pose_request(struct pose_request *request, const struct view *view,
                       const struct model *model, struct error *err);

// Equal for two views that ask the same of a model's nodes, and quick whatever the view.
uint64_t view_pose_key(const struct view *view);

// The pose's lamps as `lights` edits them, then those that it adds; but none that gives no light.
struct view_lamps {
    uint32_t count;
    struct lamp *lamps; // for free(); NULL after a failure
};

bool view_lamps_resolve(struct view_lamps *resolved, const struct view *view,
                        const struct pose *pose, struct error *err);

// Where a resolved lamp comes from.
struct lamp_origin {
    uint32_t node;     // that holds it in the model, or NO_INDEX
    const char *entry; // otherwise its key in `lights`
};

// Also fills `origins`, which has room for pose->lamp_count + VIEW_LIGHT_LIMIT, unless it is NULL.
bool view_lamps_resolve_with(struct view_lamps *resolved, struct lamp_origin *origins,
                             const struct view *view, const struct pose *pose, struct error *err);

// Equal for two views whose lamps resolve alike in one pose, and quick whatever the view.
uint64_t view_lamps_key(const struct view *view);

// An image that the view names, or one of the model's wrapped in another way.
struct view_texture {
    const char *image_name; // in the view's document; or NULL, for the model's `sampling.image`
    struct model_texture sampling;
};

// What a view makes of a scene's materials: the model's, under the variant, then the overrides,
// and after them one for each that a node's overrides make. A slot's `index` counts on past the
// model's textures into `textures`.
struct view_materials {
    uint32_t count, capacity, texture_count;
    uint32_t variant; // or NO_INDEX
    struct view_texture *textures;
    struct material *materials;
    vec2 (*repeats_m)[SLOT_COUNT]; // for each material, its textures' `size`; 0 where unset
    uint32_t *part_materials;      // for each of the scene's parts, an index into `materials`
};

// Fails on a name that the model lacks, giving the nearest.
bool view_find_variant(uint32_t *index, const char *name, const struct model *model,
                       struct error *err);

// Fails on a variant, node or material that the scene lacks, naming the nearest that it has.
bool view_materials_resolve(struct view_materials *resolved, const struct view *view,
                            const struct scene *scene, struct error *err);
void view_materials_destroy(struct view_materials *resolved);

// Scales the textures that have a `size` to the parts that show them, adding a material for each
// density of texture coordinates. It is called once.
bool view_materials_fit(struct view_materials *resolved, const struct pose *pose,
                        struct error *err);

// Equal for two views of one scene whose materials and decals resolve alike, and quick whatever the
// scene.
uint64_t view_materials_key(const struct view *view);

// The decals that have an image, in the order of their names, which is from the bottom up.
struct view_decals {
    uint32_t count;
    struct view_decal {
        const char *name, *image, *material; // in the view's document; the last may be NULL
        struct decal_request request;
    } items[DECAL_LIMIT];
};

// Fails on a node or material that the model lacks, even in a decal without an image.
bool view_decals_resolve(struct view_decals *resolved, const struct view *view,
                         const struct scene *scene, struct error *err);

// By its `node` and `material`, or else by the part at its centre, which decal_place finds.
bool view_decal_may_lie_on(const struct view_decal *decal, uint32_t center_part,
                           const struct pose *pose, uint32_t variant, uint32_t part);

bool view_shows_decals(const struct view *view);

struct view_hotspots {
    uint32_t count;
    struct view_hotspot {
        const char *name; // in the view's document
        struct hotspot at_rest;
    } items[VIEW_HOTSPOT_LIMIT];
};

// Fails on a node that the model lacks, and on a hotspot with neither node nor position.
bool view_hotspots_resolve(struct view_hotspots *resolved, const struct view *view,
                           const struct model *model, struct error *err);
