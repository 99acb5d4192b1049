#include "session/format.h"

#include <sys/param.h>

#include "session/session.h"

static const double ASPECT_SPREAD = 1.2;

// Automatic framing leaves a margin of 8%, so a screen that is a little narrower cuts nothing off.
static const double FRAMING_LEEWAY = 0.98;

// To within one of the screen's pixels, since its width was rounded too.
static uint32_t width_at(uint32_t height, uvec2 screen)
{
    return (uint32_t)((uint64_t)(screen.x - 1) * height / screen.y + 1);
}

struct format format_with(struct format format, uvec2 screen)
{
    if (!format.size.y)
        return (struct format){screen, screen, screen};
    format.narrowest =
        size_aspect(screen) < size_aspect(format.narrowest) ? screen : format.narrowest;
    format.widest = size_aspect(screen) > size_aspect(format.widest) ? screen : format.widest;
    uint32_t height = MAX(format.size.y, screen.y);
    format.size = (uvec2){MAX(MAX(width_at(height, format.size), width_at(height, screen)),
                              width_at(height, format.widest)),
                          height};
    return format;
}

bool format_is_sound(struct format format)
{
    return size_aspect(format.widest) <= ASPECT_SPREAD * size_aspect(format.narrowest)
           && format.size.x <= RENDER_SIDE_LIMIT && size_area(format.size) <= SESSION_PIXEL_LIMIT;
}

bool format_serves(struct format format, struct format wanted)
{
    return wanted.size.y <= format.size.y && width_at(format.size.y, wanted.size) <= format.size.x
           && size_aspect(wanted.narrowest) >= FRAMING_LEEWAY * size_aspect(format.narrowest);
}
