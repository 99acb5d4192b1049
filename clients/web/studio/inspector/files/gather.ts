// The files that the browser gives: from a drop, folders included, or from a chooser.

import { MOST_FILES, refusal } from "./sort";
import type { Entry } from "./zip";

async function walk(item: FileSystemEntry, entries: Entry[]): Promise<void> {
    if (item.name.startsWith(".")) return;
    if (item.isFile) {
        const file = await new Promise<File>((resolve, reject) =>
            (item as FileSystemFileEntry).file(resolve, reject),
        );
        if (entries.push({ path: item.fullPath.slice(1), file }) > MOST_FILES)
            throw refusal(`There are more than ${MOST_FILES} files. Drop only the model's folder.`);
        return;
    }
    // A reader gives a folder a hundred items at a time.
    const reader = (item as FileSystemDirectoryEntry).createReader();
    const next = (): Promise<FileSystemEntry[]> => new Promise(reader.readEntries.bind(reader));
    for (let batch; (batch = await next()).length > 0; )
        for (const child of batch) await walk(child, entries);
}

function entriesOf(files: Iterable<File>): Entry[] {
    return [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/** Must be called during the event, after which the browser empties the transfer. */
export async function dropped(transfer: DataTransfer): Promise<Entry[]> {
    const items = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
    if (!items.some(({ isDirectory }) => isDirectory)) return entriesOf(transfer.files);
    const entries: Entry[] = [];
    for (const item of items) await walk(item, entries);
    return entries;
}

/** Opens the system's chooser. Nothing follows if it is dismissed. */
export function choose(what: string[] | "folder", onchoose: (entries: Entry[]) => void): void {
    const input = document.createElement("input");
    input.type = "file";
    input.multiple = true;
    if (what === "folder") input.webkitdirectory = true;
    // Phones grey out every file whose extension they do not know, such as .glb and .hdr.
    else if (matchMedia("(pointer: fine)").matches) input.accept = what.join();
    input.onchange = () => {
        if (input.files?.length) onchoose(entriesOf(input.files));
    };
    input.click();
}
