// Finished pictures of views, such as thumbnails.

import { PathcastError, type Client, type Size, type View } from "@pathcast/viewer/client";
import { useEffect, useRef, useState, type ReactElement } from "preact/compat";

import { persist } from "../../client/retry";
import { useStudio } from "../context";
import { sentence } from "../words";
import { Icon } from "./icon";

// A browser has six connections to a server, and a render holds one for as long as it takes.
const LANES = 2;
const KEPT_LIMIT = 200;

const kept = new Map<string, Blob>();
const lanes: Promise<unknown>[] = Array.from({ length: LANES }, () => Promise.resolve());

function fetchStill(client: Client, view: View, size: Size, signal: AbortSignal): Promise<Blob> {
    const attempt = (): Promise<Blob> => client.still(view, size, "webp", signal);
    return persist(attempt, signal, () => undefined);
}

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

/** Without a view it fetches nothing. An urgent one does not wait behind thumbnails. */
export function useStill(view: View | undefined, size: Size, isUrgent = false): Fetched {
    const { client } = useStudio();
    const key = view && client.stillUrl(view, size);
    const [result, setResult] = useState<{ key?: string; url?: string; fault?: string }>({});
    useEffect(() => {
        if (!view || !key) return;
        const fetching = new AbortController();
        const work = (): Promise<Blob> => fetchStill(client, view, size, fetching.signal);
        const known = kept.get(key);
        (known ? Promise.resolve(known) : isUrgent ? work() : inTurn(work)).then(
            (file) => {
                if (!isUrgent) kept.set(key, file);
                if (kept.size > KEPT_LIMIT) kept.delete(kept.keys().next().value ?? "");
                setResult({ key, url: URL.createObjectURL(file) });
            },
            (cause: unknown) => {
                if (fetching.signal.aborted) return;
                setResult({ key, fault: sentence(PathcastError.from(cause).message) });
            },
        );
        return () => fetching.abort();
    }, [key]);
    useEffect(() => () => URL.revokeObjectURL(result.url ?? ""), [result.url]);
    return { ...result, isCurrent: !!key && result.key === key };
}

/** It is rendered only once it has been scrolled into sight. */
export function Thumbnail({ view, size }: { view: View; size: Size }): ReactElement {
    const ref = useRef<HTMLSpanElement>(null);
    const [isSeen, setSeen] = useState(false);
    useEffect(() => {
        const watcher = new IntersectionObserver((entries) => {
            if (entries.some(({ isIntersecting }) => isIntersecting)) setSeen(true);
        });
        if (ref.current) watcher.observe(ref.current);
        return () => watcher.disconnect();
    }, []);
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
