// Hands out pieces of large blocks. A driver takes milliseconds to allocate or free, and may allow
// only 4,096 allocations. No lock that a piece needs is held during either.
#include <assert.h>
#include <sys/param.h>

#include "gpu/internal.h"

// More than any kernel or copy needs, and a whole number of cache lines.
enum { GRAIN_BYTES = 256 };

// ---- Giving blocks back ----

static bool is_spare(const struct block *block)
{
    return block->holes.taken_count == 0;
}

// Unlinks the largest spare block of a heap that has too many, or returns NULL.
static struct block *heap_shed(struct heap *heap, uint64_t spare_limit_bytes)
{
    if (heap->spare_bytes <= spare_limit_bytes)
        return NULL;
    struct block **largest = NULL;
    for (struct block **link = &heap->blocks; *link; link = &(*link)->next)
        if (is_spare(*link) && (!largest || (*link)->size_bytes >= (*largest)->size_bytes))
            largest = link;
    assert(largest);
    struct block *block = *largest;
    *largest = block->next;
    heap->spare_bytes -= block->size_bytes;
    return block;
}

// When this returns, what another thread was freeing is free too.
static void heaps_trim(struct gpu *gpu, bool wholly)
{
    struct heaps *heaps = &gpu->heaps;
    pthread_mutex_lock(&heaps->trim_lock);
    for (struct heap *heap = heaps->kinds; heap < heaps->kinds + HEAP_KIND_COUNT;) {
        pthread_mutex_lock(&heaps->lock);
        struct block *block = heap_shed(heap, wholly ? 0 : heap->spare_limit_bytes);
        pthread_mutex_unlock(&heaps->lock);
        if (block)
            block_destroy(block, gpu);
        else
            heap++;
    }
    pthread_mutex_unlock(&heaps->trim_lock);
}

static void trim_in_background(void *context)
{
    struct gpu *gpu = context;
    gpu->heaps.trim_is_queued = false;
    heaps_trim(gpu, false);
}

// ---- Pieces ----

// A block that was made for one large piece serves no small ones, which would keep it for ever.
static bool block_suits(const struct block *block, const struct heap *heap,
                        VkMemoryRequirements needs)
{
    return (needs.memoryTypeBits >> block->type & 1)
           && block->size_bytes <= MAX(heap->block_bytes, 2 * needs.size);
}

// From the smallest hole that has room. Leaves the piece empty if there is none.
static bool heap_take(struct heap *heap, struct gpu_piece *piece, VkMemoryRequirements needs,
                      struct error *err)
{
    struct block *chosen = NULL;
    const struct hole *best = NULL;
    for (struct block *block = heap->blocks; block; block = block->next) {
        const struct hole *hole = block_suits(block, heap, needs)
                                      ? holes_find(&block->holes, needs.size, needs.alignment)
                                      : NULL;
        if (hole && (!best || hole->end - hole->start < best->end - best->start)) {
            chosen = block;
            best = hole;
        }
    }
    if (!chosen)
        return true;
    uint64_t spare_bytes = is_spare(chosen) ? chosen->size_bytes : 0, offset;
    if (!holes_take(&chosen->holes, best, needs.size, needs.alignment, &offset, err))
        return false;
    heap->spare_bytes -= spare_bytes;
    *piece = (struct gpu_piece){chosen, offset, needs.size};
    return true;
}

// Takes the piece, after adding a new block if that is not NULL.
static bool heaps_take(struct heaps *heaps, enum heap_kind kind, struct block *added,
                       struct gpu_piece *piece, VkMemoryRequirements needs, struct error *err)
{
    struct heap *heap = &heaps->kinds[kind];
    pthread_mutex_lock(&heaps->lock);
    if (added) {
        added->next = heap->blocks;
        heap->blocks = added;
        heap->spare_bytes += added->size_bytes;
    }
    bool ok = heap_take(heap, piece, needs, err);
    pthread_mutex_unlock(&heaps->lock);
    return ok;
}

// When memory is short, gives back what is spare and asks for no more than is needed. The window
// is not worth that, since its users can do without it.
static struct block *block_for(struct gpu *gpu, const char *name, enum heap_kind kind,
                               VkMemoryRequirements needs, struct error *err)
{
    VkMemoryRequirements usual = needs;
    usual.size = MAX(needs.size, gpu->heaps.kinds[kind].block_bytes);
    struct block *block = block_create(gpu, name, kind, usual, err);
    if (block || kind == HEAP_WINDOW || gpu->is_lost)
        return block;
    heaps_trim(gpu, true);
    block = block_create(gpu, name, kind, needs, err);
    gpu->shortage_count += !block && err->code == ERROR_LIMIT;
    return block;
}

unsigned gpu_shortage_count(const struct gpu *gpu)
{
    return gpu->shortage_count;
}

static bool piece_find(struct gpu_piece *piece, struct gpu *gpu, const char *name,
                       enum heap_kind kind, VkMemoryRequirements needs, struct error *err)
{
    if (needs.size > gpu->allocation_limit_bytes / GRAIN_BYTES * GRAIN_BYTES)
        return fail_as(err, ERROR_LIMIT,
                       "%s needs %.0f MB in one piece; this device allows %.0f MB", name,
                       1e-6 * (double)needs.size, 1e-6 * (double)gpu->allocation_limit_bytes);
    needs.size = roundup(MAX(needs.size, 1), GRAIN_BYTES);
    needs.alignment = MAX(needs.alignment, GRAIN_BYTES);
    if (!heaps_take(&gpu->heaps, kind, NULL, piece, needs, err))
        return false;
    if (piece->block)
        return true;
    struct block *block = block_for(gpu, name, kind, needs, err);
    return block && heaps_take(&gpu->heaps, kind, block, piece, needs, err);
}

bool piece_create(struct gpu_piece *piece, struct gpu *gpu, const char *name, enum heap_kind kind,
                  VkMemoryRequirements needs, struct error *err)
{
    *piece = (struct gpu_piece){0};
    if (gpu->is_lost || !holds_take(&gpu->pieces))
        return gpu_fail_as_lost(err);
    if (piece_find(piece, gpu, name, kind, needs, err))
        return true;
    holds_give(&gpu->pieces);
    return false;
}

void piece_destroy(struct gpu_piece *piece, struct gpu *gpu)
{
    struct block *block = piece->block;
    if (!block)
        return;
    struct heaps *heaps = &gpu->heaps;
    struct heap *heap = &heaps->kinds[block->kind];
    pthread_mutex_lock(&heaps->lock);
    holes_give(&block->holes, piece->offset, piece->size_bytes);
    heap->spare_bytes += is_spare(block) ? block->size_bytes : 0;
    bool has_too_much = heap->spare_bytes > heap->spare_limit_bytes;
    pthread_mutex_unlock(&heaps->lock);
    if (has_too_much && !atomic_exchange(&heaps->trim_is_queued, true))
        pool_submit(heaps->trimmer, &heaps->trim);
    *piece = (struct gpu_piece){0};
    holds_give(&gpu->pieces);
}

// ---- Lifetime ----

// The host's blocks are small because their pages must be pinned, which is slow.
bool heaps_create(struct gpu *gpu, struct error *err)
{
    const uint64_t mib = 1 << 20, memory_bytes = gpu_info(gpu).memory_bytes;
    uint64_t block_bytes = MIN(MAX(memory_bytes / mib / 128, 16), 512) * mib;
    gpu->heaps = (struct heaps){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .trim_lock = PTHREAD_MUTEX_INITIALIZER,
        .kinds = {[HEAP_DEVICE] = {block_bytes, memory_bytes / 16},
                  [HEAP_HOST] = {MIN(block_bytes, 32 * mib), MIN(memory_bytes / 32, 512 * mib)},
                  [HEAP_WINDOW] = {4 * mib, 4 * mib},
                  [HEAP_IMAGES] = {block_bytes, 2 * block_bytes}},
        .trimmer = pool_create(1, err),
        .trim = {trim_in_background, gpu},
    };
    return gpu->heaps.trimmer;
}

// A piece that was never destroyed keeps its block, which the validation layer then reports.
void heaps_destroy(struct gpu *gpu)
{
    if (!gpu->heaps.trimmer)
        return;
    pool_destroy(gpu->heaps.trimmer);
    heaps_trim(gpu, true);
}
