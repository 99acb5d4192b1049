// One member of one room, with no device.
#pragma once

#include "catalog/shop.h"
#include "room/office.h"

extern struct review {
    struct access_grant manager, stranger;
    struct error err;
    struct catalog *catalog;
    struct rooms *rooms;
    cJSON *made;
    struct seat *seat;
    cJSON *room; // its `room` message, kept current
} review;

int review_setup(void **state); // for a group of tests

struct catalog *review_stock(void);
void review_open(struct catalog *catalog);
cJSON *review_make(struct access_grant maker, const char *view);
void review_join(void);

// Opens the rooms, makes one and joins it.
void review_begin(struct catalog *catalog, struct access_grant maker, const char *view);
void review_restart(void);
void review_end(void);

// Deletes the message.
bool review_submit(cJSON *message);

void review_ignore(void *context); // for a seat_listener

#define ask(...) review_submit(quoted_json(__VA_ARGS__))
#define expect_done(...) expect_ok(ask(__VA_ARGS__), &review.err)
#define expect_room(pointer, quoted) expect_json(review.room, pointer, quoted)
