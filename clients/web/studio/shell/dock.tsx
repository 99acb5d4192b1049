import { Component, type ReactElement, type ReactNode } from "preact/compat";

import { useStudio, useWatch } from "../context";
import type { Panel } from "../panel";
import { Icon } from "../widgets/icon";
import { Empty } from "../widgets/layout";

/** Keeps a panel that fails from taking the picture with it. */
class Fence extends Component<{ children: ReactNode }, { fault?: string }> {
    override state: { fault?: string } = {};

    static override getDerivedStateFromError(cause: unknown): { fault: string } {
        return { fault: String(cause) };
    }

    override render(): ReactNode {
        const { fault } = this.state;
        return fault ? (
            <Empty icon="warning">This panel failed. {fault}</Empty>
        ) : (
            this.props.children
        );
    }
}

function moveFocus({ key, target }: KeyboardEvent): void {
    const { nextElementSibling, previousElementSibling } = target as Element;
    const next = { ArrowRight: nextElementSibling, ArrowLeft: previousElementSibling }[key];
    if (next instanceof HTMLElement) next.focus();
}

function OpenNotes(): ReactElement | null {
    const count = useWatch((s) => Object.values(s.state.notes).filter((n) => !n.resolved).length);
    return count > 0 ? <b aria-hidden="true">{count}</b> : null;
}

/** Tabs and the open panel. Pressing the open tab folds the dock away. */
export function Dock({ place, panels }: { place: string; panels: Panel[] }): ReactElement {
    const studio = useStudio();
    const holds = (id: string): boolean => panels.some((panel) => panel.id === id);
    const openId = useWatch((s) => s.local.panels.find(holds));
    const open = panels.find(({ id }) => id === openId);
    const fold = (): void => studio.set({ panels: studio.local.panels.filter((id) => !holds(id)) });
    return (
        <aside className={`dock ${place} ${open ? "open" : "folded"}`}>
            <div className="tabs" role="tablist" onKeyDown={moveFocus}>
                {panels.map(({ id, title, icon }) => (
                    <button
                        key={id}
                        role="tab"
                        aria-selected={id === openId}
                        ref={id === openId ? reveal : undefined}
                        onClick={() => (id === openId ? fold() : studio.openPanel(id))}
                    >
                        <Icon name={icon} />
                        {title}
                        {id === "notes" && <OpenNotes />}
                    </button>
                ))}
            </div>
            {open && (
                <div key={open.id} className="panel" role="tabpanel" aria-label={open.title}>
                    <Fence>
                        <open.Body />
                    </Fence>
                </div>
            )}
        </aside>
    );
}

function reveal(tab: HTMLElement | null): void {
    tab?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
