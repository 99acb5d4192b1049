// Chooses the page by the address: the start, the door of a room, or the room.

import type { Client } from "@pathcast/viewer/client";
import type { Ticket } from "@pathcast/viewer/rooms";
import { useEffect, useState, type ReactElement } from "preact/compat";

import { recall, tabSeat } from "../memory";
import { Door } from "./door";
import { Start } from "./start";
import { Visit } from "./visit";

type Route = { link?: Ticket; ticket?: Ticket; visits: number };

function routeOf(hash: string, visits: number): Route {
    const fields = new URLSearchParams(hash.slice(1));
    const [id, key] = [fields.get("room"), fields.get("key") ?? undefined];
    if (!id) return { visits };
    // A reload keeps the tab's seat. Another invitation may give another role, so it is asked about.
    const seat = tabSeat(id);
    const isSeated = seat && (key === undefined || key === seat.key);
    const ticket = isSeated ? { id, key: seat.key, member: seat.member } : undefined;
    return { link: { id, key }, ticket, visits };
}

export function App({ client }: { client: Client }): ReactElement {
    const [{ link, ticket, visits }, setRoute] = useState(() => routeOf(location.hash, 0));
    useEffect(() => {
        const follow = (): void => setRoute((old) => routeOf(location.hash, old.visits + 1));
        addEventListener("hashchange", follow);
        return () => removeEventListener("hashchange", follow);
    }, []);
    const enter = (next: Ticket): void => {
        if (!link) history.pushState(null, "", `#room=${next.id}`);
        setRoute({ link: next, ticket: next, visits: visits + 1 });
    };
    if (ticket) {
        const knock = (): void => setRoute({ link, visits: visits + 1 });
        return <Visit key={visits} client={client} ticket={ticket} enter={enter} knock={knock} />;
    }
    const seats = recall("seats") ?? [];
    if (!link) return <Start client={client} seats={seats} enter={enter} />;
    const own = seats.filter(({ id }) => id === link.id);
    return <Door key={visits} client={client} link={link} seats={own} enter={enter} />;
}
