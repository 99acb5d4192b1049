// What the browser keeps between visits. It may refuse to keep anything, and the studio still works.

/** A membership. `member` is its secret. */
export interface Seat {
    id: string;
    member: string;
    name: string;
    roomName: string;
    /** The invitation that it came by, to tell another link to the same room from this one. */
    key?: string;
}

interface Kept {
    name: string;
    /** Most recently used first. */
    seats: Seat[];
    resolution: number;
    lossless: boolean;
}

const SEAT_LIMIT = 50;

function read(store: () => Storage, name: string): unknown {
    try {
        return JSON.parse(store().getItem(`pathcast.${name}`) ?? "null") ?? undefined;
    } catch {
        return undefined;
    }
}

function write(store: () => Storage, name: string, value: unknown): void {
    try {
        store().setItem(`pathcast.${name}`, JSON.stringify(value));
    } catch {
        // Storage is blocked or full.
    }
}

export function recall<K extends keyof Kept>(name: K): Kept[K] | undefined {
    return read(() => localStorage, name) as Kept[K] | undefined;
}

export function remember<K extends keyof Kept>(name: K, value: Kept[K]): void {
    write(() => localStorage, name, value);
}

/** The seat that this tab had. A member has one connection, so tabs do not share it unasked. */
export function tabSeat(id: string): Seat | undefined {
    return read(() => sessionStorage, `seat.${id}`) as Seat | undefined;
}

function otherSeats(member: string): Seat[] {
    return (recall("seats") ?? []).filter((seat) => seat.member !== member);
}

export function keepSeat(seat: Seat): void {
    write(() => sessionStorage, `seat.${seat.id}`, seat);
    remember("seats", [seat, ...otherSeats(seat.member)].slice(0, SEAT_LIMIT));
    remember("name", seat.name);
}

export function forgetSeat(id: string, member: string): void {
    if (tabSeat(id)?.member === member) write(() => sessionStorage, `seat.${id}`, null);
    remember("seats", otherSeats(member));
}
