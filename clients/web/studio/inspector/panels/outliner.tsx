// The model's nodes as a list that draws only the rows in sight.

import { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "preact/compat";
import type { ReactElement } from "preact/compat";

import { merge } from "../../../client";
import { clamp } from "../../../client/camera";
import { IconButton } from "../../widgets/button";
import { Empty } from "../../widgets/layout";
import { counted } from "../../words";
import { canEditUnder, onePer, useDesk, type Desk } from "../desk";
import { indexOf, keysOf, materialsOf } from "../model";
import { patchAt, replacing, valueAt } from "../paths";
import type { Tree } from "../tree";

const ROW_PIXELS = matchMedia("(pointer: coarse)").matches ? 40 : 26;
const SPARE_ROWS = 8;
const DEEPEST_INDENT = 8;
// A tree with more nodes starts with its branches closed.
const OPEN_LIMIT = 60;

const memoryOf = onePer((tree: Tree) => {
    // A lone line of descent from the root says nothing, so it stays open.
    const isTrunk = (node: number): boolean =>
        tree.sizeOf(node) + (tree.depths[node] ?? 0) === tree.order.length;
    const closed =
        tree.order.length > OPEN_LIMIT ? tree.order.filter((node) => !isTrunk(node)) : [];
    return { closed: new Set(closed) as ReadonlySet<number> };
});

function select({ studio, model, tree, variant }: Desk, node: number): void {
    const material = keysOf(model.materials)[materialsOf(model, node, variant)[0] ?? -1];
    studio.select({ node: tree.keys[node], ...(material !== undefined && { material }) });
}

/** While a part is isolated, what is hidden is as private as the isolation. */
function setShown(desk: Desk, node: number, isShown: boolean): void {
    const { studio, tree, view, overlay, beneath } = desk;
    const keyIn = (edits: unknown): string =>
        valueAt(edits, [`#${node}`, "visible"]) === undefined
            ? (tree.keys[node] ?? "")
            : `#${node}`;
    if (overlay.nodes) {
        const key = keyIn(merge(view.nodes ?? {}, overlay.nodes));
        return void studio.setOverlay(patchAt(["nodes", key, "visible"], isShown));
    }
    const path = ["nodes", keyIn(view.nodes), "visible"];
    const unset = merge(view, patchAt(path, null));
    const isSoAnyway = tree.shown(merge(beneath.nodes ?? {}, unset.nodes ?? {}))[node] === isShown;
    void studio.patch(patchAt(path, isSoAnyway ? null : isShown));
}

function toggleIsolation({ studio, tree, view, overlay, beneath }: Desk, node: number): void {
    if (tree.isolated(overlay.nodes) === node) return void studio.setOverlay({ nodes: null });
    const nodes = tree.isolating(node, merge(beneath.nodes ?? {}, view.nodes ?? {}));
    void studio.setOverlay(replacing(overlay, ["nodes"], nodes));
}

export function Outliner(): ReactElement {
    const desk = useDesk();
    const { tree, view, overlay, beneath, selection } = desk;
    const memory = memoryOf(tree);
    const [, setClosed] = useState(memory.closed);
    const [query, setQuery] = useState("");
    const [sight, setSight] = useState({ top: 0, height: 0 });
    const list = useRef<HTMLDivElement>(null);
    const id = useId();

    const { closed } = memory;
    const isSearching = query.trim() !== "";
    const rows = useMemo(
        () => (isSearching ? tree.search(query) : tree.rows(closed)),
        [tree, query, closed],
    );
    const shown = useMemo(
        () => tree.shown(merge(merge(beneath.nodes ?? {}, view.nodes ?? {}), overlay.nodes ?? {})),
        [tree, beneath.nodes, view.nodes, overlay.nodes],
    );
    const selected = useMemo(() => indexOf(tree.nodes, selection.node), [tree, selection.node]);
    const isolated = useMemo(() => tree.isolated(overlay.nodes), [tree, overlay.nodes]);
    const canHide = canEditUnder(desk, "nodes") || overlay.nodes !== undefined;

    const setOpen = (nodes: number[], isOpen: boolean): void => {
        const next = new Set(closed);
        for (const node of nodes) next[isOpen ? "delete" : "add"](node);
        setClosed((memory.closed = next));
    };
    const measure = (): void =>
        setSight({ top: list.current?.scrollTop ?? 0, height: list.current?.clientHeight ?? 0 });
    useLayoutEffect(() => {
        const watcher = new ResizeObserver(measure);
        if (list.current) watcher.observe(list.current);
        return () => watcher.disconnect();
    }, []);
    useEffect(() => setOpen(tree.ancestorsOf(selected), true), [tree, selected]);
    const place = rows.indexOf(selected);
    useEffect(() => {
        const box = list.current;
        if (!box) return;
        const top = place * ROW_PIXELS;
        if (place >= 0)
            box.scrollTop = clamp(box.scrollTop, top + ROW_PIXELS - box.clientHeight, top);
        else if (isSearching) box.scrollTop = 0;
    }, [selected, place >= 0, query]);

    const press = (event: KeyboardEvent): void => {
        const isBranch = !isSearching && tree.sizeOf(selected) > 1;
        const go = (node: number | undefined): void => {
            if (node !== undefined && node >= 0) select(desk, node);
        };
        const keys: Partial<Record<string, () => void>> = {
            ArrowDown: () => go(rows[place + 1]),
            ArrowUp: () => go(rows[place - 1]),
            Home: () => go(rows[0]),
            End: () => go(rows.at(-1)),
            ArrowRight: () => setOpen([selected], true),
            ArrowLeft: () =>
                isBranch && !closed.has(selected)
                    ? setOpen([selected], false)
                    : go(tree.parentOf(selected)),
            h: () => place >= 0 && canHide && setShown(desk, selected, !shown[selected]),
            i: () => place >= 0 && toggleIsolation(desk, selected),
        };
        const act = event.ctrlKey || event.metaKey || event.altKey ? undefined : keys[event.key];
        if (!act) return;
        event.preventDefault();
        event.stopPropagation();
        act();
    };

    const first = Math.max(Math.floor(sight.top / ROW_PIXELS) - SPARE_ROWS, 0);
    const inSight = rows.slice(
        first,
        first + Math.ceil(sight.height / ROW_PIXELS) + 2 * SPARE_ROWS,
    );
    const row = (node: number, index: number): ReactElement => {
        const [label, depth] = [
            tree.labels[node] ?? "",
            isSearching ? 0 : (tree.depths[node] ?? 0),
        ];
        const isOpen = !isSearching && tree.sizeOf(node) > 1 ? !closed.has(node) : undefined;
        const style = {
            top: (first + index) * ROW_PIXELS,
            "--depth": Math.min(depth, DEEPEST_INDENT),
        };
        return (
            <div
                key={node}
                id={`${id}${node}`}
                role="treeitem"
                aria-label={label}
                aria-level={depth + 1}
                aria-expanded={isOpen}
                aria-selected={node === selected}
                data-hidden={!shown[node]}
                style={style}
            >
                {isOpen === undefined ? (
                    <span className="in-twig" />
                ) : (
                    <IconButton
                        className="in-twig"
                        tabIndex={-1}
                        icon={isOpen ? "chevronDown" : "chevronRight"}
                        label={`${isOpen ? "Close" : "Open"} ${label}`}
                        onClick={() => setOpen([node], !isOpen)}
                    />
                )}
                <span className="grow ellipsis" title={label} onClick={() => select(desk, node)}>
                    {label}
                    {isSearching && (
                        <span className="muted small"> {tree.labels[tree.parentOf(node)]}</span>
                    )}
                </span>
                <IconButton
                    className="in-hint"
                    tabIndex={-1}
                    icon="isolate"
                    label={`Isolate ${label}`}
                    pressed={node === isolated}
                    onClick={() => toggleIsolation(desk, node)}
                />
                <IconButton
                    className={shown[node] ? "in-hint" : ""}
                    tabIndex={-1}
                    icon={shown[node] ? "eye" : "eyeOff"}
                    label={`${shown[node] ? "Hide" : "Show"} ${label}`}
                    disabled={!canHide || node === isolated}
                    onClick={() => setShown(desk, node, !shown[node])}
                />
            </div>
        );
    };
    return (
        <>
            <div className="in-search">
                <input
                    type="search"
                    aria-label="Search parts"
                    placeholder={`Search ${counted(tree.order.length, "part")}`}
                    value={query}
                    onChange={({ currentTarget }) => setQuery(currentTarget.value)}
                />
            </div>
            <div
                ref={list}
                className="in-tree"
                role="tree"
                aria-label="Parts"
                aria-activedescendant={place < 0 ? undefined : `${id}${selected}`}
                tabIndex={0}
                style={{ "--row": `${ROW_PIXELS}px` }}
                onScroll={measure}
                onKeyDown={press}
            >
                <div role="none" style={{ height: rows.length * ROW_PIXELS }}>
                    {inSight.map(row)}
                </div>
                {rows.length === 0 && (
                    <Empty icon="search">
                        {desk.studio.may("inspect")
                            ? "No part has such a name."
                            : "Your access to this room does not include the model’s parts."}
                    </Empty>
                )}
            </div>
        </>
    );
}
