// What the panels fetch for themselves. Each part keeps its last value until a newer one has come.

import { PathcastError, type Client, type View } from "../../client";
import type { Fields } from "../../client/protocol";
import { persist } from "../../client/retry";
import type { Studio } from "../studio";
import type { Model } from "./model";
import { isRecord, recordAt } from "./paths";
import { expand, type Field } from "./schema";

export interface Assets {
    scenes: string[];
    environments: string[];
    images: string[];
    luts: string[];
}

export interface Stocked {
    schema: Field;
    assets: Assets;
    /** The values of `"from": "plain"`. */
    plain: Fields;
    /** What the product file and libraries put under the view. */
    beneath: View;
}

const LISTING_MS = 3000;

async function fetchJson<T>(client: Client, path: string, signal: AbortSignal): Promise<T> {
    return JSON.parse(await (await client.fetch(path, { signal })).text()) as T;
}

/** The room's, and the scenes that one could bring into it. */
export async function fetchAssets({ client, own }: Studio, signal: AbortSignal): Promise<Assets> {
    type Listing = Omit<Assets, "scenes"> & { scenes: { name: string }[] };
    const [listing, ownScenes] = await Promise.all([
        fetchJson<Listing>(client, "v1/scenes", signal),
        own.access().then(({ scenes }) => (scenes.length > 0 ? own.sceneNames() : [])),
    ]);
    const scenes = new Set([...ownScenes, ...listing.scenes.map(({ name }) => name)]);
    return { ...listing, scenes: [...scenes] };
}

/** The entries that name a library's material, with nothing else in them. */
function libraryUses(holder: unknown): Pick<View, "materials"> | undefined {
    const uses = Object.entries(recordAt(holder, ["materials"])).flatMap(([key, entry]) =>
        isRecord(entry) && entry.from && entry.from !== "plain"
            ? [[key, { from: entry.from }]]
            : [],
    );
    return uses.length > 0
        ? { materials: Object.fromEntries(uses) as View["materials"] }
        : undefined;
}

/** The parts of a view that call up others. */
function summons(view: View & { product?: boolean }): View {
    const { scene, product, options, variant } = view;
    const nodes = Object.entries(view.nodes ?? {}).flatMap(([key, entry]) => {
        const uses = libraryUses(entry);
        return uses ? [[key, uses] as const] : [];
    });
    const chosen = { scene, product, options, variant, ...libraryUses(view) };
    return { ...chosen, ...(nodes.length > 0 && { nodes: Object.fromEntries(nodes) }) };
}

export class Stock {
    parts: Partial<Stocked> = {};
    private listedAt = Date.now();
    private readonly orders = new Map<keyof Stocked, { of: string; fetching: AbortController }>();

    constructor(private readonly studio: Studio) {}

    /** Fetches whatever is missing or out of date. */
    refresh(): void {
        const { client, local, view } = this.studio;
        const epoch = String(local.assetsEpoch);
        this.order("schema", "", async (signal) =>
            expand(await fetchJson(client, "v1/schema", signal)),
        );
        this.order("assets", `${epoch} ${this.listedAt}`, (signal) =>
            fetchAssets(this.studio, signal),
        );
        this.order("plain", "", async (signal) => {
            const swatch = await fetchJson<Model>(client, "v1/scenes/_swatch", signal);
            return swatch.materials[0]?.values ?? {};
        });
        const asked = summons(view);
        this.order("beneath", epoch + JSON.stringify(asked), async (signal) => {
            try {
                return (await client.describe(asked, [64, 64], signal)).shown;
            } catch (cause) {
                // A choice that the server refuses is reported by the edit that made it.
                if (!["invalid", "not_found", "forbidden"].includes(PathcastError.from(cause).code))
                    throw cause;
                return this.parts.beneath ?? {};
            }
        });
    }

    /** Nothing tells of another member's upload, so the names are fetched when they may be needed. */
    relist(): void {
        if (Date.now() > this.listedAt + LISTING_MS) this.listedAt = Date.now();
        this.refresh();
    }

    private order<Part extends keyof Stocked>(
        part: Part,
        of: string,
        fetch: (signal: AbortSignal) => Promise<Stocked[Part]>,
    ): void {
        const earlier = this.orders.get(part);
        if (earlier?.of === of) return;
        earlier?.fetching.abort();
        const fetching = new AbortController();
        this.orders.set(part, { of, fetching });
        const { signal } = fetching;
        const work = persist(
            () => fetch(signal),
            signal,
            () => undefined,
        );
        void this.studio.attempt(work).then((value) => {
            if (signal.aborted || value === undefined) return;
            this.parts = { ...this.parts, [part]: value };
            this.studio.set({});
        });
    }
}
