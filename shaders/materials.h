// The part of layout.h that describes materials.

#define SLOT_BASE_COLOR 0
#define SLOT_METALLIC_ROUGHNESS 1
#define SLOT_NORMAL 2
#define SLOT_EMISSIVE 3
#define SLOT_TRANSMISSION 4
#define SLOT_SPECULAR 5
#define SLOT_SPECULAR_COLOR 6
#define SLOT_SHEEN_COLOR 7
#define SLOT_SHEEN_ROUGHNESS 8
#define SLOT_CLEARCOAT 9
#define SLOT_CLEARCOAT_ROUGHNESS 10
#define SLOT_CLEARCOAT_NORMAL 11
#define SLOT_IRIDESCENCE 12
#define SLOT_IRIDESCENCE_THICKNESS 13
#define SLOT_ANISOTROPY 14
#define SLOT_DIFFUSE_TRANSMISSION 15
#define SLOT_DIFFUSE_TRANSMISSION_COLOR 16
#define SLOT_SPECULAR_GLOSSINESS 17 // RGB multiplies specular_color, and alpha 1 - roughness
#define SLOT_COUNT 18
#define SLOTS_IN_SRGB                                                                              \
    (1 << SLOT_BASE_COLOR | 1 << SLOT_EMISSIVE | 1 << SLOT_SPECULAR_COLOR | 1 << SLOT_SHEEN_COLOR  \
     | 1 << SLOT_DIFFUSE_TRANSMISSION_COLOR | 1 << SLOT_SPECULAR_GLOSSINESS)

// The texture is read at offset + u * u_axis + v * v_axis. On the GPU, `index` is into the table of
// all textures, with the base 2 logarithm of the count of texels in its top bits.
#define SLOT_SIZE_SHIFT 24

struct texture_slot {
    vec2 u_axis;
    vec2 v_axis;
    vec2 offset;
    uint index;  // into the model's textures
    uint uv_set; // 0 or 1
};
LAYOUT_SIZE(texture_slot, 32)

#define ALPHA_OPAQUE 0
#define ALPHA_MASK 1
#define ALPHA_BLEND 2

// glTF's factors, with its meanings and ranges. Colours are linear.
struct material {
    vec3 base_color;
    float opacity;
    vec3 emissive;
    float emissive_strength;
    float metallic;
    float roughness;
    float ior;
    float transmission;
    vec3 specular_color;
    float specular;
    vec3 sheen_color;
    float sheen_roughness;
    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale;
    float normal_scale;
    vec3 attenuation_color;
    float attenuation_distance; // 0 stands for infinite
    float thickness;            // above 0, the mesh bounds a volume; at 0 it is a thin wall
    float alpha_cutoff;
    uint alpha_mode;
    uint double_sided;
    uint slot_mask; // bit s is set where slots[s] has a texture
    uint unlit;
    float dispersion;
    float diffuse_transmission;
    vec3 diffuse_transmission_color;
    float iridescence;
    float iridescence_ior;
    float iridescence_thickness_min_nm;
    float iridescence_thickness_max_nm;
    float anisotropy;
    float anisotropy_rotation_deg;
    uint unused[3];
    STRUCT texture_slot slots[SLOT_COUNT];
};
#define MATERIAL_BYTES (192 + 32 * SLOT_COUNT)
LAYOUT_SIZE(material, MATERIAL_BYTES)

#define DECAL_LIMIT 16

// A picture that is projected along the z of a box, which runs from -1 to 1 on each axis: x to the
// picture's right, y down it, and z towards its viewer.
struct decal {
    vec4 box_from_scene[3]; // rows
    vec3 axis;              // z, of unit length
    float side;             // -1 where it was put on the back of a double-sided sheet, or else 1
    vec3 color;
    float opacity;
    float metallic;
    float roughness; // negative for that of the surface
    float log2_texel_area;
    uint image; // into the table of all textures; its alpha is premultiplied
};
LAYOUT_SIZE(decal, 96)
