import { useEffect, useState } from "preact/compat";

/** The value, once it has stayed the same for so long. */
export function useSettled<T>(value: T, delayMs: number): T {
    const [settled, setSettled] = useState(value);
    useEffect(() => {
        const timer = setTimeout(() => setSettled(value), delayMs);
        return () => clearTimeout(timer);
    }, [value, delayMs]);
    return delayMs > 0 ? settled : value;
}
