// A WebSocket that comes back by itself.

import { retryWaitMs } from "./retry.js";

/** What is used of a browser's WebSocket, or of the `ws` package's. */
export interface Socket {
    binaryType: string;
    onopen: (() => void) | null;
    onmessage: ((event: { data: string | ArrayBuffer }) => void) | null;
    onclose: (() => void) | null;
    onerror: (() => void) | null;
    send(text: string): void;
    close(): void;
}

export interface LineListener {
    connect(): Socket;
    connected(): void;
    received(message: string | ArrayBuffer): void;
    /** The socket closed or was given up, and another will be tried. */
    lost(): void;
}

// Some proxies neither pass an upgrade nor refuse it.
const HANDSHAKE_LIMIT_MS = 10_000;

export class Line {
    /** Counts the sockets that have ended. */
    generation = 0;
    isOpen = false;

    private socket?: Socket;
    private failures = 0;
    private timer?: ReturnType<typeof setTimeout>;

    constructor(private readonly listener: LineListener) {
        this.connect();
    }

    /** Does nothing while there is no connection. */
    send(request: object): void {
        if (this.isOpen) this.socket?.send(JSON.stringify(request));
    }

    /** The connection has proved good, so the next loss is retried quickly. */
    trust(): void {
        this.failures = 0;
    }

    /** Gives up the socket, and tries another after a growing wait, or else after `leastMs`. */
    redial(leastMs?: number): void {
        this.close();
        this.timer = setTimeout(() => this.connect(), retryWaitMs(this.failures++, leastMs));
        this.listener.lost();
    }

    /** Cuts short the wait for another try. */
    hurry(): void {
        if (!this.socket) this.connect();
    }

    // A dead socket can take a minute to report its close, so nothing waits for that.
    close(): void {
        clearTimeout(this.timer);
        const { socket } = this;
        if (!socket) return;
        this.socket = undefined;
        this.isOpen = false;
        this.generation++;
        socket.onopen = socket.onmessage = socket.onclose = null;
        socket.onerror = () => undefined; // `ws` throws an error that has no handler
        socket.close();
    }

    private connect(): void {
        clearTimeout(this.timer);
        try {
            this.listen((this.socket = this.listener.connect()));
        } catch {
            // A page's security policy may refuse at once.
        }
        this.timer = setTimeout(() => this.redial(), this.socket ? HANDSHAKE_LIMIT_MS : 0);
    }

    private listen(socket: Socket): void {
        socket.binaryType = "arraybuffer";
        socket.onopen = () => {
            clearTimeout(this.timer);
            this.isOpen = true;
            this.listener.connected();
        };
        socket.onmessage = ({ data }) => this.listener.received(data);
        socket.onclose = socket.onerror = () => this.redial();
    }
}
