// What the files of render/ know of films, and of turning them into pictures.
#pragma once

#include "render/internal.h"
#include "render/network.h"
#include "render/sampling.h"
#include "render/submission.h"
#include "shaders/developing.h"

// The film as it was last denoised, and how.
struct denoised {
    struct gpu_buffer buffer;
    bool is_filled; // but for the regions left
    uint32_t regions_left;
    uint64_t paths; // that the film had
    float gain;
    struct job camera;
};

struct film {
    struct renderer *renderer;
    struct shot *shot; // cropped to the window
    struct window window;
    struct film_options options;
    struct gpu_buffer planes;
    struct sampling sampling;
    uint64_t light_paths;      // so far
    struct gpu_buffer compass; // empty unless the film is guided

    // In host memory, for each tile: an entry of the round's list, its own place there, an error,
    // and a level.
    struct gpu_buffer tiles;
    struct gpu_buffer list; // the device's copy, since every vertex of every path reads it

    struct denoised denoised;
    struct denoised history; // of the last view that was shown, if only the camera has changed
};

// Records what the film's next paths need. It comes before the run's batches.
void film_prepare(const struct film *film);

// Takes the film's next paths, as sampling_take does, and returns the job that traces them.
struct job film_advance(struct film *film, uint32_t path_limit, uint32_t sample_limit);

// Where the device writes each tile's error, and what the host then does with them.
uint64_t film_errors_address(const struct film *film);
void film_plan(struct film *film);

// ---- Path guiding ----

// Whether it is in a room of the model. The shot has its pose, camera and look.
bool compass_suits_camera(const struct shot *shot);

// 0 for a film that is not to be guided.
size_t compass_bytes(const struct shot *shot, struct film_options options);

// Records what makes a restarted film forget.
void compass_prepare(const struct film *film);

// Tells the film's next job what to do with the compass. Returns the count of paths at which that
// is next refitted, and which the job must not pass.
uint64_t compass_direct(const struct film *film, struct job *job);

// ---- Light paths ----

// The most that a sample of so many of the film's pixels takes; 0 for a path-traced film.
uint32_t light_paths_a_sample(const struct film *film, uint32_t pixel_count);

// Gives the film's next job its light paths. The job has its pixels and samples.
void light_paths_direct(struct film *film, struct job *job);

// ---- Prints ----

struct print {
    struct gpu_buffer buffer;
    uvec2 size;
    uint32_t layers; // PRINT_ bits
    bool is_filled;
    float gain;
    struct view_background background;
    struct window window;
    enum channel channel;
};

// Notes that the print is about to be filled from the film, as exposed by `gain`.
void print_take(struct print *print, const struct film *film, float gain);

// ---- Developing ----

// Records what the tasks need of denoising, assessing, printing and developing. Sets whether each
// task's film is assessed, and so needs film_plan after the run.
bool develop_record(struct submission *submission, bool assessed[], struct error *err);

// Records the developing of one pixel of the task's film as it was last shown, or else of its
// print, into a linear picture of 1x1.
bool develop_record_pixel(struct submission *submission, uvec2 pixel, struct error *err);

// ---- Denoising ----

struct denoiser {
    struct network network;
    struct gpu_kernel features, pyramid, filter;
};

struct cache denoiser_cache(void);
const struct denoiser *denoiser_acquire(struct renderer *renderer, struct error *err);

// Makes room to denoise the tasks' films. No commands may be recorded yet.
bool denoiser_prepare(struct renderer *renderer, const struct render_task *tasks, size_t task_count,
                      struct error *err);

// A film that is too large to denoise at once has several.
uint32_t denoiser_region_count(const struct film *film);

struct regions {
    uint32_t first, count;
};

// Fills these regions of each task's denoised film, as that task's develop_job says.
bool denoiser_record(struct submission *submission, const struct regions regions[],
                     struct error *err);

static inline uint64_t develop_job_address(const struct renderer *renderer, size_t task)
{
    return renderer->develop_jobs.address + task * sizeof(struct develop_job);
}
