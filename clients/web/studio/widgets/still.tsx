// Finished pictures of views, such as thumbnails.

import { PathcastError, type Size, type View } from "@pathcast/viewer/client";
import { useEffect, useRef, useState, type ReactElement, type RefObject } from "preact/compat";

import { persist } from "../../client/retry";
import { useStudio } from "../context";
import { sentence } from "../words";
import { Icon } from "./icon";

// A browser has six connections to a server, and a render holds one for as long as it takes.
const LANES = 2;
const KEPT_LIMIT = 200;

const kept = new Map<string, Blob>();
const lanes: Promise<unknown>[] = Array.from({ length: LANES }, () => Promise.resolve());

function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = (lanes.shift() ?? Promise.resolve()).then(work);
    lanes.push(result.catch(() => undefined));
    return result;
}

export interface Fetched {
    /** That of an earlier view, until this one's has come. */
    url?: string;
    isCurrent: boolean;
    fault?: string;
}

type Fetch = (signal: AbortSignal) => Promise<Blob>;

/** Fetches again for each new `key`, and nothing without one. */
function usePicture(key: string | undefined, fetch: Fetch, isUrgent: boolean): Fetched {
    const [result, setResult] = useState<{ key?: string; url?: string; fault?: string }>({});
    useEffect(() => {
        if (!key) return;
        const fetching = new AbortController();
        const { signal } = fetching;
        const work = (): Promise<Blob> =>
            persist(
                () => fetch(signal),
                signal,
                () => undefined,
            );
        const known = kept.get(key);
        (known ? Promise.resolve(known) : isUrgent ? work() : inTurn(work)).then(
            (file) => {
                if (!isUrgent) kept.set(key, file);
                if (kept.size > KEPT_LIMIT) kept.delete(kept.keys().next().value ?? "");
                setResult({ key, url: URL.createObjectURL(file) });
            },
            (cause: unknown) => {
                if (signal.aborted) return;
                setResult({ key, fault: sentence(PathcastError.from(cause).message) });
            },
        );
        return () => fetching.abort();
    }, [key]);
    useEffect(() => () => URL.revokeObjectURL(result.url ?? ""), [result.url]);
    return { ...result, isCurrent: !!key && result.key === key };
}

/** Without a view it fetches nothing. An urgent one does not wait behind thumbnails. */
export function useStill(view: View | undefined, size: Size, isUrgent = false): Fetched {
    const { client } = useStudio();
    const fetch: Fetch = (signal) => client.still(view ?? {}, size, "webp", signal);
    return usePicture(view && client.stillUrl(view, size), fetch, isUrgent);
}

/** Whether the element has been scrolled into sight yet. */
function useSighting<T extends Element>(): [RefObject<T>, boolean] {
    const ref = useRef<T>(null);
    const [isSeen, setSeen] = useState(false);
    useEffect(() => {
        const watcher = new IntersectionObserver((entries) => {
            if (entries.some(({ isIntersecting }) => isIntersecting)) setSeen(true);
        });
        if (ref.current) watcher.observe(ref.current);
        return () => watcher.disconnect();
    }, []);
    return [ref, isSeen];
}

/** An `<img>` could prove the member only with its secret in the address. */
export function Swatch({ url }: { url: string }): ReactElement {
    const { client } = useStudio();
    const [ref, isSeen] = useSighting<HTMLImageElement>();
    const isOwn = url.startsWith(`${client.root}v1/`);
    const fetch: Fetch = (signal) => client.fetch(url.slice(client.root.length), { signal });
    const fetched = usePicture(isOwn && isSeen ? url : undefined, fetch, false);
    return <img ref={ref} src={isOwn ? fetched.url : url} alt="" loading="lazy" />;
}

/** It is rendered only once it has been scrolled into sight. */
export function Thumbnail({ view, size }: { view: View; size: Size }): ReactElement {
    const [ref, isSeen] = useSighting<HTMLSpanElement>();
    const { url, fault } = useStill(isSeen ? view : undefined, size);
    return (
        <span
            ref={ref}
            className={url || fault ? "thumbnail" : "thumbnail waiting"}
            style={{ aspectRatio: size.join(" / ") }}
            title={fault}
        >
            {url && <img src={url} alt="" />}
            {fault && <Icon name="warning" />}
        </span>
    );
}
