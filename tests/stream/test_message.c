#include "view/quoted.h"

#include <string.h>

#include "base/json.h"
#include "stream/message.h"

// The header of a frame that has this camera and the longest id, for cJSON_Delete.
static cJSON *header_with(struct view_camera camera)
{
    struct frame_header header = {
        1ull << 53, {1ull << 53, .camera = camera}, UINT32_MAX, {16384, 16384}, 0.99, false, NULL};
    char *id = header.revision.id.json;
    memset(id, '1', sizeof header.revision.id.json - 1);
    id[0] = id[sizeof header.revision.id.json - 2] = '"';
    static uint8_t plane[16 * 16];
    const struct picture picture = {
        PICTURE_YUV420, {16, 16}, {plane, plane, plane}, .strides_bytes = {16, 8, 8}};
    struct error err;
    struct pool *pool = pool_create(1, &err);
    struct packet *packet =
        packet_encode(&picture, (struct encoding){.quality = 80}, NULL, pool, &err);
    expect_ok(packet, &err);
    struct message *message = message_frame(&header, packet);
    size_t length = message->size - 4 - packet_payload(packet).size;
    assert_int_equal(message->data[0] | message->data[1] << 8, length);
    cJSON *json = json_parse((const char *)message->data + 4, length, &err);
    packet_release(packet);
    pool_destroy(pool);
    expect_ok(json, &err);
    message_destroy(message);
    return json;
}

TEST(a_plain_camera_has_only_three_fields)
{
    cJSON *header = header_with((struct view_camera){
        {1, 2, 3}, .up = {0, 1, 0}, .fov_deg = 35.1f, .height = 2, .focus_distance = 3});
    cJSON *wanted = quoted_json("{'position':[1,2,3],'target':[0,0,0],'fov':35.1}");
    assert_true(cJSON_Compare(cJSON_GetObjectItem(header, "camera"), wanted, true));
    cJSON_Delete(header);
    cJSON_Delete(wanted);
}

TEST(any_camera_fits_a_header_and_comes_back_as_a_view)
{
    const double x = -1.2345678901234567e-100, length = 1.2345678901234567e-10;
    cJSON *header = header_with((struct view_camera){{x, x, x},
                                                     {x, x, x},
                                                     {x, x, x},
                                                     PROJECTION_ORTHOGRAPHIC,
                                                     0.125f,
                                                     length,
                                                     2 * length,
                                                     3 * length});
    cJSON *document = cJSON_CreateObject();
    cJSON_AddItemToObject(document, "camera", cJSON_DetachItemFromObject(header, "camera"));
    struct view view;
    struct error err;
    expect_ok(view_create(&view, document, &err), &err);
    assert_int_equal(view.camera.projection, PROJECTION_ORTHOGRAPHIC);
    expect_near(view.camera.up[0] / x, 1, 1e-15);
    expect_near(view.camera.height / length, 1, 1e-15);
    expect_near(view.camera.aperture / length, 2, 1e-15);
    expect_near(view.camera.focus_distance / length, 3, 1e-15);
    view_destroy(&view);
    cJSON_Delete(document);
    cJSON_Delete(header);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_camera_has_only_three_fields),
        cmocka_unit_test(any_camera_fits_a_header_and_comes_back_as_a_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
