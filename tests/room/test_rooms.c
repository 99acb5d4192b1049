// Rooms over changing files, at their limits, and on a failing disk. No device takes part.
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "catalog/shop.h"
#include "room/archive.h"
#include "room/delta.h"
#include "room/office.h"
#include "room/records.h"

static struct access_grant manager, stranger;

static struct error err;

// One member of one room.
static struct {
    struct catalog *catalog;
    struct rooms *rooms;
    cJSON *made;
    struct seat *seat;
    cJSON *room; // its `room` message, kept current
} rig;

static void hear(void *context __attribute__((unused)), const char *text, size_t size)
{
    cJSON *message = cJSON_ParseWithLength(text, size);
    if (strcmp(json_text(message, "type"), "room") == 0) {
        cJSON_Delete(rig.room);
        rig.room = message;
        return;
    }
    delta_apply(json_member(rig.room, "view"), json_member(message, "patch"), &err);
    delta_apply(json_member(rig.room, "state"), json_member(message, "state"), &err);
    cJSON_Delete(message);
}

static void ignore(void *context __attribute__((unused)))
{
}

// Stands for what only a renderer can tell.
static bool refuse_camera_named_lost(void *context, void *seat_context, const struct view *shown,
                                     struct error *refusal)
{
    (void)context, (void)seat_context;
    return !shown->camera_name || strcmp(shown->camera_name, "lost") != 0
           || access("lost", F_OK) != 0 || fail_as(refusal, ERROR_NOT_FOUND, "no such camera");
}

static void open_rooms(struct catalog *catalog)
{
    rig.catalog = catalog;
    rig.rooms = rooms_open(catalog, (struct room_host){.check = refuse_camera_named_lost}, &err);
    expect_ok(rig.rooms, &err);
}

static cJSON *make(struct access_grant maker, const char *view)
{
    cJSON *request = quoted_json("{'view':%s}", view);
    cJSON *made = rooms_make(rig.rooms, maker, request, &err);
    cJSON_Delete(request);
    return made;
}

static void join(void)
{
    const char *secret = json_text(json_member(json_member(rig.room, "state"), "you"), "secret");
    cJSON *request =
        quoted_json("{'id':'%s', 'name':'Ada', '%s':'%s'}", json_text(rig.made, "id"),
                    secret ? "member" : "key", secret ? secret : json_text(rig.made, "key"));
    rig.seat =
        room_join(rig.rooms, request, &manager, (struct seat_listener){NULL, hear, ignore}, &err);
    cJSON_Delete(request);
    expect_ok(rig.seat, &err);
}

static void begin(struct catalog *catalog, struct access_grant maker, const char *view)
{
    open_rooms(catalog);
    expect_ok((rig.made = make(maker, view)), &err);
    join();
}

static struct catalog *open_stock(void)
{
    return stock_open((struct catalog_options){0});
}

static void stop(void)
{
    room_leave(rig.seat);
    rooms_close(rig.rooms);
    catalog_destroy(rig.catalog);
}

static void restart(void)
{
    stop();
    open_rooms(open_stock());
    join();
}

static void end(void)
{
    stop();
    cJSON_Delete(rig.made);
    cJSON_Delete(rig.room);
    memset(&rig, 0, sizeof rig);
}

// Deletes the message.
static bool submit(cJSON *message)
{
    bool ok = json_member(message, "type") ? room_request(rig.seat, message, &err)
                                           : room_patch(rig.seat, message, &(uint64_t){0}, &err);
    cJSON_Delete(message);
    return ok;
}

#define ask(...) submit(quoted_json(__VA_ARGS__))
#define expect_done(...) expect_ok(ask(__VA_ARGS__), &err)
#define expect_room(pointer, quoted) expect_json(rig.room, pointer, quoted)

static void refresh(void)
{
    catalog_refresh(rig.catalog);
    expect_ok(room_refresh(rig.seat, &err), &err);
}

static const cJSON *newest_snapshot_view(void)
{
    const cJSON *snapshots = json_member(json_member(rig.room, "state"), "snapshots");
    return json_member(cJSON_GetArrayItem(snapshots, cJSON_GetArraySize(snapshots) - 1), "view");
}

static struct text pinned_scene(void)
{
    struct text name;
    snprintf(name.text, sizeof name.text, "%s", json_text(newest_snapshot_view(), "scene"));
    return name;
}

// ---- Files that change ----

TEST(a_snapshot_outlasts_the_given_files_until_nothing_holds_it)
{
    sandbox_write("shop/chair.gltf", stock_model(2, true).text);
    stock_write_corners("shop/corners.bin", 1);
    stock_write_image("shop/weave.png", 3);
    begin(open_stock(), stranger, "{'decals':{'d':{'image':'weave','position':[0,0,0]}}}");
    expect_done("{'type':'snapshot', 'name':'Narrow'}");
    expect_done("{'type':'note', 'text':'Widen it'}");
    struct text scene = pinned_scene();
    struct text image = stock_pin("weave", stock_hash(rig.catalog, ASSET_IMAGE, "weave"));
    assert_string_equal(
        json_text(json_member(json_member(newest_snapshot_view(), "decals"), "d"), "image"),
        image.text);

    stock_write_corners("shop/corners.bin", 3);
    stock_write_image("shop/weave.png", 5);
    refresh();
    assert_int_equal(stock_width(rig.catalog, "chair"), 6);
    assert_int_equal(stock_width(rig.catalog, scene.text), 2);
    unlink("shop/chair.gltf");
    unlink("shop/corners.bin");
    restart();
    expect_room("/state/setAside/0/path", "['scene']");
    assert_int_equal(stock_width(rig.catalog, scene.text), 2);
    assert_int_equal(((const struct image *)PEEK(image, rig.catalog, image.text, &err))->width, 3);

    expect_done("{'type':'removeSnapshot', 'snapshot':'2'}");
    assert_int_equal(stock_width(rig.catalog, scene.text), 2);
    expect_done("{'type':'removeNote', 'note':'3'}");
    expect_error(PEEK(scene, rig.catalog, scene.text, &err), &err, "chair");

    sandbox_write("shop/chair.gltf", stock_model(4, false).text);
    refresh();
    expect_room("/view/scene", "'chair'");
    expect_room("/state/setAside", "[]");
    end();
}

TEST(a_version_is_kept_while_another_room_holds_it)
{
    struct catalog *catalog = open_stock();
    stock_put_model(catalog, "chair", 2);
    begin(catalog, manager, "{'scene':'chair'}");
    expect_done("{'type':'snapshot', 'name':'One'}");
    room_leave(rig.seat);
    cJSON *first = rig.made;
    cJSON_DeleteItemFromObject(rig.room, "state");
    rig.made = make(manager, "{'scene':'chair'}");
    join();
    expect_done("{'type':'snapshot', 'name':'Other'}");
    expect_ok(catalog_remove(catalog, ASSET_MODEL, "chair", &err), &err);
    struct room_caller caller = {.grant = manager};
    expect_ok(rooms_delete(rig.rooms, json_text(first, "id"), caller, &err), &err);
    assert_int_equal(stock_width(catalog, pinned_scene().text), 2);
    expect_ok(rooms_delete(rig.rooms, json_text(rig.made, "id"), caller, &err), &err);
    expect_error(PEEK(scene, catalog, pinned_scene().text, &err), &err, "chair");
    expect_error(ask("{'type':'undo'}"), &err, "no longer");
    cJSON_Delete(first);
    end();
}

TEST(a_snapshot_of_a_built_in_model_outlasts_an_upload_of_its_name)
{
    begin(open_stock(), manager, "{}");
    expect_done("{'type':'snapshot', 'name':'Radio'}");
    const void *demo = PEEK(scene, rig.catalog, "demo", &err);
    stock_put_model(rig.catalog, "demo", 2);
    assert_ptr_not_equal(PEEK(scene, rig.catalog, "demo", &err), demo);
    assert_ptr_equal(PEEK(scene, rig.catalog, pinned_scene().text, &err), demo);
    end();
}

static void write_product(const char *red)
{
    char text[512];
    snprintf(text, sizeof text,
             "{'options':{'dye':{'choices':{'plain':{},"
             "  'red':{'view':{'materials':{'cloth':{'baseColor':'%s'}}}}}}}}",
             red);
    shop_write("shop/sofa.json", text);
}

TEST(a_snapshot_comes_back_with_its_options_unless_they_now_mean_something_else)
{
    shop_write_model("shop/sofa.gltf");
    write_product("#ff0000");
    begin(open_stock(), manager, "{'options':{'dye':'red'}}");
    expect_done("{'type':'snapshot', 'name':'Red'}");
    expect_done("{'view':{'options':{'dye':'plain'}}}");
    expect_done("{'type':'restore', 'snapshot':'2'}");
    expect_room("/view", "{'scene':'sofa', 'options':{'dye':'red'}}");
    write_product("#800000");
    refresh();
    expect_done("{'type':'restore', 'snapshot':'2'}");
    expect_room("/view/materials", "{'cloth':{'baseColor':'#ff0000'}}");
    end();
}

static void write_lit_model(const char *lamp)
{
    cJSON *model = cJSON_Parse(stock_model(2, false).text);
    cJSON *light = quoted_json("{'extensions':{'KHR_lights_punctual':{'light':0}}}");
    cJSON *lights =
        quoted_json("{'KHR_lights_punctual':{'lights':[{'type':'point','name':'%s'}]}}", lamp);
    cJSON_AddItemToArray(json_member(model, "nodes"), light);
    cJSON_AddItemToArray(json_member(json_first(json_member(model, "scenes")), "nodes"),
                         cJSON_CreateNumber(1));
    cJSON_AddItemToObject(model, "extensions", lights);
    char *text = cJSON_Print(model);
    sandbox_write("shop/lamp.gltf", text);
    free(text);
    cJSON_Delete(model);
}

TEST(an_edit_of_a_light_that_the_model_has_lost_does_not_become_a_new_light)
{
    write_lit_model("bulb");
    begin(open_stock(), manager, "{}");
    expect_done("{'view':{'lights':{'bulb':{'intensity':5}, 'key':{}}}}");
    write_lit_model("other");
    for (int i = 0; i < 2; i++) {
        restart();
        expect_room("/view/lights", "{'key':{}}");
        expect_room("/state/setAside/0/path", "['lights','bulb']");
    }
    write_lit_model("bulb");
    refresh();
    expect_room("/view/lights", "{'bulb':{'intensity':5}, 'key':{}}");
    end();
}

TEST(only_the_parts_that_no_longer_match_are_set_aside)
{
    shop_write_model("shop/sofa.gltf");
    stock_write_image("shop/pile.png", 2);
    sandbox_write("shop/plank.gltf", stock_model(2, false).text);
    const char *whole = "{'scene':'sofa', 'camera':{'name':'lost', 'fov':20}, 'variant':'Smart',"
                        " 'materials':{'cloth':{'roughness':0.5, 'baseColorTexture':'pile'}},"
                        " 'nodes':{'seat':{'visible':false}}, 'display':{'exposure':1},"
                        " 'hotspots':{'tag':{'node':'legs', 'position':[0,0,0]}}}";
    begin(open_stock(), manager, whole);
    unlink("shop/pile.png");
    sandbox_write("lost", "");
    refresh();
    expect_room("/view/materials", "{'cloth':{'roughness':0.5}}");
    expect_room("/view/camera", "{'fov':20}");
    expect_room("/state/setAside/0/path", "['materials','cloth','baseColorTexture']");
    expect_room("/state/setAside/1/reason", "'no such camera'");

    expect_error(ask("{'view':{'scene':'plank', 'nodes':{'back':{'visible':false}}}}"), &err,
                 "back");
    expect_done("{'view':{'scene':'plank'}}");
    expect_room("/view", "{'scene':'plank', 'camera':{'fov':20}, 'display':{'exposure':1}}");
    stock_write_image("shop/pile.png", 2);
    unlink("lost");
    refresh();
    expect_done("{'type':'undo'}");
    expect_room("/view", whole);
    expect_room("/state/setAside", "[]");
    end();
}

TEST(a_patch_to_another_scene_is_refused_whatever_it_holds)
{
    shop_write_model("shop/sofa.gltf");
    sandbox_write("shop/plank.gltf", stock_model(2, false).text);
    begin(open_stock(), manager, "{'scene':'sofa'}");
    static const char *const faults[] = {"'nodes':[{'materials':{'a':1}}]", "'lights':[1, 2]",
                                         "'nodes':{'#0':{'materials':[1, 2]}}"};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        expect_error(ask("{'view':{'scene':'plank', %s}}", faults[i]), &err, "object");

    cJSON *patch = quoted_json("{'view':{'scene':'plank', 'lights':{}}}");
    for (int i = 0; i < VIEW_LIGHT_LIMIT; i++)
        json_append(json_member(json_member(patch, "view"), "lights"), id_print((uint64_t)i).text,
                    cJSON_Parse(i % 2 ? "{}" : "{\"colour\":1}"), &err);
    expect_error(submit(patch), &err, "colour");
    expect_room("/view", "{'scene':'sofa'}");
    end();
}

TEST(many_entries_that_a_model_lacks_are_set_aside_with_their_reasons)
{
    char text[4096], *at = stpcpy(text, "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{}");
    cJSON *patch = quoted_json("{'view':{'nodes':{'#0':{'visible':false}}}}");
    for (int i = 10; i < 50; i++) {
        at += sprintf(at, ",{\"name\":\"%d\"}", i);
        json_append(json_member(json_member(patch, "view"), "nodes"), id_print((uint64_t)i).text,
                    quoted_json("{'visible':false}"), &err);
    }
    stpcpy(at, "]}");
    sandbox_write("shop/many.gltf", text);
    shop_write_model("shop/sofa.gltf");
    begin(open_stock(), manager, "{'scene':'many'}");
    expect_ok(submit(patch), &err);
    expect_done("{'view':{'scene':'sofa'}}");
    expect_room("/view/nodes", "{'#0':{'visible':false}}");
    expect_room("/state/setAside/39", "{'path':['nodes','49'], 'value':{'visible':false},"
                                      " 'reason':'unknown node \\'49\\''}");
    expect_done("{'view':{'scene':'many'}}");
    expect_room("/state/setAside", "[]");
    expect_room("/view/nodes/49", "{'visible':false}");
    end();
}

// ---- Limits ----

static bool add_size(void *total, struct archive_item item, struct error *ignored)
{
    (void)ignored;
    *(size_t *)total += strlen(item.text);
    return true;
}

TEST(history_and_undo_steps_are_bounded)
{
    sandbox_write("shop/chair.gltf", stock_model(2, false).text);
    begin(open_stock(), stranger, "{}");
    for (int i = 0; i < 800; i++)
        expect_done("{'view':{'hotspots':{'%0900d':null, '%0900d':{'position':[0,0,0]}}}}", i,
                    i + 1);
    expect_room("/state/you/undo", "100");
    room_leave(rig.seat);
    rooms_close(rig.rooms);

    struct archive *archive = archive_open(catalog_store(rig.catalog), &err);
    size_t size_bytes = 0;
    struct archive_item last = {json_text(rig.made, "id"), "history", .key = INT64_MAX};
    expect_ok(archive_read(archive, last, UINT32_MAX,
                           (struct archive_visitor){add_size, &size_bytes}, &err),
              &err);
    assert_in_range(size_bytes, 1000 << 10, 1280 << 10);

    open_rooms(rig.catalog);
    expect_error(make(manager, "{}"), &err, "another server");
    archive_close(archive);
    join();
    end();
}

TEST(a_view_and_the_snapshots_of_it_are_bounded)
{
    sandbox_write("shop/chair.gltf", stock_model(2, false).text);
    begin(open_stock(), stranger, "{}");
    int count = 0;
    while (ask("{'view':{'lights':{'%01000d':{}}}}", count))
        count++;
    expect_error(false, &err, "at most 240 KiB");
    assert_in_range(count, 230, 245);
    for (int i = 0; i < 2; i++)
        expect_done("{'type':'snapshot', 'name':'Large'}");
    expect_error(ask("{'type':'snapshot', 'name':'Large'}"), &err, "at most 1024 KiB");
    expect_done("{'view':{'lights':null}}");
    expect_done("{'type':'snapshot', 'name':'Small'}");
    end();
}

// As if so many rooms had been made at that time, each by another, and never joined.
static void write_rooms(struct catalog *catalog, int count, uint64_t made_ms, bool by_strangers)
{
    struct archive *archive = archive_open(catalog_store(catalog), &err);
    char head[128];
    for (int i = 0; i < count; i++) {
        snprintf(head, sizeof head, "{\"made\":%s,\"isStrangers\":%s,\"maker\":\"%s\"}",
                 id_print(made_ms).text, by_strangers ? "true" : "false", hash_random().text);
        expect_ok(archive_write(archive,
                                &(struct archive_item){hash_random().text, ARCHIVE_HEAD, 0, head},
                                1, &err),
                  &err);
    }
    archive_close(archive);
}

static bool make_one(struct access_grant maker)
{
    cJSON *made = make(maker, "{}");
    bool ok = made != NULL;
    cJSON_Delete(made);
    return ok;
}

static struct access_grant stranger_at(uint8_t address)
{
    struct access_grant grant = stranger;
    grant.client.address.bytes[0] = address;
    return grant;
}

static struct access_grant holder_of(uint64_t token)
{
    struct access_grant grant = stranger;
    grant.proof = PROOF_TOKEN;
    grant.client.token = token;
    return grant;
}

TEST(visitors_make_only_so_many_rooms_and_an_abandoned_one_gives_way)
{
    sandbox_write("shop/chair.gltf", stock_model(2, false).text);
    struct catalog *catalog = open_stock();
    write_rooms(catalog, STRANGER_ROOM_LIMIT - 2, time_now_ms(), true);
    write_rooms(catalog, 1, time_now_ms() - 2 * 3600 * 1000ull, true);
    begin(catalog, stranger, "{}");
    for (int i = 0; i < 2; i++) {
        expect_ok(make_one(i ? manager : stranger_at(1)), &err);
        expect_error(make_one(stranger_at(2)), &err, "256 rooms");
    }
    expect_done("{'type':'rename', 'name':'Still here'}");
    end();
}

TEST(a_flood_of_rooms_gives_way_to_others_and_never_displaces_one_made_with_a_token)
{
    sandbox_write("shop/chair.gltf", stock_model(2, false).text);
    struct catalog *catalog = open_stock();
    write_rooms(catalog, STRANGER_ROOM_LIMIT - 5, time_now_ms(), true);
    begin(catalog, stranger, "{}");
    for (int i = 0; i < 4; i++)
        expect_ok(make_one(stranger_at(1)), &err);
    expect_error(make_one(stranger_at(1)), &err, "256 rooms");
    for (uint8_t other = 2; other < 5; other++)
        expect_ok(make_one(stranger_at(other)), &err);
    expect_error(make_one(stranger_at(5)), &err, "256 rooms");
    expect_ok(make_one(holder_of(1)), &err);
    cJSON *list = rooms_list(rig.rooms, &err);
    assert_int_equal(cJSON_GetArraySize(json_member(list, "rooms")), STRANGER_ROOM_LIMIT + 1);
    cJSON_Delete(list);
    expect_done("{'type':'rename', 'name':'Still here'}");
    end();
}

TEST(tokens_make_only_so_many_rooms_each_and_together)
{
    sandbox_write("shop/chair.gltf", stock_model(2, false).text);
    struct catalog *catalog = open_stock();
    write_rooms(catalog, VISITOR_ROOM_LIMIT - MAKER_ROOM_LIMIT - 1, time_now_ms(), false);
    begin(catalog, holder_of(1), "{}");
    for (int i = 1; i < MAKER_ROOM_LIMIT; i++)
        expect_ok(make_one(holder_of(1)), &err);
    expect_error(make_one(holder_of(1)), &err, "one maker may have 64 rooms");
    expect_ok(make_one(holder_of(2)), &err);
    expect_error(make_one(holder_of(3)), &err, "1024 rooms");
    expect_done("{'type':'rename', 'name':'Still here'}");
    end();
}

// As if the room had that many more records of the kind. Each has its key for a secret.
static void add_records(enum record_kind kind, int count, const char *quoted)
{
    room_leave(rig.seat);
    rooms_close(rig.rooms);
    struct archive *archive = archive_open(catalog_store(rig.catalog), &err);
    for (int key = 10000; key < 10000 + count; key++) {
        cJSON *json = quoted_json("%s", quoted);
        struct id_text secret = id_print((uint64_t)key);
        put_text(json, "secret", hash_bytes(stock_bytes(secret.text)).text, &err);
        char *text = cJSON_PrintUnformatted(json);
        struct archive_item item = {json_text(rig.made, "id"), record_forms[kind].name,
                                    (uint64_t)key, text};
        expect_ok(archive_write(archive, &item, 1, &err), &err);
        free(text);
        cJSON_Delete(json);
    }
    archive_close(archive);
    open_rooms(rig.catalog);
    join();
}

TEST(a_room_holds_only_so_many_of_each_thing)
{
    sandbox_write("shop/chair.gltf", stock_model(2, false).text);
    begin(open_stock(), manager, "{}");
    const struct {
        enum record_kind kind;
        int room_count;
        const char *request, *refusal;
    } rows[] = {
        {RECORD_SNAPSHOT, 500, "{'type':'snapshot', 'name':'x'}", "at most 500 snapshots"},
        {RECORD_NOTE, 500, "{'type':'note', 'text':'x'}", "at most 500 notes"},
        {RECORD_INVITATION, 99, "{'type':'invite', 'role':'viewer'}", "at most 100 invitations"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        add_records(rows[i].kind, rows[i].room_count - 1, "{}");
        expect_done("%s", rows[i].request);
        expect_error(ask("%s", rows[i].request), &err, rows[i].refusal);
    }
    add_records(RECORD_UPLOAD, 999, "{}");
    const char *secret = json_text(json_member(json_member(rig.room, "state"), "you"), "secret");
    expect_ok(rooms_permit_upload(rig.rooms, secret, ASSET_IMAGE, "a", &err), &err);
    rooms_note_upload(rig.rooms, secret, ASSET_IMAGE, "a", hash_random());
    expect_error(rooms_permit_upload(rig.rooms, secret, ASSET_IMAGE, "b", &err), &err,
                 "1000 names");
    end();
}

static void overhear(void *context, const char *text, size_t size)
{
    (void)context, (void)text, (void)size;
}

// Deletes the request.
static struct seat *knock(cJSON *request)
{
    json_put_copy(request, "id", json_member(rig.made, "id"), &err);
    struct seat *seat = room_join(rig.rooms, request, &stranger,
                                  (struct seat_listener){NULL, overhear, ignore}, &err);
    cJSON_Delete(request);
    return seat;
}

TEST(a_room_seats_and_remembers_only_so_many)
{
    static const char member[] = "{'role':'viewer', 'invitation':'0'}";
    sandbox_write("shop/chair.gltf", stock_model(2, false).text);
    begin(open_stock(), manager, "{}");
    add_records(RECORD_MEMBER, ROOM_SEAT_LIMIT, member);
    struct seat *seats[ROOM_SEAT_LIMIT];
    for (int i = 0; i < ROOM_SEAT_LIMIT; i++)
        assert_int_equal(!(seats[i] = knock(quoted_json("{'member':'%d'}", 10000 + i))),
                         i == ROOM_SEAT_LIMIT - 1);
    expect_error(false, &err, "256 members in it");
    for (int i = 0; i < ROOM_SEAT_LIMIT; i++)
        room_leave(seats[i]);

    add_records(RECORD_MEMBER, 1022, member);
    for (int i = 0; i < 2; i++) {
        room_leave(knock(quoted_json("{'name':'Bo', 'key':'%s'}", json_text(rig.made, "key"))));
        assert_int_equal(cJSON_GetArraySize(json_member(json_member(rig.room, "state"), "members")),
                         1024);
    }
    expect_error(knock(quoted_json("{'member':'10000'}")), &err, "no longer");
    end();
}

TEST(a_room_has_no_more_rights_than_its_maker)
{
    struct access_grant maker = stranger;
    maker.rights = RIGHT_SCENE | RIGHT_DISPLAY;
    sandbox_write("shop/chair.gltf", stock_model(2, false).text);
    begin(open_stock(), maker, "{}");
    restart();
    expect_done("{'view':{'display':{'exposure':1}}}");
    expect_error(ask("{'view':{'background':'#000000'}}"), &err, "lighting");
    expect_error(ask("{'type':'note', 'text':'x', 'view':{'background':'#000000'}}"), &err,
                 "lighting");
    end();
}

TEST(an_edit_that_cannot_be_stored_is_refused_and_told_to_nobody)
{
    sandbox_write("shop/chair.gltf", stock_model(2, false).text);
    begin(open_stock(), manager, "{}");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, usual.rlim_max});
    bool ok = ask("{'serial':1, 'view':{'display':{'exposure':1}}}");
    setrlimit(RLIMIT_FSIZE, &usual);
    expect_error(ok, &err, "rooms.sqlite");
    expect_room("/view", "{'scene':'chair'}");
    expect_done("{'serial':1, 'view':{'display':{'exposure':2}}}");
    restart();
    expect_room("/seq", "1");
    expect_room("/view/display/exposure", "2");
    end();
}

int main(void)
{
    manager = access_grant_of_role(ACCESS_OPERATOR);
    stranger = access_grant_of_role(ACCESS_DESIGNER);
    stranger.proof = PROOF_NONE;
    const struct CMUnitTest tests[] = {
        sandboxed_test(a_snapshot_outlasts_the_given_files_until_nothing_holds_it),
        sandboxed_test(a_version_is_kept_while_another_room_holds_it),
        sandboxed_test(a_snapshot_of_a_built_in_model_outlasts_an_upload_of_its_name),
        sandboxed_test(a_snapshot_comes_back_with_its_options_unless_they_now_mean_something_else),
        sandboxed_test(an_edit_of_a_light_that_the_model_has_lost_does_not_become_a_new_light),
        sandboxed_test(only_the_parts_that_no_longer_match_are_set_aside),
        sandboxed_test(a_patch_to_another_scene_is_refused_whatever_it_holds),
        sandboxed_test(many_entries_that_a_model_lacks_are_set_aside_with_their_reasons),
        sandboxed_test(history_and_undo_steps_are_bounded),
        sandboxed_test(a_view_and_the_snapshots_of_it_are_bounded),
        sandboxed_test(visitors_make_only_so_many_rooms_and_an_abandoned_one_gives_way),
        sandboxed_test(
            a_flood_of_rooms_gives_way_to_others_and_never_displaces_one_made_with_a_token),
        sandboxed_test(tokens_make_only_so_many_rooms_each_and_together),
        sandboxed_test(a_room_holds_only_so_many_of_each_thing),
        sandboxed_test(a_room_seats_and_remembers_only_so_many),
        sandboxed_test(a_room_has_no_more_rights_than_its_maker),
        sandboxed_test(an_edit_that_cannot_be_stored_is_refused_and_told_to_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
