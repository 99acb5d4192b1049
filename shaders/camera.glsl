// From the film to a ray, and back. Places on the film are in pixels from the line of sight.

mat2x3 camera_axes(uvec2 tag)
{
    return mat2x3(JOB(tag).right, JOB(tag).down);
}

float camera_pixel(uvec2 tag)
{
    return length(JOB(tag).right);
}

vec3 lens_sample(uvec2 tag, sequence s, uint use)
{
    if (JOB(tag).lens_radius == 0.0)
        return vec3(0.0);
    vec2 u = sequence_point(s, use);
    return camera_axes(tag) * circle_point(u.y)
           * (sqrt(u.x) * JOB(tag).lens_radius / camera_pixel(tag));
}

// Not yet normalised: it goes one unit ahead.
vec3 lens_direction(uvec2 tag, vec3 on_lens)
{
    return JOB(tag).forward
           - (JOB(tag).lens_radius > 0.0 ? on_lens / JOB(tag).focus_distance : vec3(0.0));
}

path camera_path(uvec2 tag, uint sample_index, vec2 place, vec3 on_lens)
{
    bool parallel = job_has(tag, JOB_ORTHOGRAPHIC);
    vec3 across = camera_axes(tag) * place;
    vec3 origin = JOB(tag).eye + (parallel ? across : vec3(0.0)) + on_lens;
    vec3 direction = lens_direction(tag, on_lens) + (parallel ? vec3(0.0) : across);
    // Half a pixel: the pixel filter does the rest of the averaging.
    vec2 cone = (parallel ? vec2(1.0, 0.0) : vec2(0.0, 1.0)) * 0.5 * camera_pixel(tag)
                * cone_scale(tag, sample_index);
    return path(ray(origin, normalize_or(direction, JOB(tag).forward), tag), vec3(1.0), 0.0, cone,
                NO_DIRECTION, 1.0, uvec4(NO_INDEX), WAYS_AT_CAMERA);
}

// False for a point that is not ahead.
bool camera_project(uvec2 tag, vec3 point, vec3 on_lens, out vec2 place)
{
    vec3 offset = point - JOB(tag).eye - on_lens;
    float depth = dot(offset, JOB(tag).forward), pixel = camera_pixel(tag);
    vec3 across = offset - depth * lens_direction(tag, on_lens);
    place = across / pixel * (camera_axes(tag) / pixel)
            / (job_has(tag, JOB_ORTHOGRAPHIC) ? 1.0 : depth);
    return depth > 0.0;
}

// Of a pixel, across the ray at this distance, in the job's unit.
float camera_pixel_area(uvec2 tag, vec3 direction, float len)
{
    float cosine = dot(direction, JOB(tag).forward);
    float depth = job_has(tag, JOB_ORTHOGRAPHIC) ? 1.0 : len * cosine;
    return square(camera_pixel(tag) * depth / JOB(tag).unit) * cosine;
}
