// What the kernels that turn a film into a picture are told. Compiles as C and as GLSL.
#ifndef DEVELOPING_H
#define DEVELOPING_H

#include "layout.h"

#define DEVELOP_YUV420 0u
#define DEVELOP_RGB8 1u
#define DEVELOP_RGBA8 2u
#define DEVELOP_LINEAR 3u
#define DEVELOP_INPUTS 4u
#define DEVELOP_YUV444 5u
#define DEVELOP_LAYERS 6u

#define DEVELOP_NEUTRAL 0u
#define DEVELOP_ACES 1u
#define DEVELOP_AGX 2u
#define DEVELOP_CLAMP 3u

#define DEVELOP_ON_COLOR 0u
#define DEVELOP_ON_ENVIRONMENT 1u
#define DEVELOP_ON_NOTHING 2u

#define DEVELOP_BEAUTY 0u
#define DEVELOP_ALBEDO 1u
#define DEVELOP_NORMAL 2u
#define DEVELOP_DEPTH 3u
#define DEVELOP_SAMPLES 4u
#define DEVELOP_NOISE 5u

// A denoised film is three planes of vec4: light and coverage; backdrop and how many samples it is
// worth; unlit colour and nearness. Then comes a plane of floats, the expected squared error.
#define DENOISED_BYTES (3 * 16 + 4)

// The layers that a print may have, in the order of its planes.
#define PRINT_LIGHT 1u
#define PRINT_BACKDROP 2u
#define PRINT_UNLIT 4u

// The filter's pyramid. A region's sides are multiples of the coarsest level's pixel.
#define FILTER_LEVELS 5
#define FILTER_BLOCK 16u

// A film has no history from this many samples on.
#define HISTORY_SAMPLES 8

// A stage's coordinate for a colour is `scale` * (colour - `low`), from 0 to its size less 1.
struct develop_lut_stage {
    vec3 low;
    uint size; // 0 where there is no such stage
    vec3 scale;
    uint first_row;
};

struct develop_lut {
    STRUCT develop_lut_stage curves, cube;
};
LAYOUT_SIZE(develop_lut, 64)

struct develop_job {
    uint64_t film;     // or 0, to develop the print
    uint64_t denoised; // or 0
    uint64_t history;  // an earlier view's denoised film, or 0
    uint64_t print;
    uint64_t picture;
    uint64_t tile_errors; // floats
    uvec2 size;
    vec3 background_color;
    uint background;
    uint planes;
    uint format;
    uint tone_map;
    float gain;
    uint orthographic;
    uint layer_count; // of light, backdrop and unlit colour, how many are filtered
    // Rows of the matrix from this camera's pixels to the history's; see filter.comp.
    vec4 history_from_film[3];
    uint print_layers;
    uint has_alpha; // as a plane after Y, Cb and Cr
    float regain;   // `gain` over the one with which the denoised film or the print was made
    uint channel;

    uint64_t lut;      // a develop_lut, or 0
    uint64_t lut_rows; // vec3 each
    // The film may be a window in its picture. The origin wraps, so it can lie before the picture.
    uvec2 picture_size, window_origin, window_size;
    uint stripe_phase, stripe_width; // of the mark outside the window
    vec3 white_balance[3];           // columns
    uint is_balanced;
    vec3 camera_axes[3]; // right, down and forward, of unit length
    float clean_error;   // the squared error at which the film is final
    float near_depth, depth_scale;
    uint is_filtered; // the denoiser has estimated its error
    uint unused;
};
LAYOUT_SIZE(develop_job, 304)

// The part of a film that is being denoised. Of its pixels, those in `kept` are written.
struct develop_args {
    uint64_t job;
    uint64_t tensor; // the network's input, or its head on this level
    uint64_t pyramid;
    uvec2 origin, size;
    uvec2 kept_low, kept_high;
    uint level;
    float history_depth; // nearer than this, reflections have slid far since the history
};
LAYOUT_SIZE(develop_args, 64)

#endif
