// What tests tell their kernels. Compiles as C and as GLSL.
#ifndef PROBE_ARGS_H
#define PROBE_ARGS_H

struct probe_args {
    uint64_t items;
    uint64_t setup;
    uint count;
    uint mode;
    uint albedo_tables[ALBEDO_TABLE_COUNT];
    uint unused;
};
LAYOUT_SIZE(probe_args, 40)

// Modes of warp.comp. With WARP_DENSITY added, it evaluates the warp instead of sampling it.
#define WARP_COSINE 0u
#define WARP_TRIANGLE 1u
#define WARP_FILTER 2u
#define WARP_TABLE 3u
#define WARP_SKY 4u
#define WARP_BSDF 5u
#define WARP_SEQUENCE 6u
#define WARP_BEARING 7u
#define WARP_DENSITY 0x100u

struct warp_setup {
    uint64_t table;
    uvec2 cells;
    float turns;
    float cosine, azimuth; // of wo, or of a bearing's normal; the second in turns
    vec3 color;
    float metallic, roughness, transmission, eta;
    uint thin;
    float specular, sheen, sheen_roughness, coat, coat_roughness;
    float anisotropy, diffuse_transmission, film_nm;
    float trust;
};
LAYOUT_SIZE(warp_setup, 96)

struct hits_setup {
    STRUCT scene_arrays scene;
};
LAYOUT_SIZE(hits_setup, 56)

// A path for ways.comp, from the camera on.
#define WAY_FOUND 0u
#define WAY_SAMPLED 1u
#define WAY_JOINED 2u
#define WAY_MERGED 3u
#define WAY_KINDS 4
#define WAYS_VERTEX_LIMIT 8

struct ways_vertex {
    float spread, camera_cosine, light_cosine;
    float distance2; // from the one before
    uint joins, bars;
};

struct ways_path {
    uint count;
    float pixel_area, disc, emitted, light_pdf;
    uint is_sharp;
    STRUCT ways_vertex vertices[WAYS_VERTEX_LIMIT];
};
LAYOUT_SIZE(ways_path, 216)

#endif
