// The uploads of one tab, from packing to being in service.

import { PathcastError } from "../../../client";
import type { Failure } from "../../../client/protocol";
import type { Studio } from "../../studio";
import { sentence } from "../../words";
import { freshName } from "../paths";
import { fetchAssets } from "../stock";
import { sizeOf, type Kind, type Parcel } from "./sort";
import { zip } from "./zip";

export interface Upload {
    id: number;
    name: string;
    bytes: number;
    stage: "Packing" | "Sending" | "Loading";
    /** Of this stage, if known. */
    fraction?: number;
    fault?: string;
    /** Stops it, or dismisses its fault. */
    cancel: () => void;
}

interface Sending {
    method: string;
    url: string;
    headers: Record<string, string>;
    signal: AbortSignal;
    onsent: (fraction: number) => void;
}

const RIGHTS = {
    scenes: "upload:scene",
    environments: "upload:environment",
    images: "upload:image",
    luts: "upload:lut",
} as const;

/** Whether one may store such a file under a name that others see. */
export function mayName(studio: Studio, kind: Kind): boolean {
    return studio.may(RIGHTS[kind]);
}

/** A picture may also go as a visitor's. */
export function mayAdd(studio: Studio, kind: Kind): boolean {
    return mayName(studio, kind) || (kind === "images" && studio.may("upload:picture"));
}

/** Not `fetch`, which tells nothing of an upload's progress. */
function send<T>(body: Blob, { method, url, headers, signal, onsent }: Sending): Promise<T> {
    return new Promise((resolve, reject) => {
        const request = new XMLHttpRequest();
        request.open(method, url);
        request.responseType = "json";
        for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
        request.upload.onprogress = ({ loaded }) => onsent(loaded / (body.size || 1));
        request.onloadend = () => {
            const { status } = request;
            const failure = request.response as Failure | null;
            if (status >= 200 && status < 300) resolve(request.response as T);
            else if (failure?.type === "error") reject(PathcastError.of(failure));
            else if (status === 0) reject(new PathcastError("unreachable", "the upload broke off"));
            else
                reject(
                    new PathcastError("internal", `the upload was refused with status ${status}`),
                );
        };
        signal.addEventListener("abort", () => request.abort());
        onsent(0);
        request.send(body);
    });
}

export class Uploads {
    list: Upload[] = [];
    private count = 0;
    /** As "KIND/NAME". Sending one of these again replaces it. */
    private readonly sent = new Set<string>();

    constructor(private readonly studio: Studio) {}

    /**
     * Gives the asset's name, or undefined if it failed or was cancelled. Unless it `replaces` one,
     * it takes a name that hides no other asset.
     */
    async add(parcel: Parcel, replaces?: string): Promise<string | undefined> {
        const stopping = new AbortController();
        const id = ++this.count;
        const cancel = (): void => {
            stopping.abort();
            this.show(this.list.filter((upload) => upload.id !== id));
        };
        const note = (change: Partial<Upload>): void => {
            this.show(
                this.list.map((upload) => (upload.id === id ? { ...upload, ...change } : upload)),
            );
        };
        const bytes = sizeOf(parcel.entries);
        this.show([...this.list, { id, name: parcel.name, bytes, stage: "Sending", cancel }]);
        try {
            const name = await this.carry(parcel, replaces, note, stopping.signal);
            cancel();
            this.studio.refreshAssets();
            return name;
        } catch (cause) {
            note({ fault: sentence(PathcastError.from(cause).message) });
            return undefined;
        }
    }

    private async carry(
        parcel: Parcel,
        replaces: string | undefined,
        note: (change: Partial<Upload>) => void,
        signal: AbortSignal,
    ): Promise<string> {
        const { kind, entries } = parcel;
        const onread = (bytes: number): void => {
            signal.throwIfAborted();
            note({ stage: "Packing", fraction: bytes / sizeOf(entries) });
        };
        const body =
            entries.length === 1 && entries[0] ? entries[0].file : await zip(entries, onread);
        const onsent = (fraction: number): void =>
            note(
                fraction < 1
                    ? { stage: "Sending", fraction }
                    : { stage: "Loading", fraction: undefined },
            );
        const request = <T>(
            method: string,
            path: string,
            client = this.studio.client,
        ): Promise<T> =>
            client.authorized((headers) =>
                send<T>(body, { method, url: client.root + path, headers, signal, onsent }),
            );
        if (kind === "images" && !mayName(this.studio, kind))
            return (await request<{ image: string }>("POST", "v1/uploads")).image;
        const listed = (await fetchAssets(this.studio, signal))[kind];
        const taken = listed.filter(
            (name) => kind === "scenes" || !this.sent.has(`${kind}/${name}`),
        );
        const name = replaces ?? freshName(parcel.name, taken);
        const path = `v1/${kind}/${encodeURIComponent(name)}`;
        await request("PUT", path).catch(async (cause: unknown) => {
            // A room may replace only what it has uploaded itself, but the member may have more right.
            const { own } = this.studio;
            const isBarred = !!replaces && PathcastError.from(cause).code === "forbidden";
            if (!isBarred || !(await own.access()).rights.includes(RIGHTS[kind])) throw cause;
            return request("PUT", path, own);
        });
        this.sent.add(`${kind}/${name}`);
        return name;
    }

    private show(list: Upload[]): void {
        this.list = list;
        this.studio.set({});
    }
}
