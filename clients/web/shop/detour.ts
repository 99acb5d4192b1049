// The way to an excluded choice. Where rules pair choices off, no single change leads to another pair.

import { isEditable, optionsFault, type Options, type Product } from "../client";

const MOST_TRIES = 5000;

function* changes(groups: Product["options"], current: Options, count: number): Generator<Options> {
    if (count === 0) {
        yield {};
        return;
    }
    for (const [index, { name, choices }] of groups.entries())
        for (const choice of choices.filter((each) => each.name !== current[name]))
            for (const more of changes(groups.slice(index + 1), current, count - 1))
                yield { [name]: choice.name, ...more };
}

/** The fewest changes to other groups that allow the wanted choices, if any are found. */
export function detour(product: Product, current: Options, wanted: Options): Options | undefined {
    const others = product.options.filter(
        ({ name }) =>
            !Object.hasOwn(wanted, name) &&
            isEditable(product, `options.${name}`) &&
            product.rules.some(({ exclude }) => Object.hasOwn(exclude, name)),
    );
    let tries = 0;
    for (let count = 1; count <= others.length; count++)
        for (const change of changes(others, current, count)) {
            if (!optionsFault(product, { ...current, ...wanted, ...change })) return change;
            if (++tries === MOST_TRIES) return undefined;
        }
    return undefined;
}
