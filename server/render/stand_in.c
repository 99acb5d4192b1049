// Kernels for every material. They are slower, but let a live view begin while its own compile.
#include <sys/queue.h>

#include "base/pool.h"
#include "render/film.h"

enum { COMPILER_COUNT = 2 };

// The features left out change how the scene's arrays are read, or need arrays of their own.
static const struct specialization GENERAL = {
    .features = FEATURE_ALPHA | FEATURE_EMITTERS | FEATURE_TRANSMISSION | FEATURE_SHEEN
                | FEATURE_CLEARCOAT | FEATURE_HIDDEN | FEATURE_VOLUME | FEATURE_DISPERSION
                | FEATURE_IRIDESCENCE | FEATURE_ANISOTROPY | FEATURE_DIFFUSE_TRANSMISSION
                | FEATURE_UNLIT | FEATURE_DECALS | FEATURE_COMPASS,
    .slot_mask = (1u << SLOT_COUNT) - 1};

static struct specialization general_with_light_paths(void)
{
    uint32_t features = (GENERAL.features & ~FEATURE_COMPASS) | FEATURE_LAMPS | FEATURE_LIGHT_PATHS;
    return (struct specialization){features, GENERAL.slot_mask};
}

struct order {
    struct pool_task task;
    struct renderer *renderer;
    struct specialization wanted;
    LIST_ENTRY(order) link;
};

struct stand_in {
    const struct kernels *kernels;
    const struct kernels *_Atomic with_light_paths; // or NULL
    struct pool *compilers;
    atomic_bool is_closing;
    pthread_mutex_t lock;
    LIST_HEAD(, order) orders; // under the lock
};

static bool prepare(struct renderer *renderer, struct error *err)
{
    struct stand_in *stand_in;
    if (!allocate(stand_in, 1, err))
        return false;
    stand_in->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if ((stand_in->compilers = pool_create(COMPILER_COUNT, err))
        && (stand_in->kernels =
                kernels_acquire(renderer, GENERAL, (struct stage_listener){0}, err))) {
        renderer->stand_in = stand_in;
        return true;
    }
    stand_in_destroy(stand_in);
    return false;
}

bool renderer_prepare_stand_in(struct renderer *renderer, struct error *err)
{
    if (!renderer_enter(renderer, NULL, 0, err))
        return false;
    bool ok = renderer->stand_in || prepare(renderer, err);
    renderer_leave(renderer);
    return ok;
}

bool renderer_prepare_light_stand_in(struct renderer *renderer, struct error *err)
{
    if (!renderer_enter(renderer, NULL, 0, err))
        return false;
    struct stand_in *stand_in = renderer->stand_in;
    if (!stand_in->with_light_paths)
        stand_in->with_light_paths =
            kernels_acquire(renderer, general_with_light_paths(), (struct stage_listener){0}, err);
    bool ok = stand_in->with_light_paths != NULL;
    renderer_leave(renderer);
    return ok;
}

void stand_in_destroy(struct stand_in *stand_in)
{
    if (!stand_in)
        return;
    stand_in->is_closing = true;
    pool_destroy(stand_in->compilers);
    cache_release(stand_in->kernels);
    cache_release(stand_in->with_light_paths);
    free(stand_in);
}

// After a failure the view stays on the stand-in, and its next shot orders them again.
static void compile(void *context)
{
    struct order *order = context;
    struct stand_in *stand_in = order->renderer->stand_in;
    if (!stand_in->is_closing)
        cache_release(kernels_acquire(order->renderer, order->wanted, (struct stage_listener){0},
                                      &(struct error){0}));
    pthread_mutex_lock(&stand_in->lock);
    LIST_REMOVE(order, link);
    pthread_mutex_unlock(&stand_in->lock);
    free(order);
}

static void order_once(struct renderer *renderer, struct specialization wanted)
{
    struct stand_in *stand_in = renderer->stand_in;
    pthread_mutex_lock(&stand_in->lock);
    struct order *order = LIST_FIRST(&stand_in->orders);
    while (order && specialization_key(order->wanted) != specialization_key(wanted))
        order = LIST_NEXT(order, link);
    if (!order && (order = malloc(sizeof *order))) {
        *order = (struct order){{.run = compile, .context = order}, renderer, .wanted = wanted};
        LIST_INSERT_HEAD(&stand_in->orders, order, link);
        pool_submit(stand_in->compilers, &order->task);
    }
    pthread_mutex_unlock(&stand_in->lock);
}

const struct kernels *stand_in_acquire(struct renderer *renderer, struct specialization wanted)
{
    const struct stand_in *stand_in = renderer->stand_in;
    if (!stand_in)
        return NULL;
    bool meets = wanted.features & FEATURE_LIGHT_PATHS;
    const struct kernels *kernels = meets ? stand_in->with_light_paths : stand_in->kernels;
    if (!kernels || wanted.features & ~(meets ? general_with_light_paths() : GENERAL).features
        || cache_has_built(&renderer->kernels, specialization_key(wanted)))
        return NULL;
    order_once(renderer, wanted);
    cache_retain(kernels);
    return kernels;
}
