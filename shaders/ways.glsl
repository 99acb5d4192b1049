// The power heuristic over all the ways to sample one path: finding the light by chance, sampling
// it, joining a camera path to a light path across any edge, and merging them at any vertex.
//
// A vertex's density per projected solid angle is taken to be the same both ways, which is exact
// for Lambert and near for GGX. Any rule keeps the picture unbiased if every way follows it. Over
// the product of all of a path's densities, each way's is then an area that depends only on where
// it cuts the path. With s for the inverse of a vertex's density, and e for that of emission:
//   finding the light   1 / e
//   sampling it         pdf / (e cos) * s
//   joining two ends    links * s * distance^2 / (cos cos') * s'
//   joining the camera  light paths * the pixel's area on the surface * s
//   merging             light paths * the disc's area * s
// So a subpath carries only the sum of the squares of its own. A "gap" is one of these areas but
// for the s of the vertex just reached. Areas are in the job's unit.

// A scattering, as a camera path has it.
struct turn {
    float spread; // s; 0 where it is perfectly smooth
    bool joins;   // subpaths may meet here
    bool bars;    // no light path takes it
};

// Light that was last turned by a lobe this narrow, in steradians, is a caustic. Only that merges.
const float SHARP_SPREAD = 0.05;

bool turn_is_sharp(turn t)
{
    return t.spread < SHARP_SPREAD;
}

float way(float area)
{
    return square(min(area, 1e15));
}

// ---- From the camera ----

// Direct light is left to the two ways that start at the camera. Their samples are stratified,
// which the heuristic cannot see.
struct camera_ways {
    float sum;
    float splat; // counts once the next vertex is not the light
    float merge; // counts once the next turn is sharp
    float reach; // times distance^2 / cos', the next gap; negative at the camera
};

const camera_ways WAYS_AT_CAMERA = camera_ways(0.0, 0.0, 0.0, -1.0);
const camera_ways WAYS_NONE = camera_ways(0.0, 0.0, 0.0, 0.0);

// `cosine` is of the direction that the path leaves in. What the camera sees directly is never
// merged: joining it gives the same without the blur.
camera_ways camera_ways_after(camera_ways w, float gap, float disc, turn t, float cosine)
{
    float earlier = t.bars ? 0.0 : w.sum + w.splat + (turn_is_sharp(t) ? w.merge : 0.0);
    if (!t.joins)
        return camera_ways(earlier, 0.0, 0.0, 0.0);
    float joined = way(gap * t.spread), reach = t.spread / cosine;
    return w.reach < 0.0 ? camera_ways(earlier, joined, 0.0, reach)
                         : camera_ways(earlier + joined, 0.0, way(disc * t.spread), reach);
}

// `pdf` is the BSDF's, and 0 where it is smooth. `rivals` is e times the root of the path's sum.
float weight_found(float pdf, float light_pdf, float rivals)
{
    return 1.0 / (1.0 + (pdf > 0.0 ? way(light_pdf / pdf) : 0.0) + way(rivals));
}

// For a light with no size, `light_pdf` and e both leave out the same infinite factor.
float weight_sampled(float pdf, float light_pdf, bool is_sharp, float rivals)
{
    float ratio = min(pdf / light_pdf, 1e15);
    return 1.0 / (1.0 + (is_sharp ? 0.0 : way(ratio)) + way(rivals * ratio));
}

// ---- From a light ----

struct light_ways {
    float sum;
    float gap; // between vertices, the reach
    bool is_caustic;
};

light_ways light_ways_first(float emitted, float light_pdf, bool is_sharp, float cosine)
{
    return light_ways(is_sharp ? 0.0 : way(1.0 / emitted), light_pdf / (emitted * cosine), false);
}

light_ways light_ways_after(light_ways w, float disc, turn t, float cosine)
{
    float merge = w.is_caustic && t.joins ? way(disc * t.spread) : 0.0;
    return light_ways(w.sum + way(w.gap * t.spread) + merge, t.joins ? t.spread / cosine : 0.0,
                      turn_is_sharp(t));
}

light_ways light_ways_reach(light_ways w, float distance2, float cosine, bool joins)
{
    return light_ways(w.sum, joins ? w.gap * distance2 / cosine : 0.0, w.is_caustic);
}

// ---- Where they meet ----

// The camera path has taken the turn `t`, at the vertex that the light path has only reached.
float ways_total(camera_ways c, light_ways l, turn t)
{
    return max(c.sum + c.splat + (l.is_caustic ? c.merge : 0.0) + l.sum + way(l.gap * t.spread),
               1e-36);
}

float weight_joined(camera_ways c, float gap, light_ways l, turn t)
{
    return t.joins ? way(gap * t.spread) / ways_total(c, l, t) : 0.0;
}

float weight_merged(camera_ways c, light_ways l, turn t)
{
    return l.is_caustic ? c.merge / ways_total(c, l, t) : 0.0;
}
