// A model's nodes as an outliner lists them. Nothing recurses, since a chain may be 10,000 deep.

import type { Fields } from "../../client/protocol";
import { indexOf, keysOf, labelOf, type ModelNode } from "./model";
import { recordAt, valueAt } from "./paths";

function fold(text: string): string {
    return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

export class Tree {
    /** Every node, each followed by its descendants. */
    readonly order: number[] = [];
    readonly keys: string[];
    readonly labels: string[];
    readonly depths: Uint32Array;
    /** Of each node's family, itself included. */
    readonly sizes: Uint32Array;
    private readonly folded: string[];

    constructor(readonly nodes: readonly ModelNode[]) {
        this.keys = keysOf(nodes);
        this.labels = nodes.map((node, index) => labelOf(node, index, "Part"));
        this.folded = this.labels.map(fold);
        this.depths = new Uint32Array(nodes.length);
        this.sizes = new Uint32Array(nodes.length).fill(1);
        const children = nodes.map((): number[] => []);
        const waiting: number[] = [];
        for (let node = nodes.length - 1; node >= 0; node--)
            (children[this.parentOf(node)] ?? waiting).push(node);
        for (let node; (node = waiting.pop()) !== undefined; ) {
            this.order.push(node);
            this.depths[node] = (this.depths[this.parentOf(node)] ?? -1) + 1;
            for (const child of children[node] ?? []) waiting.push(child);
        }
        for (const node of [...this.order].reverse()) {
            const parent = this.parentOf(node);
            if (parent >= 0) this.sizes[parent] = this.sizeOf(parent) + this.sizeOf(node);
        }
    }

    /** -1 for a root. */
    parentOf(node: number): number {
        return this.nodes[node]?.parent ?? -1;
    }

    sizeOf(node: number): number {
        return this.sizes[node] ?? 1;
    }

    ancestorsOf(node: number): number[] {
        const ancestors = [];
        while ((node = this.parentOf(node)) >= 0) ancestors.push(node);
        return ancestors;
    }

    /** The rows that show while the `closed` nodes hide their descendants. */
    rows(closed: ReadonlySet<number>): number[] {
        const rows = [];
        for (let place = 0, node; (node = this.order[place]) !== undefined; ) {
            rows.push(node);
            place += closed.has(node) ? this.sizeOf(node) : 1;
        }
        return rows;
    }

    /** The nodes whose labels hold every word, whatever its case and accents. */
    search(query: string): number[] {
        const words = fold(query).split(/\s+/);
        return this.order.filter((node) =>
            words.every((word) => this.folded[node]?.includes(word)),
        );
    }

    /** What a view's `nodes` sets a field of the node to. An entry by index wins. */
    given(node: number, edits: unknown, field: string): unknown {
        const name = this.nodes[node]?.name;
        return (
            valueAt(edits, [`#${node}`, field]) ??
            (name ? valueAt(edits, [name, field]) : undefined)
        );
    }

    /** Whether each node is in the picture. The nearest `visible` at or above it decides. */
    shown(edits: unknown): boolean[] {
        const isIsolating = this.isolated(edits) !== undefined;
        const shown = this.nodes.map(() => false);
        for (const node of this.order) {
            const inherited =
                (shown[this.parentOf(node)] ?? !isIsolating) && this.nodes[node]?.visible;
            const isIsolated = isIsolating && this.given(node, edits, "isolated") === true;
            shown[node] = isIsolated || (this.given(node, edits, "visible") ?? inherited) === true;
        }
        return shown;
    }

    isolated(edits: unknown): number | undefined {
        const entries = Object.entries(recordAt(edits, []));
        const key = entries.find(([, entry]) => valueAt(entry, ["isolated"]) === true)?.[0];
        return key === undefined ? undefined : indexOf(this.nodes, key);
    }

    /** The overlay's `nodes` that leaves only the node's family, over the view's `edits`. */
    isolating(node: number, edits: unknown): Record<string, Fields> {
        const start = this.order.indexOf(node);
        const family = new Set(this.order.slice(start, start + this.sizeOf(node)));
        const forced = this.order.filter(
            (other) => !family.has(other) && this.given(other, edits, "visible") === true,
        );
        const hidden = forced.map((other) => [`#${other}`, { visible: false }] as const);
        return { ...Object.fromEntries(hidden), [this.keys[node] ?? ""]: { isolated: true } };
    }
}
