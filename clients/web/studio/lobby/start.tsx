import { PathcastError, type Client } from "@pathcast/viewer/client";
import { makeRoom, type Ticket } from "@pathcast/viewer/rooms";
import { useEffect, useState, type ReactElement } from "preact/compat";

import { recall, type Seat } from "../memory";
import { Button } from "../widgets/button";
import { NameField } from "../widgets/dialog";
import { sentence } from "../words";
import { Card } from "./card";

interface Props {
    client: Client;
    seats: Seat[];
    enter: (ticket: Ticket) => void;
}

const DEFAULT_NAME = "Untitled room";

/** Makes a room, or returns to one. */
export function Start({ client, seats, enter }: Props): ReactElement {
    const [name, setName] = useState(recall("name") ?? "");
    const [roomName, setRoomName] = useState("");
    const [scenes, setScenes] = useState<string[]>([]);
    const [scene, setScene] = useState<string>();
    const [fault, setFault] = useState("");
    const [isBusy, setBusy] = useState(false);
    const fail = (cause: unknown): void => {
        setFault(sentence(PathcastError.from(cause).message));
        setBusy(false);
    };
    useEffect(() => {
        document.title = "Pathcast Studio";
        client.sceneNames().then(setScenes, fail);
    }, [client]);
    const submit = (event: Event): void => {
        event.preventDefault();
        setBusy(true);
        const room = { name: roomName.trim() || DEFAULT_NAME, view: { scene: scene ?? scenes[0] } };
        makeRoom(client, room).then(({ id, key }) => enter({ id, key, name: name.trim() }), fail);
    };
    return (
        <Card title="Make a room">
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
