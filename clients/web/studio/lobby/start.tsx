import { PathcastError, type Access, type Client } from "@pathcast/viewer/client";
import { makeRoom, type Ticket } from "@pathcast/viewer/rooms";
import { useEffect, useState, type ReactElement } from "preact/compat";

import { shutOut } from "../../shop/arrival";
import { recall, type Seat } from "../memory";
import { Button } from "../widgets/button";
import { NameField } from "../widgets/dialog";
import { sentence } from "../words";
import { useAccess } from "./access";
import { Card } from "./card";

interface Props {
    client: Client;
    seats: Seat[];
    enter: (ticket: Ticket) => void;
}

const DEFAULT_NAME = "Untitled room";

function Maker({ client, enter }: Omit<Props, "seats">): ReactElement {
    const [name, setName] = useState(recall("name") ?? "");
    const [roomName, setRoomName] = useState("");
    const [scenes, setScenes] = useState<string[]>([]);
    const [scene, setScene] = useState<string>();
    const [fault, setFault] = useState("");
    const [isBusy, setBusy] = useState(false);
    const fail = (cause: unknown): void => {
        const { code, message } = PathcastError.from(cause);
        setFault(
            code === "unauthorized"
                ? Object.values(shutOut("This studio")).join(". ")
                : sentence(message),
        );
        setBusy(false);
    };
    useEffect(() => {
        client.sceneNames().then(setScenes, fail);
    }, [client]);
    const submit = (event: Event): void => {
        event.preventDefault();
        setBusy(true);
        const room = { name: roomName.trim() || DEFAULT_NAME, view: { scene: scene ?? scenes[0] } };
        makeRoom(client, room).then(({ id, key }) => enter({ id, key, name: name.trim() }), fail);
    };
    return (
        <>
            <p className="muted">
                Everyone with a link sees the same model, and changes it together.
            </p>
            <form className="stack" onSubmit={submit}>
                <NameField label="Your name" value={name} onChange={setName} />
                <NameField
                    label="Room name"
                    value={roomName}
                    placeholder={DEFAULT_NAME}
                    onChange={setRoomName}
                />
                <label className="field">
                    <span>Model</span>
                    <select
                        value={scene}
                        onChange={({ currentTarget }) => setScene(currentTarget.value)}
                    >
                        {scenes.map((each) => (
                            <option key={each} value={each}>
                                {each}
                            </option>
                        ))}
                    </select>
                </label>
                <p className="warns" role="alert" hidden={!fault}>
                    {fault}
                </p>
                <Button type="submit" kind="primary" disabled={isBusy}>
                    {isBusy ? "Loading the model…" : "Make the room"}
                </Button>
            </form>
        </>
    );
}

/** Why no room can be made here, if none can. */
function refusalOf({
    proof,
    rights,
    rooms,
    features,
}: Access): { title: string; text: string } | undefined {
    if (rights.includes("rooms")) return undefined;
    if (!features.rooms)
        return {
            title: "Rooms are switched off",
            text: "This server has been started without them.",
        };
    if (proof === "none") return shutOut("This studio");
    if (Object.keys(rooms).length > 0)
        return { title: "Join a room", text: "Your link lets you into these." };
    return {
        title: "You cannot make rooms",
        text: "Your access does not include it. An invitation still lets you into its room.",
    };
}

/** Makes a room, or returns to one. */
export function Start({ client, seats, enter }: Props): ReactElement | null {
    const { access, fault } = useAccess(client);
    useEffect(() => {
        document.title = "Pathcast Studio";
    }, []);
    if (!access && !fault) return null;
    const refusal = access && refusalOf(access);
    const unvisited = Object.entries(access?.rooms ?? {}).filter(
        ([id]) => !seats.some((seat) => seat.id === id),
    );
    return (
        <Card title={refusal?.title ?? "Make a room"}>
            {refusal ? (
                <p className="muted">{refusal.text}</p>
            ) : (
                <Maker client={client} enter={enter} />
            )}
            {unvisited.map(([id, role]) => (
                <a key={id} href={`#room=${encodeURIComponent(id)}`}>
                    Room {id.slice(0, 6)}, as {role}
                </a>
            ))}
            {seats.length > 0 && (
                <nav className="seats" aria-label="Your rooms">
                    <h2>Your rooms</h2>
                    {seats.map(({ id, key, member, ...seat }) => (
                        <Button
                            key={member}
                            kind="quiet"
                            onClick={() => enter({ id, key, member })}
                        >
                            {seat.roomName} <span className="muted">as {seat.name}</span>
                        </Button>
                    ))}
                </nav>
            )}
        </Card>
    );
}
