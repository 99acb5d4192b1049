const KEEP_FILE_MS = 60_000; // Safari reads it only once the visitor has agreed

export function saveAs(blob: Blob, download: string): void {
    const href = URL.createObjectURL(blob);
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}
