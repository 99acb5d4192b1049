// A .cube table, interpolated as Adobe's specification asks: curves linearly, a cube in tetrahedra.

BUFFER(readonly, Luts, develop_lut, 16);
BUFFER(readonly, LutRows, vec3, 4);

// Gives the cell's first point, and returns the place within the cell.
vec3 lut_locate(develop_lut_stage stage, vec3 color, out uvec3 cell)
{
    vec3 place = clamp(stage.scale * (color - stage.low), 0.0, float(stage.size - 1u));
    cell = min(uvec3(place), stage.size - 2u);
    return place - vec3(cell);
}

vec3 lut_curves(develop_lut_stage stage, LutRows rows, vec3 color)
{
    uvec3 cell;
    vec3 within = lut_locate(stage, color, cell);
    return mix(vec3(rows.at[cell.r].r, rows.at[cell.g].g, rows.at[cell.b].b),
               vec3(rows.at[cell.r + 1u].r, rows.at[cell.g + 1u].g, rows.at[cell.b + 1u].b),
               within);
}

// From the cell's first corner to its last, stepping along the axes in falling order of `within`.
vec3 lut_cube(develop_lut_stage stage, LutRows rows, vec3 color)
{
    uvec3 cell, steps = uvec3(1u, stage.size, stage.size * stage.size);
    vec3 within = lut_locate(stage, color, cell);
    float most = max3(within), least = min3(within), middle = 3.0 * mean3(within) - most - least;
    uint first = stage.first_row + cell.r + cell.g * steps.g + cell.b * steps.b;
    uint last = first + steps.r + steps.g + steps.b;
    uint second = first + (within.r == most ? steps.r : within.g == most ? steps.g : steps.b);
    uint third = last - (within.b == least ? steps.b : within.g == least ? steps.g : steps.r);
    return (1.0 - most) * rows.at[first] + (most - middle) * rows.at[second]
           + (middle - least) * rows.at[third] + least * rows.at[last];
}

// From and to linear display light; the table works on the sRGB curve.
vec3 lut_apply(develop_lut lut, LutRows rows, vec3 color)
{
    color = srgb_from_linear(color);
    if (lut.curves.size != 0u)
        color = lut_curves(lut.curves, rows, color);
    if (lut.cube.size != 0u)
        color = lut_cube(lut.cube, rows, color);
    return linear_from_srgb(clamp(color, 0.0, 1.0));
}
