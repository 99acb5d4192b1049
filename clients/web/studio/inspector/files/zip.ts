// A ZIP of stored files, by PKWARE's APPNOTE 4.3. It refers to the files and does not copy them,
// so a phone can send a model that is larger than its memory.

export interface Entry {
    /** With "/" between folders. */
    path: string;
    file: Blob;
}

const UTF8_NAMES = 1 << 11;
const VERSION = 10;
const JANUARY_1980 = 0x21;
const PIECE_BYTES = 4 << 20;

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, crc) => {
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    return crc;
});

function crcAfter(crc: number, bytes: Uint8Array): number {
    for (let i = 0; i < bytes.length; i++)
        crc = (crc >>> 8) ^ (CRC_TABLE[(crc ^ (bytes[i] ?? 0)) & 255] ?? 0);
    return crc;
}

function u16(...values: number[]): number[] {
    return values.flatMap((value) => [value & 255, (value >>> 8) & 255]);
}

function u32(...values: number[]): number[] {
    return values.flatMap((value) => u16(value, value >>> 16));
}

/** The entries must come to less than 4 GiB. `onread` may throw, to stop. */
export async function zip(entries: Entry[], onread?: (bytes: number) => void): Promise<Blob> {
    const parts: BlobPart[] = [];
    const directory: Uint8Array[] = [];
    let [offset, read] = [0, 0];
    for (const { path, file } of entries) {
        let crc = ~0;
        for (let start = 0; start < file.size; start += PIECE_BYTES) {
            const piece = await file.slice(start, start + PIECE_BYTES).arrayBuffer();
            crc = crcAfter(crc, new Uint8Array(piece));
            onread?.((read += piece.byteLength));
        }
        const name = new TextEncoder().encode(path);
        const facts = [
            ...u16(VERSION, UTF8_NAMES, 0, 0, JANUARY_1980),
            ...u32(~crc, file.size, file.size),
            ...u16(name.length, 0),
        ];
        const header = Uint8Array.of(...u32(0x04034b50), ...facts, ...name);
        const place = [...u16(0, 0, 0), ...u32(0, offset)];
        directory.push(
            Uint8Array.of(...u32(0x02014b50), ...u16(VERSION), ...facts, ...place, ...name),
        );
        parts.push(header, file);
        offset += header.length + file.size;
    }
    const listed = directory.reduce((total, record) => total + record.length, 0);
    const counts = u16(0, 0, entries.length, entries.length);
    const end = Uint8Array.of(...u32(0x06054b50), ...counts, ...u32(listed, offset), ...u16(0));
    return new Blob([...parts, ...directory, end], { type: "application/zip" });
}
