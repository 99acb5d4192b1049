// How a number lies along a slider, and how it is shown and typed.

import { clamp } from "../../client/camera";
import { limitsOf, type Field } from "./schema";

export interface Scale {
    min: number;
    max: number;
    isLog: boolean;
    isWhole: boolean;
    /** A logarithmic slider's left end stands for 0, which no ratio reaches. */
    hasZero: boolean;
}

// A field whose whole range is no wider than this needs no hint to get a slider.
const WIDEST_PLAIN_RANGE = 360;

export function scaleOf(field: Field, radius: number): Scale | undefined {
    const [least, most] = limitsOf(field);
    const hint = field["x-slider"];
    if (!hint && !(most - least <= WIDEST_PLAIN_RANGE)) return undefined;
    const unit = hint?.of === "radius" ? radius : 1;
    const [min, max] = hint ? [hint.min * unit, hint.max * unit] : [least, most];
    const isLog = hint?.log === true;
    return {
        min,
        max,
        isLog,
        isWhole: field["x-type"] === "integer",
        hasZero: isLog && least === 0,
    };
}

/** From 0 to 1. */
export function placeOf({ min, max, isLog }: Scale, value: number): number {
    const held = clamp(value, min, max);
    return isLog ? Math.log(held / min) / Math.log(max / min) : (held - min) / (max - min);
}

/** Rounded to what a hand can mean, so that views stay readable. */
export function valueOf({ min, max, isLog, isWhole, hasZero }: Scale, place: number): number {
    if (hasZero && place === 0) return 0;
    const value = isLog ? min * (max / min) ** place : min + (max - min) * place;
    if (isWhole) return Math.round(value);
    if (isLog) return Number(value.toPrecision(3));
    const step = 10 ** Math.floor(Math.log10((max - min) / 100));
    return Number((Math.round(value / step) * step).toPrecision(12)) + 0;
}

/** The next value that `valueOf` gives, at least so far along. */
export function stepped(scale: Scale, value: number, distance: number): number {
    const start = placeOf(scale, value);
    for (let count = 1; ; count++) {
        const place = clamp(start + count * distance, 0, 1);
        const next = valueOf(scale, place);
        if (next !== value || place === 0 || place === 1) return next;
    }
}

export function shortened(value: number): number {
    return Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4));
}

/** Takes a decimal comma, a typographic minus and the field's own unit. */
export function parseNumber(text: string, unit = ""): number | undefined {
    const whole = text.normalize("NFKC").toLowerCase().replace(/\s/g, "").replace(/[−–]/, "-");
    const plain = unit && whole.endsWith(unit.toLowerCase()) ? whole.slice(0, -unit.length) : whole;
    // "6,500" is thousands, but "0,500" cannot be.
    const isGrouped = /^[-+]?[1-9]\d{0,2}(,\d{3})+(?![\d,])/.test(plain);
    const pointed = isGrouped ? plain.replaceAll(",", "") : plain.replace(",", ".");
    const value = Number(/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/.exec(pointed)?.[0]);
    return Number.isFinite(value) ? value : undefined;
}

/** "#rrggbb" from what people paste: with or without "#", in any case, of three or six digits. */
export function parseHex(text: string): string | undefined {
    const digits = /^#?([0-9a-f]{3}|[0-9a-f]{6})$/.exec(text.trim().toLowerCase())?.[1];
    return digits && `#${digits.length === 3 ? digits.replace(/./g, "$&$&") : digits}`;
}
