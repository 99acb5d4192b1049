// Turns a developed picture into a session's frame, off the scheduler's thread.
#include <string.h>

#include "base/clock.h"
#include "session/state.h"

// A failure ends the session, so its screen need not be put right.
static struct packet *pack(struct shipment *shipment, struct pool *pool)
{
    const struct picture *picture = &shipment->plate->picture;
    struct screen_changes changes = {.is_whole = true};
    struct error err;
    if (!shipment->regions)
        screen_clear(&shipment->screen);
    else if (!screen_update(&shipment->screen, picture, shipment->encoding.quality, &changes, &err))
        return NULL;
    return changes.is_whole ? plate_packet(shipment->plate, shipment->encoding, pool, &err)
                            : packet_encode(picture, shipment->encoding, &changes, pool, &err);
}

// A later edit that changed nothing lends the frame its id. Returns whether one has.
static bool take_later_id(struct session *session)
{
    struct revision *shown = &session->shipment.header.revision;
    const struct revision *newest = &session->newest.revision;
    if (shown->number != newest->number || strcmp(shown->id.json, newest->id.json) == 0)
        return false;
    shown->id = newest->id;
    return true;
}

static void count_frame(struct session *session)
{
    const struct shipment *shipment = &session->shipment;
    session->shown_revision = shipment->header.revision.number;
    if (shipment->is_first)
        histogram_add(&session->hub->counters.first_frames, clock_now_s() - shipment->edited_s);
    if (shipment->header.final)
        histogram_add(&session->hub->counters.final_frames, clock_now_s() - shipment->edited_s);
}

static void encode(void *context)
{
    struct session *session = context;
    struct hub *hub = session->hub;
    struct packet *packet = pack(&session->shipment, hub->encoders);
    plate_release(session->shipment.plate);

    struct message *frame = packet ? message_frame(&session->shipment.header, packet) : NULL;

    pthread_mutex_lock(&hub->lock);
    if (frame && take_later_id(session)) {
        message_destroy(frame);
        frame = message_frame(&session->shipment.header, packet);
    }
    session_post(session, frame); // NULL only if memory was lacking
    count_frame(session);
    free(session->shipment.header.hotspots);
    session->encoding = false;
    session_wake(session);
    pthread_mutex_unlock(&hub->lock);
    packet_release(packet);
}

void encoder_start(struct session *session, struct plate *plate, struct pacer_offer offer)
{
    struct shipment *shipment = &session->shipment;
    const struct edit *edit = &session->easel.edit;
    shipment->encoding = pacer_encoding(&session->pacer, offer);
    shipment->header = (struct frame_header){
        .frame = pacer_issue(&session->pacer, offer, session->station->now_s),
        .revision = edit->revision,
        .samples = offer.samples,
        .size = offer.size,
        .progress = offer.progress,
        .final = offer.final,
        .hotspots = edit->hotspots ? strdup(edit->hotspots) : NULL,
    };
    session->broken |= edit->hotspots && !shipment->header.hotspots;
    shipment->plate = plate_retain(plate);
    shipment->regions = session->pacer.options.regions;
    shipment->edited_s = edit->made_s;
    shipment->is_first = !session->easel.is_shown;
    session->encoding = true;
    session->encode_task = (struct pool_task){.run = encode, .context = session};
    pool_submit(session->hub->encoders, &session->encode_task);
}
