// All that a panel works from, gathered once.

import {
    createContext,
    useContext,
    useEffect,
    useRef,
    type ComponentType,
    type ReactElement,
} from "preact/compat";

import { difference, isEditable, type View } from "../../client";
import type { Selection } from "../../client/rooms";
import { useStudio, useWatch } from "../context";
import { NO_VIEWPOINT } from "../navigator";
import type { Studio } from "../studio";
import type { Setting } from "./controls/setting";
import { extentOf, type Extent, type Model } from "./model";
import { patchAt, valueAt, type Path } from "./paths";
import { fieldAt } from "./schema";
import { Stock, type Stocked } from "./stock";
import { Tree } from "./tree";

export interface Desk extends Stocked {
    studio: Studio;
    model: Model;
    tree: Tree;
    extent: Extent;
    /** Their viewpoints may be out of date. */
    view: View;
    overlay: View;
    /** The one in the picture, which a product's choice may have set. */
    variant: string | undefined;
    selection: Selection;
    /** The last of each kind that was selected, so that choosing a light closes no material. */
    recent: Selection;
    canEdit: boolean;
}

/** One thing for each owner, made when it is first asked for. */
export function onePer<Owner extends object, T>(make: (owner: Owner) => T): (owner: Owner) => T {
    const made = new WeakMap<Owner, T>();
    return (owner) => {
        if (!made.has(owner)) made.set(owner, make(owner));
        return made.get(owner) as T;
    };
}

export const stockOf = onePer((studio: Studio) => new Stock(studio));
const treeOf = onePer((model: Model) => new Tree(model.nodes));
const recentOf = onePer((): Selection => ({}));
const DeskContext = createContext<Desk | undefined>(undefined);

export function useDesk(): Desk {
    return useContext(DeskContext) as Desk;
}

function differsOnlyInViewpoint(a: View, b: View): boolean {
    const keys = Object.keys({ ...a, ...b }) as (keyof View)[];
    const moved = Object.keys(difference(a.camera ?? {}, b.camera ?? {}) ?? {});
    return (
        keys.every((key) => key === "camera" || a[key] === b[key]) &&
        moved.every((key) => key !== "name" && key in NO_VIEWPOINT)
    );
}

/** Keeps the panels from rendering again for each step of an orbit. */
function useSteady(read: (studio: Studio) => View): View {
    const kept = useRef<View>();
    return useWatch((studio) => {
        const view = read(studio);
        if (!kept.current || !differsOnlyInViewpoint(kept.current, view)) kept.current = view;
        return kept.current;
    });
}

function useGathered(): Desk | undefined {
    const studio = useStudio();
    const stock = stockOf(studio);
    const { schema, assets, plain, beneath } = useWatch(() => stock.parts);
    const model = useWatch(({ local }) => local.scene) as Model | undefined;
    const view = useSteady((s) => s.view);
    const overlay = useSteady((s) => s.overlay);
    const selection = useWatch(({ local }) => local.selection);
    const canEdit = useWatch((s) => s.canEdit);
    useWatch(({ local }) => local.assetsEpoch);
    useEffect(() => stock.refresh());
    useEffect(() => stock.relist(), [stock]);
    if (!schema || !assets || !plain || !beneath || !model) return undefined;
    const stocked = { schema, assets, plain, beneath, variant: beneath.variant };
    const facts = { model, tree: treeOf(model), extent: extentOf(model) };
    const recent = Object.assign(recentOf(studio), selection);
    return { ...stocked, ...facts, studio, view, overlay, selection, recent, canEdit };
}

/** A panel's body that waits for its desk, and says so if it cannot edit. */
export function atDesk(Body: ComponentType): ComponentType {
    return function AtDesk(): ReactElement {
        const desk = useGathered();
        const refusal = useWatch((s) => s.refusal);
        if (!desk) return <p className="empty waiting">Loading…</p>;
        return (
            <DeskContext.Provider value={desk}>
                <div className="inspector">
                    {refusal && <p className="in-refusal">{refusal}</p>}
                    <Body />
                </div>
            </DeskContext.Provider>
        );
    };
}

export interface SettingOptions {
    /** What it is while the view leaves it unset. By default, the product's or the schema's. */
    under?: unknown;
    /** What it comes to if neither of those has a value. */
    auto?: unknown;
    /** It goes in the overlay, so anyone may change it. */
    isPrivate?: boolean;
}

/** Whether the product file lets it be set. A name's dots are hidden from a `*` in the second try. */
function isAllowed({ product }: Model, path: Path): boolean {
    const spellings = [path, path.map((key) => key.replaceAll(".", "_"))];
    return spellings.some((keys) => isEditable(product, keys.join(".")));
}

/** For a control that sets many fields at once. */
export function canEditUnder({ canEdit, model }: Desk, field: keyof View): boolean {
    const leadsThere = (path: string): boolean => [field, "*"].includes(path.split(".")[0] ?? "");
    return canEdit && (model.product.editable?.some(leadsThere) ?? true);
}

export function settingAt<T>(desk: Desk, path: Path, options: SettingOptions = {}): Setting<T> {
    const { studio, view, overlay, beneath } = desk;
    const field = fieldAt(desk.schema, path) ?? {};
    const under = options.under ?? valueAt(beneath, path) ?? options.auto ?? field.default;
    // An overlay would hide a change to the shared view, so a field that is there stays there.
    const isPrivate = options.isPrivate ?? valueAt(overlay, path) !== undefined;
    const given = valueAt(isPrivate ? overlay : view, path);
    const set = (value: T | null, gesture?: string): void => {
        const patch = patchAt(path, value);
        void (isPrivate ? studio.setOverlay(patch) : studio.patch(patch, gesture));
    };
    return {
        field,
        label: field.title ?? path.join("."),
        value: (given ?? valueAt(view, path) ?? under) as T | undefined,
        isSet: given !== undefined,
        disabled: (!isPrivate && !desk.canEdit) || !isAllowed(desk.model, path),
        set,
        reset: () => set(null),
    };
}
