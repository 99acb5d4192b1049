// One server: its HTTP routes, and the way to a session.

import { defer } from "./deferred.js";
import { Edits } from "./edits.js";
import { PathcastError } from "./error.js";
import type { Socket } from "./line.js";
import { canonical } from "./merge.js";
import type { Scene } from "./product.js";
import type { Camera, Failure, Hit, Options, PlacedHotspot } from "./protocol.js";
import type { Point, Size, View } from "./protocol.js";
import { Session, type SessionOptions } from "./session.js";

export type Format = "jpg" | "png" | "webp" | "exr";

export interface ClientOptions {
    /** Needed where there is no global one, as in Node before 22. */
    WebSocket?: new (url: string) => object;
}

/** What a still of a view would show. */
export interface Description {
    scene: string;
    camera: Camera;
    options: Options;
    hotspots?: Record<string, PlacedHotspot> | null;
    clamped: string[];
    transparent: boolean;
    /** The view with the product's layers merged in. */
    shown: View;
    device: { cpu: boolean };
}

export interface Link {
    id: string;
    url: string;
}

export interface Upload {
    /** Its name in a view. */
    image: string;
    width: number;
    height: number;
}

// Proxies commonly take a request line of 8 KiB.
const LONGEST_URL = 7000;
// A proxy answers so while the server behind it is away.
const GATEWAY_STATUSES = [502, 503, 504];

export function posting(body: object): RequestInit {
    const headers = { "Content-Type": "application/json" };
    return { method: "POST", headers, body: JSON.stringify(body) };
}

function query(view: View, size: Size): string {
    const text = encodeURIComponent(canonical(view)).replaceAll("'", "%27");
    return `?view=${text}&size=${size.join("x")}`;
}

async function failureOf(response: Response): Promise<PathcastError> {
    const failure = (await response.json().catch(() => null)) as Failure | null;
    if (failure?.type === "error") return PathcastError.of(failure);
    const code = GATEWAY_STATUSES.includes(response.status) ? "unreachable" : "internal";
    return new PathcastError(code, `${response.url} answered with status ${response.status}`);
}

async function parsed<T>(body: Promise<Blob>): Promise<T> {
    return JSON.parse(await (await body).text()) as T;
}

export class Client {
    /** Ends in a slash. */
    readonly root: string;

    constructor(
        server: string | URL,
        private readonly options: ClientOptions = {},
    ) {
        const { origin, pathname, protocol } = new URL(server);
        if (!/^https?:$/.test(protocol))
            throw new PathcastError("invalid", `"${String(server)}" is not an http or https URL`);
        this.root = origin + pathname.replace(/\/?$/, "/");
    }

    /** The first is the default. */
    async sceneNames(): Promise<string[]> {
        const { scenes } = await parsed<{ scenes: Scene[] }>(this.fetch("v1/scenes"));
        return scenes.map(({ name }) => name);
    }

    /** The URLs of its swatches are made absolute. */
    async scene(name: string): Promise<Scene> {
        const scene = await parsed<Scene>(this.fetch(`v1/scenes/${encodeURIComponent(name)}`));
        for (const { swatch } of scene.product.options.flatMap(({ choices }) => choices))
            if (swatch?.url) swatch.url = new URL(swatch.url, this.root).href;
        return scene;
    }

    /** Equal views get equal URLs. */
    stillUrl(view: View, size: Size, format: Format = "jpg"): string {
        return `${this.root}v1/still.${format}${query(view, size)}`;
    }

    still(view: View, size: Size, format: Format = "jpg", signal?: AbortSignal): Promise<Blob> {
        return this.fetchFor(`v1/still.${format}`, view, size, signal);
    }

    /** Renders nothing. */
    describe(view: View, size: Size, signal?: AbortSignal): Promise<Description> {
        return parsed(this.fetchFor("v1/still.json", view, size, signal));
    }

    /** What lies at a point, from 0 to 1 across the picture from its top left. */
    async pick(view: View, size: Size, at: Point): Promise<Hit | null> {
        const body = this.fetchFor("v1/pick", view, size, undefined, at);
        return (await parsed<{ hit: Hit | null }>(body)).hit;
    }

    async share(view: View): Promise<Link> {
        const body = this.fetch("v1/links", posting({ view }));
        const { id, path } = await parsed<{ id: string; path: string }>(body);
        return { id, url: this.root + path };
    }

    /** The view behind a share link. */
    async link(id: string): Promise<View> {
        const body = this.fetch(`v1/links/${encodeURIComponent(id)}`);
        return (await parsed<{ view: View }>(body)).view;
    }

    /** Stores a visitor's JPEG, PNG or WebP, under a name that nobody else can find. */
    upload(picture: Blob | Uint8Array): Promise<Upload> {
        return parsed(this.fetch("v1/uploads", { method: "POST", body: picture }));
    }

    /** Rejects if the first attempt fails. After that, the session reconnects by itself. */
    async open(view: View, size: Size, options: SessionOptions = {}): Promise<Session> {
        this.socketClass();
        const opened = defer<Session>();
        const session = this.attach(new Edits({ view, size }), {
            ...options,
            onerror: (error) => {
                opened.reject(error);
                options.onerror?.(error);
            },
            onstate: (state) => {
                options.onstate?.(state);
                if (state === "live") opened.resolve(session);
                // A busy server's refusal passes through `reconnecting`.
                else if (!session.server) queueMicrotask(giveUp);
            },
        });
        const giveUp = (): void => {
            if (session.state === "closed") return;
            const busy = session.state === "busy";
            opened.reject(busy ? new PathcastError("busy", "the server is busy") : this.absence());
            session.close();
        };
        return opened.promise;
    }

    /** A session for edits that something else shows while it is not live. */
    attach(edits: Edits, options: SessionOptions): Session {
        return new Session(() => this.connect(), edits, options);
    }

    /** A new socket to the stream. */
    connect(): Socket {
        return new (this.socketClass())(`${this.root.replace("http", "ws")}v1/stream`) as Socket;
    }

    private socketClass(): new (url: string) => object {
        const found = this.options.WebSocket ?? (globalThis as ClientOptions).WebSocket;
        if (found) return found;
        throw new PathcastError("invalid", "there is no global WebSocket: give the Client a class");
    }

    private absence(): PathcastError {
        return new PathcastError("unreachable", `cannot reach ${this.root}`);
    }

    private fetchFor(
        path: string,
        view: View,
        size: Size,
        signal?: AbortSignal,
        at?: Point,
    ): Promise<Blob> {
        const point = at && `at=${at.join()}`;
        const address = path + query(view, size) + (point ? `&${point}` : "");
        if (address.length <= LONGEST_URL) return this.fetch(address, { signal });
        return this.fetch(point ? `${path}?${point}` : path, {
            ...posting({ view, size }),
            signal,
        });
    }

    /** The body of any route, given by its path from the root. */
    async fetch(path: string, init: RequestInit = {}): Promise<Blob> {
        const lost = (cause: unknown): never => {
            throw init.signal?.aborted ? cause : this.absence();
        };
        const response = await fetch(this.root + path, init).catch(lost);
        if (!response.ok) throw await failureOf(response);
        return response.blob().catch(lost);
    }
}
