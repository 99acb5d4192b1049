import type { ReactElement } from "preact/compat";

import { Button } from "../../widgets/button";
import { Controls, Group } from "../controls/control";
import { useDesk } from "../desk";
import { indexOf, keysOf, labelOf, materialsOf } from "../model";
import { unsetting } from "../paths";
import { Outliner } from "./outliner";

const AT_REST = { translation: [0, 0, 0], rotation: [0, 0, 0], scale: [1, 1, 1] };

function Selected({ node }: { node: number }): ReactElement {
    const { studio, model, tree, variant } = useDesk();
    const path = ["nodes", tree.keys[node] ?? ""];
    const edit = (material: number): void => {
        studio.select({ node: tree.keys[node], material: keysOf(model.materials)[material] });
        studio.openPanel("material");
    };
    const materials = materialsOf(model, node, variant);
    return (
        <>
            {materials.length > 0 && (
                <div className="in-actions in-footer">
                    {materials.map((index) => (
                        <Button key={index} icon="material" onClick={() => edit(index)}>
                            {labelOf(model.materials[index], index, "Material")}
                        </Button>
                    ))}
                </div>
            )}
            <Group title="Placement" paths={Object.keys(AT_REST).map((key) => [...path, key])}>
                <Controls path={path} except={["visible", "isolated"]} auto={AT_REST} />
            </Group>
        </>
    );
}

export function PartsPanel(): ReactElement {
    const { studio, view, tree, selection, canEdit } = useDesk();
    const node = indexOf(tree.nodes, selection.node);
    const hidden = Object.entries(view.nodes ?? {}).filter(([, entry]) => entry.visible === false);
    const showAll = (): void =>
        void studio.patch(
            unsetting(
                view,
                hidden.map(([key]) => ["nodes", key, "visible"]),
            ),
        );
    return (
        <div className="in-parts">
            <Outliner />
            {hidden.length > 0 && (
                <div className="in-actions in-footer">
                    <span className="grow muted">{hidden.length} hidden</span>
                    <Button icon="eye" disabled={!canEdit} onClick={showAll}>
                        Show all
                    </Button>
                </div>
            )}
            {node >= 0 && <Selected node={node} />}
        </div>
    );
}
