// The layered glTF material: a clear coat over sheen over a mix of metal, plastic and glass.
// docs/rendering.md derives it. Directions are in the shading frame, with wo.z > 0. Paths carry
// radiance over the squared IOR, which refraction leaves unchanged.
#include "albedo.glsl"
#include "ggx.glsl"
#include "iridescence.glsl"
#include "sheen.glsl"

// A material at one point, with its textures applied.
struct bsdf_inputs {
    vec3 color;
    float metallic, roughness, transmission;
    float eta; // the far side's IOR over the near side's; for a thin wall, the wall's
    bool thin; // light that passes is not bent
    vec3 specular_color;
    float specular;
    vec3 sheen_color;
    float sheen_roughness;
    float coat, coat_roughness;
    vec3 coat_normal; // facing wo
    float anisotropy; // along x
    float diffuse_transmission;
    vec3 diffuse_transmission_color;
    thin_film film;
};

// Everything that depends on wo alone.
struct bsdf {
    bsdf_inputs m;
    vec3 wo;
    vec2 alpha;
    vec3 f0; // Schlick's terms for metal and plastic together, with their weights
    float f90;
    float glass;          // its weight
    vec3 plastic_coating; // dot with albedo_ggx: what plastic's surface keeps from its diffuse body
    vec3 diffuse, diffuse_through;
    vec3 rescattered_back;     // light lost between facets, as it leaves again
    float rescattered_through; // of a thin wall
    float glass_rescattered;   // of a solid
    float sheen_albedo;
    float under_coat;
    vec4 odds; // of sampling: the coat, the facets, diffusely back, diffusely through
};

struct bsdf_value {
    vec3 f_cos;
    float pdf;
};

struct bsdf_direction {
    vec3 wi;
    vec3 weight; // f cos / pdf; zero when the sample fails
    float pdf;   // 0 for a perfectly smooth event, which no other strategy can find
};

const float COAT_F0 = 0.04; // IOR 1.5

// Kulla and Conty 2017: the colour of light that meets more than one facet.
vec3 rescattered_color(vec3 f0, float f90, float mean_loss)
{
    vec3 mean_fresnel = f0 + (f90 - f0) / 21.0;
    return mean_fresnel * mean_fresnel * (1.0 - mean_loss) / (1.0 - mean_fresnel * mean_loss);
}

bool bsdf_has_glass(bsdf b)
{
    return HAS(FEATURE_TRANSMISSION) && b.glass > 0.0;
}

bool bsdf_has_rough_solid(bsdf b)
{
    return HAS(FEATURE_VOLUME) && bsdf_has_glass(b) && !b.m.thin && b.alpha.x > 0.0;
}

// Whether any light passes to the far side.
bool inputs_transmit(bsdf_inputs m)
{
    return (HAS(FEATURE_TRANSMISSION) && (1.0 - m.metallic) * m.transmission > 0.0)
           || (HAS(FEATURE_DIFFUSE_TRANSMISSION) && m.diffuse_transmission > 0.0);
}

bool bsdf_transmits(bsdf b)
{
    return inputs_transmit(b.m);
}

bool bsdf_has_film(bsdf b)
{
    return HAS(FEATURE_IRIDESCENCE) && b.m.film.weight > 0.0;
}

bool bsdf_has_sheen(bsdf b)
{
    return HAS(FEATURE_SHEEN) && max3(b.m.sheen_color) > 0.0;
}

bool bsdf_has_coat(bsdf b)
{
    return HAS(FEATURE_CLEARCOAT) && b.m.coat > 0.0;
}

vec2 coat_alpha(bsdf b)
{
    return ggx_alpha(b.m.coat_roughness, 0.0);
}

// Whether light sampling can find anything: not all lobes are perfectly smooth.
bool bsdf_is_rough(bsdf b)
{
    return b.alpha.x > 0.0 || b.odds.z + b.odds.w > 0.0
           || (bsdf_has_coat(b) && coat_alpha(b).x > 0.0);
}

vec3 dielectric_f0(bsdf_inputs m)
{
    return min(fresnel_at_normal(m.eta) * m.specular_color, 1.0) * m.specular;
}

// Sets the terms of the base, and returns about how much its lobes scatter, in the order of odds.
vec4 bsdf_prepare_base(inout bsdf b)
{
    bsdf_inputs m = b.m;
    b.glass = HAS(FEATURE_TRANSMISSION) ? (1.0 - m.metallic) * m.transmission : 0.0;
    // The glass table knows no anisotropy, so a solid sheds it as it clears.
    b.m.anisotropy *= HAS(FEATURE_VOLUME) && !m.thin ? 1.0 - b.glass : 1.0;
    b.alpha = ggx_alpha(m.roughness, b.m.anisotropy);
    float plastic = 1.0 - m.metallic - b.glass, plastic_f90 = m.specular;
    vec3 plastic_f0 = dielectric_f0(m);
    b.f0 = m.metallic * m.color + plastic * plastic_f0;
    b.f90 = m.metallic + plastic * plastic_f90;
    if (bsdf_has_film(b)) {
        plastic_f0 = mix(plastic_f0, film_envelope(plastic_f0, m.film), m.film.weight);
        plastic_f90 = mix(plastic_f90, 1.0, m.film.weight);
    }

    vec3 here = albedo_ggx(b.wo, m.roughness, b.m.anisotropy);
    vec3 mean = albedo_ggx(ALBEDO_MEAN, m.roughness, b.m.anisotropy);
    float loss = b.alpha.x > 0.0 ? here.z : 0.0;
    vec3 plastic_again = rescattered_color(plastic_f0, plastic_f90, mean.z);
    vec3 again = m.metallic * rescattered_color(m.color, 1.0, mean.z) + plastic * plastic_again;
    b.plastic_coating = vec3(max3(plastic_f0), plastic_f90, max3(plastic_again));
    float body = plastic * max(1.0 - dot(b.plastic_coating, here), 0.0);
    vec3 body_back = body * (1.0 - m.diffuse_transmission) * m.color;
    vec3 body_through = body * m.diffuse_transmission * m.diffuse_transmission_color;
    float leaving = INV_PI / max(1.0 - dot(b.plastic_coating, mean), 1e-4);
    b.diffuse = body_back * leaving;
    b.diffuse_through = body_through * leaving;

    float facets = m.metallic * (mean3(m.color) * here.x + here.y)
                   + plastic * (mean3(plastic_f0) * here.x + plastic_f90 * here.y);
    // A film can make even a black metal shine.
    facets = max(facets, bsdf_has_film(b) ? 0.1 * m.film.weight : 0.0);
    vec4 scattered = vec4(0.0, facets, mean3(body_back), mean3(body_through));
    float through = 0.0, glass_loss = 0.0;
    b.glass_rescattered = 0.0;
    if (bsdf_has_rough_solid(b)) {
        // The loss is shared between the sides in the one way that keeps reciprocity.
        glass_loss = albedo_glass_loss(b.wo.z, m.roughness, m.eta).x;
        vec2 shares =
            albedo_glass_loss(ALBEDO_MEAN.z, m.roughness, m.eta) * vec2(1.0, square(m.eta));
        b.glass_rescattered = b.glass * glass_loss / max(shares.x + shares.y, 1e-8);
        scattered.zw += b.glass_rescattered * shares;
    } else if (bsdf_has_glass(b)) {
        vec3 mean_fresnel = plastic_f0 + (plastic_f90 - plastic_f0) / 21.0;
        again += b.glass * mean_fresnel;
        through = b.glass * (1.0 - max3(mean_fresnel));
        glass_loss = loss;
    }
    float spread = loss * INV_PI / max(mean.z, 1e-8);
    b.rescattered_back = again * spread;
    b.rescattered_through = through * spread;
    return scattered + vec4(0.0, b.glass * (1.0 - glass_loss), loss * mean3(again), loss * through);
}

bsdf bsdf_create(bsdf_inputs m, vec3 wo)
{
    bsdf b;
    b.m = m;
    b.wo = wo;
    vec4 scattered = bsdf_prepare_base(b);
    b.sheen_albedo = 0.0;
    if (bsdf_has_sheen(b)) {
        b.sheen_albedo = albedo_sheen(wo.z, m.sheen_roughness);
        // Never all: the table is not exact, so the base may still show.
        float covered = clamp(b.sheen_albedo, 0.01, 0.99);
        scattered *= 1.0 - max3(m.sheen_color) * covered;
        scattered.z += mean3(m.sheen_color) * covered;
    }
    b.under_coat = 1.0;
    if (bsdf_has_coat(b)) {
        float cosine = dot(wo, m.coat_normal);
        float reflected =
            coat_alpha(b).x > 0.0
                ? dot(albedo_ggx(vec3(cosine), m.coat_roughness, 0.0).xy, vec2(COAT_F0, 1.0))
                : mix(COAT_F0, 1.0, fresnel_schlick(cosine));
        b.under_coat = 1.0 - m.coat * reflected;
        scattered *= b.under_coat;
        scattered.x = m.coat * reflected;
        // Only these samples can find the lights that a smooth coat mirrors.
        if (coat_alpha(b).x == 0.0)
            scattered.x = max(scattered.x, 0.5 * m.coat * dot(scattered.yzw, vec3(1.0)));
    }
    b.odds = scattered / max(dot(scattered, vec4(1.0)), 1e-20);
    return b;
}

// What a facet seen at this cosine reflects and lets through, and the odds of reflecting.
struct facet {
    vec3 reflected, transmitted;
    float reflect_odds;
};

// KHR_materials_specular moves the ends of the exact curve.
vec3 glass_fresnel(bsdf_inputs m, float cosine)
{
    float exact = fresnel_dielectric(cosine, m.eta), f0 = fresnel_at_normal(m.eta);
    vec3 moved = mix(min(f0 * m.specular_color, 1.0), vec3(1.0), (exact - f0) / (1.0 - f0));
    return exact < 1.0 ? max(moved, 0.0) * m.specular : vec3(1.0);
}

void facet_add_film(bsdf b, float cosine, inout vec3 opaque, inout vec3 glass)
{
    // The film lies outside, so from within a solid it is met at the refracted angle.
    float outside = b.m.eta < 1.0 ? 1.0 - (1.0 - square(cosine)) / square(b.m.eta) : square(cosine);
    vec3 reflected[2] = {b.m.color, dielectric_f0(b.m)};
    [[dont_unroll]] for (int i = b.m.metallic > 0.0 ? 0 : 1; i < (b.m.metallic < 1.0 ? 2 : 1); i++)
        reflected[i] = fresnel_iridescent(sqrt(max(outside, 0.0)), reflected[i], b.m.film);
    opaque =
        mix(opaque, b.m.metallic * reflected[0] + (1.0 - b.m.metallic - b.glass) * reflected[1],
            b.m.film.weight);
    glass = mix(glass, reflected[1], b.m.film.weight);
}

facet bsdf_facet(bsdf b, float cosine)
{
    facet f = facet(mix(b.f0, vec3(b.f90), fresnel_schlick(cosine)), vec3(0.0), 1.0);
    vec3 fresnel = bsdf_has_glass(b) ? glass_fresnel(b.m, cosine) : vec3(0.0);
    if (bsdf_has_film(b))
        facet_add_film(b, cosine, f.reflected, fresnel);
    if (bsdf_has_glass(b)) {
        f.reflected += b.glass * fresnel;
        f.transmitted = b.glass * max(1.0 - max3(fresnel), 0.0) * b.m.color;
        f.reflect_odds = mean3(f.reflected) / max(mean3(f.reflected + f.transmitted), 1e-20);
    }
    return f;
}

bsdf_value bsdf_eval_base(bsdf b, vec3 wi)
{
    bool back = wi.z > 0.0;
    float cosine = abs(wi.z);
    vec3 there = albedo_ggx(vec3(wi.xy, cosine), b.m.roughness, b.m.anisotropy);
    vec3 f = (back ? b.diffuse : b.diffuse_through) * max(1.0 - dot(b.plastic_coating, there), 0.0)
             + (back ? b.rescattered_back : b.rescattered_through * b.m.color) * there.z;
    if (bsdf_has_rough_solid(b)) {
        vec2 loss = albedo_glass_loss(cosine, b.m.roughness, b.m.eta);
        f += b.glass_rescattered * INV_PI
             * (back ? vec3(loss.x) : loss.y * square(b.m.eta) * b.m.color);
    }
    bsdf_value value = bsdf_value(f * cosine, (back ? b.odds.z : b.odds.w) * cosine * INV_PI);

    if (b.alpha.x > 0.0 && (back || bsdf_has_glass(b))) {
        // A thin wall transmits along the mirror image of its reflection.
        ggx_terms g = !HAS(FEATURE_VOLUME) || back || b.m.thin
                          ? ggx_reflection(b.wo, vec3(wi.xy, cosine), b.alpha)
                          : ggx_refraction(b.wo, wi, b.alpha, b.m.eta);
        facet at = bsdf_facet(b, g.cosine);
        value.f_cos += (back ? at.reflected : at.transmitted) * g.pdf * g.visible;
        value.pdf += b.odds.y * (back ? at.reflect_odds : 1.0 - at.reflect_odds) * g.pdf;
    }
    return value;
}

// Leaves out the perfectly smooth lobes.
bsdf_value bsdf_eval(bsdf b, vec3 wi)
{
    bsdf_value value = bsdf_eval_base(b, wi);
    if (bsdf_has_sheen(b)) {
        // The published fit reflects more than it receives at grazing angles, hence the division.
        float albedo = max(b.sheen_albedo, albedo_sheen(abs(wi.z), b.m.sheen_roughness));
        value.f_cos *= 1.0 - max3(b.m.sheen_color) * min(albedo, 1.0);
        if (wi.z > 0.0)
            value.f_cos +=
                b.m.sheen_color * sheen_eval(b.wo, wi, b.m.sheen_roughness) / max(albedo, 1.0);
    }
    if (bsdf_has_coat(b)) {
        value.f_cos *= b.under_coat;
        vec2 alpha = coat_alpha(b);
        if (alpha.x > 0.0 && wi.z > 0.0 && dot(wi, b.m.coat_normal) > 0.0) {
            mat3 frame = frame_around(b.m.coat_normal);
            ggx_terms g = ggx_reflection(b.wo * frame, wi * frame, alpha);
            value.f_cos +=
                b.m.coat * mix(COAT_F0, 1.0, fresnel_schlick(g.cosine)) * g.pdf * g.visible;
            value.pdf += b.odds.x * g.pdf;
        }
    }
    return value;
}

// A pdf of 1 in the three functions below says that the direction is still to be evaluated.
const bsdf_direction BSDF_ABSORBED = bsdf_direction(vec3(0.0, 0.0, 1.0), vec3(0.0), 0.0);

bsdf_direction bsdf_sample_coat(bsdf b, vec2 u)
{
    vec2 alpha = coat_alpha(b);
    if (alpha.x == 0.0)
        return bsdf_direction(reflect(-b.wo, b.m.coat_normal),
                              vec3((1.0 - b.under_coat) / b.odds.x), 0.0);
    mat3 frame = frame_around(b.m.coat_normal);
    vec3 wi = reflect(-b.wo, frame * ggx_sample(b.wo * frame, alpha, u));
    bool above = wi.z > 0.0 && dot(wi, b.m.coat_normal) > 0.0;
    return above ? bsdf_direction(wi, vec3(0.0), 1.0) : BSDF_ABSORBED;
}

// What coat and sheen leave of a smooth base.
float bsdf_under_layers(bsdf b)
{
    return b.under_coat
           * (bsdf_has_sheen(b) ? 1.0 - max3(b.m.sheen_color) * min(b.sheen_albedo, 1.0) : 1.0);
}

bsdf_direction bsdf_sample_facets(bsdf b, vec3 u)
{
    bool rough = b.alpha.x > 0.0;
    vec3 h = rough ? ggx_sample(b.wo, b.alpha, u.xy) : vec3(0.0, 0.0, 1.0);
    facet at = bsdf_facet(b, dot(b.wo, h));
    bool back = !HAS(FEATURE_TRANSMISSION) || (rough ? u.z : u.x) < at.reflect_odds;
    vec3 wi = reflect(-b.wo, h);
    if (!back)
        wi = !HAS(FEATURE_VOLUME) || b.m.thin ? vec3(wi.xy, -wi.z)
                                              : refract(-b.wo, h, 1.0 / b.m.eta);
    if (back ? wi.z <= 0.0 : wi.z >= 0.0)
        return BSDF_ABSORBED;
    if (rough)
        return bsdf_direction(wi, vec3(0.0), 1.0);

    vec3 weight = back ? at.reflected / at.reflect_odds : at.transmitted / (1.0 - at.reflect_odds);
    return bsdf_direction(wi, weight * bsdf_under_layers(b) / b.odds.y, 0.0);
}

// u.x also picks the lobe, and is left uniform. u.z matters only to rough glass. `is_diffuse` says
// that the lobe is the one with odds.z.
bsdf_direction bsdf_propose(bsdf b, inout vec3 u, out bool is_diffuse)
{
    vec4 odds = b.odds;
    is_diffuse = false;
    if (HAS(FEATURE_CLEARCOAT) && choose(u.x, odds.x))
        return bsdf_sample_coat(b, u.xy);
    if (choose(u.x, odds.y / max(odds.y + odds.z + odds.w, 1e-20)))
        return bsdf_sample_facets(b, u);
    bool through = HAS(FEATURE_TRANSMISSION | FEATURE_DIFFUSE_TRANSMISSION)
                   && choose(u.x, odds.w / max(odds.z + odds.w, 1e-20));
    is_diffuse = !through;
    return bsdf_direction(cosine_sample(u.xy) * vec3(1.0, 1.0, through ? -1.0 : 1.0), vec3(0.0),
                          1.0);
}

// Completes a sample.
bsdf_direction bsdf_weigh(bsdf b, bsdf_direction s)
{
    if (s.pdf == 0.0)
        return s;
    bsdf_value value = bsdf_eval(b, s.wi);
    return value.pdf > 0.0 ? bsdf_direction(s.wi, value.f_cos / value.pdf, value.pdf)
                           : BSDF_ABSORBED;
}
