// The rows of the table for a node, a light, a decal and a hotspot.
#include "view/field_rows.h"

#define NODE(member) STORED(struct node_entry, member, RIGHT_NODES, VIEW_RESTARTED)
#define LIGHT(member) STORED(struct light_entry, member, RIGHT_LIGHTING, VIEW_RESTARTED)
#define DECAL(member) STORED(struct decal_entry, member, RIGHT_MATERIALS, VIEW_RESTARTED)
#define HOTSPOT(member) STORED(struct hotspot_entry, member, RIGHT_DISPLAY, VIEW_REDISPLAYED)

const struct field view_node_fields[] = {
    {"visible", FIELD_BOOLEAN, "Whether it and its descendants are drawn.", NODE(visible),
     CONTROL("Visible")},
    {"isolated", FIELD_BOOLEAN, "`true` hides all else but lights and what is set `visible`.",
     NODE(isolated), CONTROL("Isolated")},
    {"translation", FIELD_POINT, "A shift along the world's axes, in the world's units.",
     NODE(edit.translation), ANY_COORDINATE, CONTROL("Move", LENGTH, SLIDER(-2, 2))},
    {"rotation", FIELD_POINT, "Degrees about the world's X, then Y, then Z, at the node's origin.",
     NODE(edit.rotation_deg), ANY_ANGLE, CONTROL("Rotate", ONE_TURN)},
    {"scale", FIELD_POINT, "Factors along the world's axes, from the node's origin.",
     NODE(edit.scale), RANGE(-1e6, 1e6), CONTROL("Scale", LOG_SLIDER(0.1, 10))},
    {"materials", FIELD_MAP, "Overrides for this node and its descendants alone.",
     .members = view_material_fields, .entry_limit = VIEW_MATERIAL_LIMIT,
     CONTROL("Materials", .names = "material")},
    {0},
};

const struct field view_light_fields[] = {
    {"type", FIELD_CHOICE, "Its shape. Unset, a new light is a `rectangle`.", LIGHT(shape),
     CHOICES("rectangle", "disc", "sphere", "spot", "sun"), CONTROL("Type")},
    {"position", FIELD_POINT, "Where it is. Unset, above and before the model.",
     LIGHT(lamp.position), ANY_COORDINATE, CONTROL("Position", LENGTH)},
    {"target", FIELD_POINT, "The point it shines at. Unset, the centre of the model.",
     LIGHT(target), ANY_COORDINATE, CONTROL("Target", LENGTH)},
    {"color", FIELD_COLOR, "Multiplies its light. Unset, white.", LIGHT(lamp.color), RANGE(0, 1),
     CONTROL("Colour")},
    {"intensity", FIELD_FLOAT, "Candela, or lux for a sun. Unset, what gives the model 2 lux.",
     LIGHT(lamp.intensity), RANGE(0, 1e30), CONTROL("Intensity", LOG_SLIDER(0.01, 10000))},
    {"size", FIELD_PAIR, "A rectangle's width and height.", LIGHT(lamp.size), ANY_LENGTH,
     CONTROL("Size", LENGTH, LOG_SLIDER(0.05, 10), FOR_TYPES("rectangle"))},
    {"radius", FIELD_FLOAT, "Of a disc, a sphere or a spot; 0 casts hard shadows.",
     LIGHT(lamp.radius), RANGE(0, LENGTH_LIMIT),
     CONTROL("Radius", LENGTH, SLIDER(0, 2), FOR_TYPES("disc", "sphere", "spot"))},
    {"innerConeAngle", FIELD_FLOAT, "Degrees from a spot's axis to where it starts to fade.",
     LIGHT(lamp.inner_deg), RANGE(0, 90), CONTROL("Inner cone", DEGREES, FOR_TYPES("spot"))},
    {"outerConeAngle", FIELD_FLOAT, "Degrees from a spot's axis to where it has faded.",
     LIGHT(lamp.outer_deg), RANGE(0.01, 90),
     CONTROL("Outer cone", DEGREES, SLIDER(1, 90), FOR_TYPES("spot"))},
    {"angle", FIELD_FLOAT, "Degrees across a sun; 0 casts hard shadows.", LIGHT(lamp.angle_deg),
     RANGE(0, 90), CONTROL("Angular size", DEGREES, SLIDER(0, 30), FOR_TYPES("sun"))},
    {"range", FIELD_FLOAT, "The distance at which its light has faded; 0 for no limit.",
     LIGHT(lamp.range), RANGE(0, LENGTH_LIMIT),
     CONTROL("Range", LENGTH, SLIDER(0, 20), FOR_TYPES("rectangle", "disc", "sphere", "spot"))},
    {0},
};

const struct field view_decal_fields[] = {
    {"image", FIELD_NAME, "An image's name. Unset, the decal does nothing.", DECAL(decal.image),
     CONTROL("Image", .names = "image")},
    {"position", FIELD_POINT, "Where its centre is, on the model at rest.",
     DECAL(decal.request.position), ANY_COORDINATE, CONTROL("Position", LENGTH)},
    {"normal", FIELD_POINT, "The direction that it faces. Unset, +Z.", DECAL(decal.request.normal),
     ANY_COORDINATE, CONTROL("Facing")},
    {"size", FIELD_DOUBLE, "Its width, in the model's units. Unset, half the model's radius.",
     DECAL(decal.request.width), ANY_LENGTH, CONTROL("Width", LENGTH, LOG_SLIDER(0.02, 2))},
    {"maxHeight", FIELD_DOUBLE, "A picture that would be taller shrinks to this height.",
     DECAL(decal.request.max_height), ANY_LENGTH,
     CONTROL("Greatest height", LENGTH, LOG_SLIDER(0.02, 2))},
    {"rotation", FIELD_FLOAT, "Degrees counter-clockwise from upright.",
     DECAL(decal.request.rotation_deg), ANY_ANGLE, NUMBER(0), CONTROL("Rotation", ONE_TURN)},
    {"depth", FIELD_DOUBLE, "Its reach each way along `normal`. Unset, half its longer side.",
     DECAL(decal.request.depth), ANY_LENGTH, CONTROL("Depth", LENGTH, LOG_SLIDER(0.002, 2))},
    {"node", FIELD_NAME, "It lies on this node and its descendants alone, and moves with it.",
     DECAL(node), CONTROL("Node", .names = "node")},
    {"material", FIELD_NAME, "It lies on this material alone.", DECAL(decal.material),
     CONTROL("Material", .names = "material")},
    {"color", FIELD_COLOR, "Multiplies the image.", DECAL(decal.request.color), RANGE(0, 1),
     TEXT("#ffffff"), CONTROL("Colour")},
    {"opacity", FIELD_FLOAT, "Multiplies the image's alpha.", DECAL(decal.request.opacity),
     RANGE(0, 1), NUMBER(1), CONTROL("Opacity")},
    {"metallic", FIELD_FLOAT, "0 is ink, 1 a foil.", DECAL(decal.request.metallic), RANGE(0, 1),
     NUMBER(0), CONTROL("Metallic")},
    {"roughness", FIELD_FLOAT, "Unset, that of the surface beneath.",
     DECAL(decal.request.roughness), RANGE(0, 1), CONTROL("Roughness")},
    {0},
};

const struct field view_hotspot_fields[] = {
    {"position", FIELD_POINT, "Where it is, on the model at rest. Unset, its node's origin.",
     HOTSPOT(hotspot.position), ANY_COORDINATE, CONTROL("Position", LENGTH)},
    {"normal", FIELD_POINT, "It is visible only from the side that this points to.",
     HOTSPOT(hotspot.normal), ANY_COORDINATE, CONTROL("Facing")},
    {"node", FIELD_NAME, "It moves with this node, and is hidden with it.", HOTSPOT(node),
     CONTROL("Node", .names = "node")},
    {0},
};
