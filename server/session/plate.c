#include "session/plate.h"

// Of packets, for each pixel.
enum { KEPT_PIXEL_BYTES = 2 };

static enum picture_format format_of(struct finish finish, bool final)
{
    if (finish.lossless)
        return finish.alpha ? PICTURE_RGBA8 : PICTURE_RGB8;
    return final ? PICTURE_YUV444 : PICTURE_YUV420;
}

struct plate *plate_create(struct renderer *renderer, uvec2 size, struct finish finish, bool final,
                           struct error *err)
{
    struct plate *plate;
    if (!allocate(plate, 1, err))
        return NULL;
    *plate = (struct plate){1, .finish = finish, .final = final, .lock = PTHREAD_MUTEX_INITIALIZER};
    if ((finish.alpha && !finish.lossless ? picture_create_with_alpha : picture_create)(
            &plate->picture, renderer, format_of(finish, final), size, err))
        return plate;
    free(plate);
    return NULL;
}

struct plate *plate_retain(struct plate *plate)
{
    atomic_fetch_add(&plate->references, 1);
    return plate;
}

void plate_release(struct plate *plate)
{
    if (!plate || atomic_fetch_sub(&plate->references, 1) > 1)
        return;
    for (size_t i = 0; i < plate->kept_count; i++)
        packet_release(plate->kept[i].packet);
    picture_destroy(&plate->picture);
    free(plate);
}

size_t plate_bytes(const struct plate *plate)
{
    size_t planes = plate->finish.alpha || plate->finish.lossless ? 4 : 3;
    return (planes + KEPT_PIXEL_BYTES) * (size_t)size_area(plate->picture.size);
}

bool rendition_equal(struct rendition a, struct rendition b)
{
    return a.fit.left == b.fit.left && a.fit.width == b.fit.width
           && size_equal(a.fit.size, b.fit.size) && a.encoding.quality == b.encoding.quality;
}

static struct packet *encode(const struct picture *picture, struct rendition rendition,
                             struct pool *pool, struct error *err)
{
    struct encoding encoding = rendition.encoding;
    if (size_equal(rendition.fit.size, picture->size) && rendition.fit.width == picture->size.x)
        return packet_encode(picture, encoding, NULL, pool, err);
    struct picture fitted;
    enum picture_format format = encoding.full_chroma ? picture->format : PICTURE_YUV420;
    struct packet *packet = fit_picture(&fitted, picture, rendition.fit, format, err)
                                ? packet_encode(&fitted, encoding, NULL, pool, err)
                                : NULL;
    free(fitted.planes[0]);
    return packet;
}

// NULL if all places are taken.
static struct kept_rendition *find_place(struct plate *plate, struct rendition rendition)
{
    pthread_mutex_lock(&plate->lock);
    size_t i = 0;
    while (i < plate->kept_count && !rendition_equal(plate->kept[i].rendition, rendition))
        i++;
    if (i == plate->kept_count && i < PLATE_RENDITION_LIMIT)
        plate->kept[plate->kept_count++] =
            (struct kept_rendition){rendition, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_unlock(&plate->lock);
    return i < PLATE_RENDITION_LIMIT ? &plate->kept[i] : NULL;
}

static bool make_room(struct plate *plate, size_t bytes)
{
    size_t limit = KEPT_PIXEL_BYTES * (size_t)size_area(plate->picture.size);
    if (atomic_fetch_add(&plate->kept_bytes, bytes) + bytes <= limit)
        return true;
    plate->kept_bytes -= bytes;
    return false;
}

struct packet *plate_packet(struct plate *plate, struct rendition rendition, struct pool *pool,
                            bool *was_kept, struct error *err)
{
    struct kept_rendition *kept = find_place(plate, rendition);
    *was_kept = false;
    if (!kept)
        return encode(&plate->picture, rendition, pool, err);
    pthread_mutex_lock(&kept->lock);
    *was_kept = kept->packet != NULL;
    struct packet *packet =
        kept->packet ? packet_retain(kept->packet) : encode(&plate->picture, rendition, pool, err);
    if (packet && !kept->packet && make_room(plate, packet_payload(packet).size))
        kept->packet = packet_retain(packet);
    pthread_mutex_unlock(&kept->lock);
    return packet;
}
