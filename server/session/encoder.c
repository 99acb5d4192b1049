// Turns a developed picture into frames, off the scheduler's thread.
#include <string.h>

#include "base/clock.h"
#include "session/state.h"

// A failure ends the session, so its screen need not be put right.
static struct packet *pack(struct shipment *shipment, struct pool *pool, bool *was_kept)
{
    const struct picture *picture = &shipment->plate->picture;
    struct encoding encoding = shipment->rendition.encoding;
    struct screen_changes changes = {.is_whole = true};
    struct error err;
    if (shipment->regions
        && !screen_update(&shipment->screen, picture, encoding.quality, &changes, &err))
        return NULL;
    return changes.is_whole
               ? plate_packet(shipment->plate, shipment->rendition, pool, was_kept, &err)
               : packet_encode(picture, encoding, &changes, pool, &err);
}

// Leaves no frame if memory is lacking.
static void address(struct shipment *shipment, const struct packet *packet)
{
    char *hotspots = shipment->header.hotspots;
    if (hotspots && shipment->share < 1) {
        shipment->header.hotspots = fit_hotspots(hotspots, shipment->share);
        free(hotspots);
    }
    if (!shipment->regions)
        screen_clear(&shipment->screen);
    bool is_complete = packet && (!hotspots || shipment->header.hotspots);
    shipment->frame = is_complete ? message_frame(&shipment->header, packet) : NULL;
}

// A later edit that changed nothing lends the frame its id and its place in the room's order.
// Returns whether one has.
static bool take_later_id(struct session *session)
{
    struct revision *shown = &session->shipment.header.revision;
    const struct revision *newest = &session->newest;
    if (shown->number != newest->number
        || (strcmp(shown->id.json, newest->id.json) == 0 && shown->room_seq == newest->room_seq))
        return false;
    *shown = *newest;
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

static void deliver(struct session *session, const struct packet *packet)
{
    struct shipment *shipment = &session->shipment;
    if (shipment->frame && take_later_id(session)) {
        message_destroy(shipment->frame);
        shipment->frame = message_frame(&shipment->header, packet);
    }
    session_post(session, shipment->frame);
    count_frame(session);
    free(shipment->header.hotspots);
    session->encoding = false;
    party_wake(session->party);
}

static void encode(void *context)
{
    struct session *leader = context;
    struct hub *hub = leader->hub;
    bool was_kept = false;
    struct packet *packet = pack(&leader->shipment, hub->encoders, &was_kept);
    plate_release(leader->shipment.plate);
    for (struct session *session = leader; session; session = session->shipment.next)
        address(&session->shipment, packet);

    pthread_mutex_lock(&hub->lock);
    hub->counters.encodings += !was_kept;
    for (struct session *session = leader; session; session = session->shipment.next)
        deliver(session, packet);
    pthread_mutex_unlock(&hub->lock);
    packet_release(packet);
}

static void join_leader(struct consignment *consignment, struct session *session)
{
    struct shipment *shipment = &session->shipment;
    size_t i = 0, count = consignment->leader_count;
    while (i < count
           && !rendition_equal(consignment->leaders[i]->shipment.rendition, shipment->rendition))
        i++;
    if (i == count) {
        shipment->next = NULL;
        consignment->leaders[consignment->leader_count++] = session;
        return;
    }
    shipment->next = consignment->leaders[i]->shipment.next;
    consignment->leaders[i]->shipment.next = session;
}

// Regions would be one viewer's own, so those who share a picture get all of it.
void encoder_add(struct consignment *consignment, struct session *session, struct sight sight)
{
    struct shipment *shipment = &session->shipment;
    const struct party *party = session->party;
    const struct edit *edit = &party->easel.edit;
    shipment->rendition =
        (struct rendition){sight.fit, pacer_encoding(&session->pacer, sight.offer)};
    shipment->is_first = !viewer_is_shown(session);
    shipment->header = (struct frame_header){
        .frame = pacer_issue(&session->pacer, sight.offer, party->station->now_s),
        .revision = session->adopted,
        .samples = sight.offer.samples,
        .size = sight.offer.size,
        .progress = sight.offer.progress,
        .final = sight.offer.final,
        .hotspots = edit->hotspots ? strdup(edit->hotspots) : NULL,
    };
    session->broken |= edit->hotspots && !shipment->header.hotspots;
    shipment->share = fit_share(edit->subject.size, session->adopted.size);
    shipment->regions = session->pacer.options.regions && party->viewer_count == 1
                        && !sight.finish.lossless
                        && size_equal(sight.fit.size, consignment->plate->picture.size);
    shipment->edited_s = edit->made_s;
    session->encoding = true;
    join_leader(consignment, session);
}

// The largest takes longest, so it goes first.
static int compare_leaders(const void *first, const void *second)
{
    const struct session *const *a = first, *const *b = second;
    return (int)(*b)->shipment.header.size.y - (int)(*a)->shipment.header.size.y;
}

void encoder_start(struct consignment *consignment)
{
    qsort(consignment->leaders, consignment->leader_count, sizeof(struct session *),
          compare_leaders);
    for (size_t i = 0; i < consignment->leader_count; i++) {
        struct session *leader = consignment->leaders[i];
        leader->shipment.plate = plate_retain(consignment->plate);
        leader->encode_task = (struct pool_task){.run = encode, .context = leader};
        pool_submit(leader->hub->encoders, &leader->encode_task);
    }
}
