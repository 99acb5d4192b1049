import type { Client } from "@pathcast/viewer/client";
import type { Ticket } from "@pathcast/viewer/rooms";
import { useState, type ReactElement } from "preact/compat";

import { recall, type Seat } from "../memory";
import { Button } from "../widgets/button";
import { NameField } from "../widgets/dialog";
import { useAccess } from "./access";
import { Card } from "./card";

interface Props {
    client: Client;
    link: Ticket;
    /** This browser's, in that room. */
    seats: Seat[];
    enter: (ticket: Ticket) => void;
}

/** Asks who is coming in. */
export function Door({ client, link, seats, enter }: Props): ReactElement | null {
    const [name, setName] = useState(seats.length > 0 ? "" : (recall("name") ?? ""));
    const submit = (event: Event): void => {
        event.preventDefault();
        enter({ id: link.id, key: link.key, name: name.trim() });
    };
    const { access, fault } = useAccess(client);
    const mayJoin =
        !!link.key || (!!access && (link.id in access.rooms || access.rights.includes("manage")));
    if (!mayJoin && seats.length === 0 && !access && !fault) return null;
    if (!mayJoin && seats.length === 0)
        return (
            <Card title="This link is not an invitation">
                <p className="muted">
                    It names a room, but has no key. Ask one of the room’s owners for a link from
                    Invite.
                </p>
            </Card>
        );
    return (
        <Card title={seats[0] ? `Join “${seats[0].roomName}”` : "Join the room"}>
            {seats.map(({ id, key, member, name }) => (
                <Button key={member} kind="primary" onClick={() => enter({ id, key, member })}>
                    Continue as {name}
                </Button>
            ))}
            {mayJoin && (
                <form className="stack" onSubmit={submit}>
                    <NameField
                        label={seats[0] ? "Or join anew with this link, as" : "Your name"}
                        value={name}
                        onChange={setName}
                    />
                    <Button type="submit" kind={seats[0] ? "plain" : "primary"}>
                        Join
                    </Button>
                </form>
            )}
        </Card>
    );
}
