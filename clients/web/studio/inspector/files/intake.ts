// What becomes of files once they are dropped or chosen.

import type { Patch, View } from "../../../client";
import { NO_VIEWPOINT } from "../../navigator";
import type { Studio } from "../../studio";
import { onePer } from "../desk";
import { indexOf, keysOf, unpinned, type Model } from "../model";
import { patchAt, recordAt, type Path } from "../paths";
import { slotFor, withImage } from "../textures";
import { choose } from "./gather";
import { EXTENSIONS, refusal, sortFiles, type Kind, type Parcel } from "./sort";
import { mayAdd, mayName, Uploads } from "./uploads";
import type { Entry } from "./zip";

const NOUNS: Record<Kind, string> = {
    scenes: "models",
    environments: "HDRIs",
    images: "pictures",
    luts: "LUTs",
};

/** Why some of these kinds of file cannot be uploaded, if they cannot. */
export function uploadRefusal(studio: Studio, kinds: Kind[]): string | undefined {
    if (!studio.room.access?.features.uploads) return "Uploads are switched off on this server.";
    const barred = [...new Set(kinds)].filter((kind) => !mayAdd(studio, kind));
    if (barred.length === 0) return undefined;
    const nouns = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
        barred.map((kind) => NOUNS[kind]),
    );
    return `Your access to this room does not include uploading ${nouns}.`;
}

/** Starts afresh with a model, keeping the environment and the display. Undo brings all back. */
export function openModel(studio: Studio, scene: string): void {
    const itsOwn = ["variant", "options", "stage", "animation", "product", "materials", "nodes"];
    const atItsScale = ["lights", "decals", "hotspots"];
    const patch = {
        ...Object.fromEntries([...itsOwn, ...atItsScale].map((key) => [key, null])),
        scene,
        camera: { ...NO_VIEWPOINT, aperture: null, focusDistance: null },
        floor: { height: null, size: null },
        references: { position: null, size: null },
    };
    studio.select({});
    void studio.setOverlay(null);
    void studio.patch(patch as Patch<View>);
}

class Intake {
    readonly uploads: Uploads;
    /** A model that may be a new version of the one in view, or another. */
    doubtful?: Parcel;

    constructor(private readonly studio: Studio) {
        this.uploads = new Uploads(studio);
    }

    /** Puts each file to the use that its kind suggests. */
    async take(files: Entry[] | Promise<Entry[]>): Promise<void> {
        for (const parcel of await this.sort(files)) {
            if (parcel.kind !== "scenes") await this.use(parcel);
            else if (await this.mayRenew()) this.doubt(parcel);
            else await this.open(parcel);
        }
    }

    /** Has files of one kind chosen, and acts on the first. */
    choose(kind: Kind, act: (parcel: Parcel) => unknown = (parcel) => this.use(parcel)): void {
        choose(EXTENSIONS[kind], (files) => void this.takeOne(files, kind, act));
    }

    async takeOne(
        files: Entry[] | Promise<Entry[]>,
        kind: Kind,
        act: (parcel: Parcel) => unknown,
    ): Promise<void> {
        const parcels = await this.sort(files);
        const parcel = parcels.find((each) => each.kind === kind);
        if (parcel) act(parcel);
        else if (parcels.length > 0)
            this.studio.notify(`This takes ${EXTENSIONS[kind].join(", ")}.`, "error");
    }

    doubt(parcel?: Parcel): void {
        this.doubtful = parcel;
        this.studio.set({});
    }

    async open(parcel: Parcel): Promise<void> {
        const name = await this.uploads.add(parcel);
        if (name) openModel(this.studio, name);
    }

    /** The room keeps the edits that still match, and lists the others. */
    async renew(parcel: Parcel): Promise<void> {
        const { studio } = this;
        const scene = unpinned(studio.view.scene ?? studio.local.scene?.name ?? "");
        if (!(await this.uploads.add(parcel, scene))) return;
        if (studio.view.scene?.startsWith(`${scene}@`)) await studio.patch({ scene });
        studio.notify(`“${scene}” has its new version.`);
    }

    /** Puts an image in a slot of the material's entry at `path`. */
    async fill(parcel: Parcel, path: Path, slot: string): Promise<void> {
        const image = await this.uploads.add(parcel);
        const entry = recordAt(this.studio.view, path);
        if (image) await this.studio.patch(patchAt(path, withImage(entry, slot, image)));
    }

    // The scene that a room was made with is the shop's, so replacing it takes a right of one's own.
    private async mayRenew(): Promise<boolean> {
        const { local, room, own } = this.studio;
        if (!local.scene) return false;
        if (unpinned(local.scene.name) !== room.access?.scenes[0]) return true;
        const access = await own.access().catch(() => undefined);
        return !!access?.rights.includes("upload:scene");
    }

    private async use(parcel: Parcel): Promise<void> {
        const { studio } = this;
        const materials = (studio.local.scene as Model | undefined)?.materials ?? [];
        const key = keysOf(materials)[indexOf(materials, studio.local.selection.material)];
        const slot = parcel.kind === "images" ? slotFor(parcel.name) : undefined;
        if (key !== undefined && slot) return this.fill(parcel, ["materials", key], slot);
        if (!mayName(studio, parcel.kind)) {
            studio.notify("Select a material first, or drop the picture on one of its maps.");
            return;
        }
        const name = await this.uploads.add(parcel);
        if (!name) return;
        if (parcel.kind === "images")
            studio.notify(`“${name}” is now offered in each material's maps.`);
        else
            await studio.patch(
                patchAt(parcel.kind === "luts" ? ["display", "lut"] : ["environment", "map"], name),
            );
    }

    /** Gives none, and says why, if they cannot be taken. */
    private async sort(files: Entry[] | Promise<Entry[]>): Promise<Parcel[]> {
        const { studio } = this;
        const sorting = async (): Promise<Parcel[]> => {
            const entries = await files;
            if (studio.refusal) throw refusal(studio.refusal);
            const parcels = await sortFiles(entries);
            const barred = uploadRefusal(
                studio,
                parcels.map(({ kind }) => kind),
            );
            if (barred) throw refusal(barred);
            return parcels;
        };
        return (await studio.attempt(sorting())) ?? [];
    }
}

export const intakeOf = onePer((studio: Studio) => new Intake(studio));
