// `@pathcast/viewer/client`: everything that needs no DOM.

export type { Access, Right } from "./access.js";
export { straighten } from "./alpha.js";
export { Client } from "./client.js";
export type { ClientOptions, Description, Format, Link, Upload } from "./client.js";
export { PathcastError } from "./error.js";
export { difference, merge } from "./merge.js";
export type { TokenCallback, TokenSource } from "./pass.js";
export { availableOptions, isEditable, optionsFault, resolveOptions } from "./product.js";
export type { AvailableChoice, AvailableGroup, Box, Choice, Group } from "./product.js";
export type { Product, Rule, Scene } from "./product.js";
export { isWhole, parseFrame } from "./protocol.js";
export type { Camera, Color, Frame, Hit, Hotspot, Options, Part, Patch } from "./protocol.js";
export type { PlacedHotspot, Point, Size, StreamOptions, Vec3, View } from "./protocol.js";
export type { Session, SessionOptions, SessionState } from "./session.js";
