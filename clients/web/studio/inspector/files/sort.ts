// Turns the files that someone dropped or chose into the assets to upload.

import { PathcastError } from "../../../client";
import type { Entry } from "./zip";

/** As in the path of an upload. */
export type Kind = "scenes" | "environments" | "images" | "luts";

export interface Parcel {
    kind: Kind;
    name: string;
    /** More than one go as a ZIP. */
    entries: Entry[];
}

export const EXTENSIONS: Record<Kind, string[]> = {
    scenes: [".glb", ".gltf", ".fbx", ".obj", ".ply", ".stl", ".zip"],
    environments: [".hdr", ".exr"],
    images: [".png", ".jpg", ".jpeg", ".webp", ".ktx2"],
    luts: [".cube"],
};
/** Of the files that a model may name. */
export const MODEL_SIDE_EXTENSIONS = [".bin", ".mtl", ".tga", ".bmp", ...EXTENSIONS.images];

// The server's limits, checked here so that nobody waits for a refusal.
const MOST_BYTES = 2 ** 30;
export const MOST_FILES = 10_000;
// Leaves room for a number after the name.
const NAME_BYTES = 190;

export function refusal(message: string): PathcastError {
    return new PathcastError("invalid", message);
}

function baseOf(path: string): string {
    return path.slice(path.lastIndexOf("/") + 1);
}

function extensionOf({ path }: Entry): string {
    return /\.[^./]+$/.exec(path)?.[0].toLowerCase() ?? "";
}

function kindOf(entry: Entry): Kind | undefined {
    const kinds = Object.keys(EXTENSIONS) as Kind[];
    return kinds.find((kind) => EXTENSIONS[kind].includes(extensionOf(entry)));
}

export function sizeOf(entries: Entry[]): number {
    return entries.reduce((total, { file }) => total + file.size, 0);
}

/** The file's stem, as a name that the server takes. */
export function assetName(path: string): string {
    const [stem = "", folder] = path
        .replace(/\.[^./]+$/, "")
        .split("/")
        .reverse();
    // Model sites call every download "scene.gltf".
    const telling = /^(scene|model)$/i.test(stem) && folder ? folder : stem;
    const name = telling
        .normalize()
        .replace(/[@\\\p{Cc}]/gu, "-")
        .replace(/^([._\s]|private-)+/, "");
    const { read } = new TextEncoder().encodeInto(name, new Uint8Array(NAME_BYTES));
    return name.slice(0, read).trim() || "untitled";
}

/** The paths that a glTF names. One that cannot be read names none, and the server says why. */
async function pathsNamedBy({ file }: Entry): Promise<string[]> {
    try {
        const head = new DataView(await file.slice(0, 16).arrayBuffer());
        const isBinary = head.getUint32(0) === 0x676c5446;
        const text = isBinary ? file.slice(20, 20 + head.getUint32(12, true)) : file;
        const json = JSON.parse(await text.text()) as Record<
            string,
            { uri?: string }[] | undefined
        >;
        const uris = [...(json.buffers ?? []), ...(json.images ?? [])].map(({ uri }) => uri ?? "");
        return uris.filter((uri) => uri && !/^[a-z]+:|(^|\/)\.\.\//i.test(uri)).map(decodePath);
    } catch {
        return [];
    }
}

function decodePath(uri: string): string {
    const path = uri.replaceAll("\\", "/").replace(/^(\.\/)+/, "");
    try {
        return decodeURIComponent(path);
    } catch {
        return path;
    }
}

/** The model, and the files that it needs, where it looks for them. */
async function gather(model: Entry, all: Entry[]): Promise<{ entries: Entry[]; used: Entry[] }> {
    const top = { ...model, path: baseOf(model.path) };
    const folder = model.path.slice(0, -top.path.length);
    if ([".obj", ".fbx"].includes(extensionOf(model))) {
        const used = all.filter(
            (entry) =>
                entry.path.startsWith(folder) && MODEL_SIDE_EXTENSIONS.includes(extensionOf(entry)),
        );
        const moved = used.map(({ path, file }) => ({ path: path.slice(folder.length), file }));
        return { entries: [top, ...moved], used };
    }
    const loosely = (path: string): string => path.normalize().toLowerCase();
    const byPath = new Map(all.map((entry) => [loosely(entry.path), entry]));
    // A file chooser gives no folders, so "textures/oak.png" arrives as "oak.png".
    const byName = new Map(all.map((entry) => [loosely(baseOf(entry.path)), entry]));
    const isGltf = [".gltf", ".glb"].includes(extensionOf(model));
    const [entries, used, missing] = [[top], [] as Entry[], [] as string[]];
    for (const path of new Set(isGltf ? await pathsNamedBy(model) : [])) {
        const found =
            all.find((entry) => entry.path === folder + path) ??
            byPath.get(loosely(folder + path)) ??
            byName.get(loosely(baseOf(path)));
        if (!found) missing.push(path);
        else {
            entries.push({ path, file: found.file });
            used.push(found);
        }
    }
    // Only the server knows whether a missing image is one that it needs.
    if (missing.length > 0 && used.length === 0) {
        const more = missing.length > 3 ? ` and ${missing.length - 3} more` : "";
        const listing = missing.slice(0, 3).join(", ") + more;
        throw refusal(`${top.path} needs ${listing}. Choose them with it, or drop its folder.`);
    }
    return { entries, used };
}

/** The shallowest, and then a glTF. Two of one name are taken for encodings of one model. */
function chooseModel(models: Entry[]): Entry | undefined {
    const rank = (entry: Entry): number =>
        100 * entry.path.split("/").length + EXTENSIONS.scenes.indexOf(extensionOf(entry));
    const [first, second] = [...models].sort((a, b) => rank(a) - rank(b));
    if (
        first &&
        second &&
        rank(first) === rank(second) &&
        baseOf(first.path) !== baseOf(second.path)
    )
        throw refusal(
            `There is more than one model: ${first.path} and ${second.path}. Choose one.`,
        );
    return first;
}

export async function sortFiles(given: Entry[]): Promise<Parcel[]> {
    const all = given.filter(({ path }) => !/(^|\/)(\.|__MACOSX\/)/.test(path));
    const model = chooseModel(all.filter((entry) => kindOf(entry) === "scenes"));
    const { entries, used } = model ? await gather(model, all) : { entries: [], used: [] };
    const parcels: Parcel[] = [];
    for (const entry of all) {
        const kind = kindOf(entry);
        // What else lies in a model's folder is not meant: its screenshots, say.
        const isMeant = !model || (!entry.path.includes("/") && !used.includes(entry));
        if (kind && kind !== "scenes" && isMeant)
            parcels.push({ kind, name: assetName(entry.path), entries: [entry] });
    }
    if (model) parcels.unshift({ kind: "scenes", name: assetName(model.path), entries });
    if (parcels.length === 0) {
        const what = all.length === 1 ? `${all[0]?.path ?? ""} is not` : "None of these files is";
        const known = Object.values(EXTENSIONS).flat().join(", ");
        throw refusal(`${what} a model, an HDRI, a texture or a LUT (${known}).`);
    }
    const large = parcels.find((parcel) => sizeOf(parcel.entries) > MOST_BYTES);
    if (large)
        throw refusal(`${large.name} is larger than 1 GiB, which is the most for an upload.`);
    return parcels;
}
