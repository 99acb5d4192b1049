// One stay in a room, from connecting to being shown out.

import type { Client, PathcastError } from "@pathcast/viewer/client";
import type { Ticket } from "@pathcast/viewer/rooms";
import { useEffect, useLayoutEffect, useState, type ReactElement } from "preact/compat";

import { shutOut } from "../../shop/arrival";
import { StudioContext, useStudio, useWatch } from "../context";
import { forgetSeat, keepSeat } from "../memory";
import { Shell } from "../shell/shell";
import { Studio } from "../studio";
import { Button } from "../widgets/button";
import { sentence, waitingText } from "../words";
import { Card } from "./card";

interface Props {
    ticket: Ticket;
    enter: (ticket: Ticket) => void;
    /** Goes back to the door. */
    knock: () => void;
}

/** After these, the seat is gone for good. */
const LOSSES: Partial<Record<string, string>> = {
    ejected: "You were removed",
    revoked: "Your link was revoked",
    deleted: "The room was deleted",
    forbidden: "This link no longer lets you in",
};

function Farewell({
    ending,
    ticket,
    enter,
    knock,
}: Props & { ending: PathcastError }): ReactElement {
    const { room } = useStudio();
    const member = room.state?.you.secret ?? ticket.member;
    const loss = LOSSES[ending.code];
    useEffect(() => {
        if (loss && member) forgetSeat(ticket.id, member);
    }, [loss, member, ticket]);
    const isReplaced = ending.code === "replaced";
    const other = isReplaced ? "The room is open elsewhere" : "The room cannot be opened";
    const refusal = ending.code === "unauthorized" ? shutOut("This room") : undefined;
    return (
        <Card title={refusal?.title ?? loss ?? other}>
            <p className="muted" role="alert">
                {refusal?.text ?? sentence(ending.message)}
            </p>
            {!loss && !refusal && (
                <Button kind="primary" onClick={() => enter({ ...ticket, member })}>
                    {isReplaced ? "Use it here" : "Try again"}
                </Button>
            )}
            {ending.code === "forbidden" && ticket.member && ticket.key && (
                <Button onClick={knock}>Join anew</Button>
            )}
            <a href="#">Go to the start</a>
        </Card>
    );
}

function Inside({ ticket }: { ticket: Ticket }): ReactElement {
    const member = useWatch((s) => s.state.you.secret);
    const name = useWatch((s) => s.me?.name);
    const roomName = useWatch((s) => s.state.name);
    useLayoutEffect(() => {
        // The address no longer holds the key, so copying it does not hand out one's own role.
        history.replaceState(null, "", `#room=${ticket.id}`);
        document.title = `${roomName} – Pathcast Studio`;
        if (name) keepSeat({ id: ticket.id, key: ticket.key, member, name, roomName });
    }, [ticket, member, name, roomName]);
    return <Shell />;
}

function Page(props: Props): ReactElement {
    const ending = useWatch((s) => s.room.ending);
    const hasJoined = useWatch((s) => !!s.room.state);
    const text = useWatch((s) => waitingText(s.room));
    if (ending) return <Farewell {...props} ending={ending} />;
    if (hasJoined) return <Inside ticket={props.ticket} />;
    return (
        <Card title="Joining the room">
            <p className="muted waiting" role="status">
                {text}
            </p>
        </Card>
    );
}

export function Visit({ client, ...props }: Props & { client: Client }): ReactElement {
    const [studio] = useState(() => new Studio(client, props.ticket));
    useEffect(() => () => studio.close(), [studio]);
    return (
        <StudioContext.Provider value={studio}>
            <Page {...props} />
        </StudioContext.Provider>
    );
}
