// What a caller may do, as the server tells it. protocol/tokens.md has the meanings.

import type { Role } from "./room-protocol.js";

export type Right =
    | "links"
    | "rooms"
    | "inspect"
    | "depth"
    | "positions"
    | "export"
    | `upload:${"picture" | "scene" | "product" | "environment" | "image" | "lut" | "library"}`
    | "metrics"
    | "manage";

export interface Access {
    proof: "token" | "member" | "local" | "none";
    role: "shopper" | "designer" | "operator";
    scenes: string[];
    assets: string[];
    /** Less those that the server has switched off. */
    rights: Right[];
    editable: string[] | null;
    /** The most pixels on either side of a picture. */
    maxSize: number | null;
    /** Those that it may join with no invitation, by id. */
    rooms: Record<string, Role>;
    /** From when the server said so. */
    expiresInMs: number | null;
    /** Which of the server's switches are on. */
    features: Record<"rooms" | "studio" | "uploads", boolean>;
}
