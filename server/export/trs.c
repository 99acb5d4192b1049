#include "export/trs.h"

#include <float.h>

// The cosine between two axes that count as square: a matrix written with six digits reaches it.
#define SKEW_LIMIT 4e-6

enum { SWEEP_LIMIT = 16 };

void trs_normalize(double rotation[4])
{
    double squared = dot3(rotation, rotation) + rotation[3] * rotation[3];
    for (int i = 0; i < 4 && fabs(squared - 1) > FLT_EPSILON; i++)
        rotation[i] = squared > FLT_MIN ? rotation[i] / sqrt(squared) : i == 3;
}

// Shepperd (1978): from the largest of the four components.
static void quaternion_of(double out[4], const struct direction axes[3])
{
    double m[3][3]; // by column
    for (int i = 0; i < 3; i++)
        direction_to(m[i], axes[i]);
    double trace = m[0][0] + m[1][1] + m[2][2];
    int i = m[0][0] >= m[1][1] && m[0][0] >= m[2][2] ? 0 : m[1][1] >= m[2][2] ? 1 : 2;
    int j = (i + 1) % 3, k = (i + 2) % 3;
    bool by_trace = trace >= m[i][i];
    out[i] = by_trace ? m[j][k] - m[k][j] : 1 + 2 * m[i][i] - trace;
    out[j] = by_trace ? m[k][i] - m[i][k] : m[i][j] + m[j][i];
    out[k] = by_trace ? m[i][j] - m[j][i] : m[i][k] + m[k][i];
    out[3] = by_trace ? 1 + trace : m[j][k] - m[k][j];
    trs_normalize(out);
}

static void turn_pair(struct direction *a, struct direction *b, double angle)
{
    struct direction first = direction_add(direction_scale(*a, cos(angle)), *b, sin(angle));
    *b = direction_add(direction_scale(*b, cos(angle)), *a, -sin(angle));
    *a = first;
}

// Hestenes's method (1958): turns pairs of columns until they are square, and `turned` alike.
static bool square_up(struct direction columns[3], struct direction turned[3])
{
    bool has_turned = false;
    for (int step = 0; step < 3 * SWEEP_LIMIT; step++) {
        int i = step % 3, j = (i + 1) % 3;
        double aa = direction_dot(columns[i], columns[i]),
               bb = direction_dot(columns[j], columns[j]);
        double ab = direction_dot(columns[i], columns[j]);
        if (fabs(ab) <= (has_turned ? 1e-15 : SKEW_LIMIT) * sqrt(aa) * sqrt(bb))
            continue;
        // The lesser of the two turns: the other swaps the columns, and may never end.
        double angle = atan2(aa < bb ? -2 * ab : 2 * ab, fabs(aa - bb)) / 2;
        turn_pair(&columns[i], &columns[j], angle);
        turn_pair(&turned[i], &turned[j], angle);
        has_turned = true;
    }
    return has_turned;
}

// The unit vector nearest to `wanted` that is square to `axis`; or any, if there is none.
static struct direction square_to(struct direction axis, struct direction wanted)
{
    struct direction across = direction_cross(axis, direction_unit(wanted));
    if (direction_length(across) < 0.5)
        across = direction_cross(axis, fabs(axis.x) < 0.7 ? (struct direction){1, 0, 0}
                                                          : (struct direction){0, 1, 0});
    return direction_unit(direction_cross(across, axis));
}

// The longest columns are the most exact, and the others may be zero.
static void take_axes(struct model_trs *trs, const struct direction columns[3])
{
    double lengths[3];
    int i = 0;
    for (int axis = 0; axis < 3; axis++) {
        lengths[axis] = direction_length(columns[axis]);
        i = lengths[axis] > lengths[i] ? axis : i;
    }
    int j = (i + 1) % 3, k = (i + 2) % 3;
    struct direction axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    if (lengths[i] > 0) {
        axes[i] = direction_unit(columns[i]);
        axes[j] = square_to(
            axes[i], lengths[j] >= lengths[k] ? columns[j] : direction_cross(columns[k], axes[i]));
        axes[k] = direction_cross(axes[i], axes[j]);
    }
    // What rounding leaves of a flattened axis must not count as a mirror.
    for (int axis = 0; axis < 3; axis++)
        trs->scale[axis] = lengths[axis] > 16 * DBL_EPSILON * lengths[i]
                               ? direction_dot(columns[axis], axes[axis])
                               : 0;
    quaternion_of(trs->rotation, axes);
}

// With M V square, M is (M V) after the inverse of V.
struct trs_pair trs_decompose(struct affine affine)
{
    struct trs_pair pair = {TRS_IDENTITY, .inner = TRS_IDENTITY};
    struct direction columns[3], turned[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++) {
        columns[i] = (struct direction){affine.rows[0][i], affine.rows[1][i], affine.rows[2][i]};
        pair.outer.translation[i] = affine.rows[i][3];
    }
    pair.shears = square_up(columns, turned);
    take_axes(&pair.outer, columns);
    if (pair.shears) {
        quaternion_of(pair.inner.rotation, turned);
        pair.inner.rotation[3] *= -1;
    }
    return pair;
}
