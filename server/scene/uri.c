#include "scene/uri.h"

#include <ctype.h>

size_t uri_unescape(char *out, const char *text)
{
    char *end = out;
    for (; *text; text++) {
        bool escape = *text == '%' && isxdigit((uint8_t)text[1]) && isxdigit((uint8_t)text[2]);
        *end++ = escape ? (char)strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text;
        text += escape ? 2 : 0;
    }
    *end = 0;
    return (size_t)(end - out);
}

bool uri_decode_base64(struct bytes *data, struct error *err)
{
    uint8_t places[256] = {['-'] = 63, ['_'] = 64}; // 1 + the digit's value
    for (uint8_t i = 0; i < 64; i++)
        places[(uint8_t)(URI_ALPHANUMERICS "+/")[i]] = i + 1;
    size_t size = 0;
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < data->size; i++) {
        uint8_t c = data->data[i];
        if (!places[c] && (c == '=' || isspace(c)))
            continue;
        if (!places[c])
            return fail(err, "the data has a character that is not base64 at offset %zu", i);
        bits = bits << 6 | (places[c] - 1u);
        if ((bit_count += 6) >= 8)
            data->data[size++] = (uint8_t)(bits >> (bit_count -= 8));
    }
    data->size = size;
    return true;
}
