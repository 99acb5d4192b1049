import type { ReactElement } from "preact/compat";

// Strokes on a grid of 24.
const PATHS = {
    aim: "M12 3v4m0 10v4M3 12h4m10 0h4M12 6a6 6 0 1 0 0 12 6 6 0 0 0 0-12",
    camera: "M3 7h12v10H3zM15 11l6-3v8l-6-3",
    check: "M5 13l4 4L19 7",
    chevronDown: "M7 10l5 5 5-5",
    chevronRight: "M10 7l5 5-5 5",
    close: "M6 6l12 12M18 6L6 18",
    copy: "M9 9h11v11H9zM15 5V4H4v11h1",
    cube: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
    display: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18v18M12 8h7M12 12h9M12 16h7",
    download: "M12 4v11m-5-4 5 5 5-5M5 20h14",
    edit: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
    eye: "M2 12s4-7 10-7 10 7 10 7-4 7-10 7S2 12 2 12M12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6",
    eyeOff: "M3 9c2 4 5 6 9 6s7-2 9-6M12 15v3M6.5 13.5 4.5 16M17.5 13.5l2 2.5",
    folder: "M3 6h7l2 2h9v11H3z",
    frame: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5M12 10l2 2-2 2-2-2z",
    history: "M4 12a8 8 0 1 0 2.5-5.8L4 9M4 4v5h5M12 8v4l3 2",
    image: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9h.01",
    isolate: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6",
    light: "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 2v2m0 16v2M2 12h2m16 0h2M5 5l1.5 1.5m11 11L19 19M5 19l1.5-1.5m11-11L19 5",
    link: "M10 14a4 4 0 0 0 6 0l3-3a4 4 0 0 0-6-6l-1 1M14 10a4 4 0 0 0-6 0l-3 3a4 4 0 0 0 6 6l1-1",
    lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
    material: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M7.5 11A5 5 0 0 1 11 7.5",
    more: "M5 12a.6.6 0 1 0 0 .01M12.6 12a.6.6 0 1 0 0 .01M20 12a.6.6 0 1 0 0 .01",
    note: "M4 5h16v11h-9l-4 4v-4H4z",
    people: "M9 5a3 3 0 1 0 0 6 3 3 0 0 0 0-6M3 20a6 6 0 0 1 12 0M16 5.2a3 3 0 0 1 0 5.6M18 15a6 6 0 0 1 3 5",
    plus: "M12 5v14M5 12h14",
    pointer: "M6 3l13 9-6 1.5L10 20z",
    present: "M3 4h18v12H3zM12 16v4M8 20h8",
    probe: "M14 6l4 4M15 7l2.5-2.5a1.5 1.5 0 0 1 2 2L17 9M15 7l-9 9-1.5 3.5L8 18l9-9",
    redo: "M15 5l5 5-5 5M20 10H9a5 5 0 0 0 0 10h2",
    region: "M7 3v14h14M3 7h14v14",
    reset: "M4.5 13a7.5 7.5 0 1 0 2.2-6.3L4 9.5M4 5v4.5h4.5",
    search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l5 5",
    snapshot: "M3 8h4l2-3h6l2 3h4v11H3zM12 10a3 3 0 1 0 0 6 3 3 0 0 0 0-6",
    swap: "M8 7l-5 5 5 5M16 7l5 5-5 5M3 12h18",
    trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
    tree: "M4 5h9M7 5v13h4M7 11.5h4M14 11.5h6M14 18h6",
    undo: "M9 5l-5 5 5 5M4 10h11a5 5 0 0 1 0 10h-2",
    upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
    warning: "M12 4l10 16H2zM12 10v4M12 17h.01",
    wipe: "M10 5H4v14h6M14 5h6v14h-6M12 2v20",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactElement {
    return (
        <svg className="icon" viewBox="0 0 24 24" aria-hidden="true">
            <path d={PATHS[name]} />
        </svg>
    );
}
