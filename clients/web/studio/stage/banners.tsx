// What the stage says over the picture.

import type { Patch, View } from "@pathcast/viewer/client";
import { useState, type ReactElement, type ReactNode } from "preact/compat";

import { useStudio, useWatch } from "../context";
import { Button, IconButton } from "../widgets/button";
import { Icon, type IconName } from "../widgets/icon";
import { capitalized, counted, waitingText } from "../words";
import { SetAsideList } from "./set-aside";

interface Props {
    icon: IconName;
    kind?: "alert" | "status";
    text: string;
    children?: ReactNode;
}

function Banner({ icon, kind = "status", text, children }: Props): ReactElement {
    return (
        <div className={`banner ${kind}`} role={kind}>
            <Icon name={icon} />
            <span>{text}</span>
            {children}
        </div>
    );
}

function Connection(): ReactElement | null {
    const { room } = useStudio();
    const connection = useWatch((s) => s.room.connection);
    const text = useWatch((s) => waitingText(s.room));
    const unsaved = useWatch((s) => (s.room.connection === "live" ? 0 : s.room.unsaved));
    if (connection === "live" || connection === "opening") return null;
    const waiting = unsaved > 0 ? ` ${counted(unsaved, "change")} will be sent.` : "";
    return (
        <Banner icon="warning" kind="alert" text={text + waiting}>
            {connection === "reconnecting" && <Button onClick={() => room.hurry()}>Try now</Button>}
        </Banner>
    );
}

function Lock(): ReactElement | null {
    const studio = useStudio();
    const name = useWatch((s) => s.state.snapshots[s.state.locked ?? ""]?.name);
    const unlock = (): void => void studio.ask({ type: "unlock" });
    if (name === undefined) return null;
    return (
        <Banner icon="lock" text={`Approved: ${name}`}>
            {studio.is("owner") && <Button onClick={unlock}>Unlock</Button>}
        </Banner>
    );
}

function Mismatches(): ReactElement | null {
    const count = useWatch((s) => s.state.setAside.length);
    const [isOpen, setOpen] = useState(false);
    if (count === 0) return null;
    const text = `${counted(count, "edit")} no longer match${count === 1 ? "es" : ""} the model`;
    return (
        <>
            <Banner icon="warning" text={text}>
                <Button onClick={() => setOpen(true)}>Review</Button>
            </Banner>
            {isOpen && <SetAsideList onClose={() => setOpen(false)} />}
        </>
    );
}

/** Each way in which the picture is not the plain look, and the way back. */
function Diagnostics(): ReactElement {
    const studio = useStudio();
    const channel = useWatch((s) => s.overlay.display?.channel ?? s.view.display?.channel);
    const hasRegion = useWatch((s) => !!(s.overlay.render?.region ?? s.view.render?.region));
    const isolates = useWatch((s) => Object.keys(s.overlay.nodes ?? {}).length > 0);
    const chip = (icon: IconName, text: string, isOwn: boolean, patch: Patch<View>): ReactNode => (
        <Banner icon={icon} text={text}>
            <IconButton
                icon="close"
                label={`End: ${text}`}
                onClick={() => void (isOwn ? studio.setOverlay(patch) : studio.patch(patch))}
            />
        </Banner>
    );
    const { display, render } = studio.overlay;
    return (
        <div className="row wrap">
            {channel &&
                channel !== "beauty" &&
                chip("display", capitalized(channel), !!display?.channel, {
                    display: { channel: null },
                })}
            {hasRegion && chip("region", "Region", !!render?.region, { render: { region: null } })}
            {isolates && chip("isolate", "Isolated", true, { nodes: null })}
        </div>
    );
}

export function Banners(): ReactElement {
    const studio = useStudio();
    const fault = useWatch((s) => s.local.fault);
    const hint = useWatch((s) => s.local.tool?.hint);
    const isWiping = useWatch((s) => !!s.local.wipe);
    return (
        <div className="banners">
            <Connection />
            {fault && <Banner icon="warning" kind="alert" text={fault} />}
            {hint && (
                <Banner icon="pointer" text={hint}>
                    <Button onClick={() => studio.hold()}>Done</Button>
                </Banner>
            )}
            {!isWiping && (
                <>
                    <Lock />
                    <Mismatches />
                    <Diagnostics />
                </>
            )}
        </div>
    );
}

export function Notices(): ReactElement {
    const studio = useStudio();
    const notices = useWatch((s) => s.local.notices);
    return (
        <div className="notices" aria-live="polite">
            {notices.map((notice) => (
                <Banner
                    key={notice.id}
                    icon={notice.kind === "error" ? "warning" : "check"}
                    kind={notice.kind === "error" ? "alert" : "status"}
                    text={notice.text}
                >
                    <IconButton
                        icon="close"
                        label="Dismiss"
                        onClick={() => studio.dismiss(notice)}
                    />
                </Banner>
            ))}
        </div>
    );
}
